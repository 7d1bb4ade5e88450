// By what derivatives are taken, and how.
#pragma once

#include <cstdint>
#include <set>
#include <string>

namespace diffdvr {

/// The names of blocks; render/parameters.hpp lists them.
using Wrt = std::set<std::string>;

enum class Differentiation : std::uint8_t { adjoint, forward };

}  // namespace diffdvr
