// A caller's posed points, and the room for their roots. Both are in the world.
#pragma once

#include "kernels/pose/view.hpp"

namespace diffdvr {

struct PosedPoints {
  static constexpr int max_roots = 32;

  const Triple<float>* points;
  std::int64_t size;
  int roots_each;
  Triple<float>* roots;  ///< [point, root]; zeros where there is none
  float* found;          ///< [point, root]: 1 or 0
  BoneMap<float> world_to_position, place_to_world, world_to_place;
};

/// It has a kernel of its own on each device.
struct UnposeJob : PosedPoints {
  LatticeView lattice;
  BinsView bins;
  const int* order;  ///< of the points, bin by bin, so that neighbouring lanes read the same pieces
};

}  // namespace diffdvr
