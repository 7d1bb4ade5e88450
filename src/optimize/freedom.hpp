#pragma once

#include <array>

#include "scene/scene.hpp"

namespace diffdvr {

/// For yaw, pitch, roll, right, top and distance.
using FreeMotions = std::array<bool, 6>;

inline FreeMotions free_motions(const std::vector<Freedom>& names) {
  constexpr std::array<unsigned, 9> bits{1, 2, 4, 8, 16, 32, 1 + 2 + 4, 8 + 16, 8 + 16 + 32};
  FreeMotions free{};
  for (const Freedom name : names) {
    for (std::size_t i = 0; i < free.size(); ++i) free[i] = free[i] || (bits[static_cast<int>(name)] >> i & 1) != 0;
  }
  return free;
}

}  // namespace diffdvr
