#pragma once

#include <cstdint>

namespace diffdvr {

enum class Skipping : std::uint8_t { on, off };
enum class Differentiation : std::uint8_t { adjoint, forward };

/// What to take derivatives by.
struct Wrt {
  bool camera = false, step = false, transfer = false, volume = false;

  bool any() const { return camera || step || transfer || volume; }
  /// Transparent space has a derivative by absorption.
  Skipping skipping() const { return transfer || volume ? Skipping::off : Skipping::on; }
};

}  // namespace diffdvr
