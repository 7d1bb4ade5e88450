// How each of a scene's parameters is refined from its own values.
#pragma once

#include <memory>

#include "optimize/fit.hpp"

namespace diffdvr {

/// `marched` is the fit's scene as a renderer for that unknown keeps it.
std::unique_ptr<Unknown> refined_unknown(const std::string& name, const Fit& fit, const Scene& marched);

}  // namespace diffdvr
