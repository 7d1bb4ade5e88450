#include "render/pose/unposer.hpp"

#include "kernels/pose/task.hpp"

namespace diffdvr {

PosedPoints Unposer::job_for(const PointArrays& arrays) const {
  const auto map = [](const Affine& affine) { return narrow_map<float>(motion_of<double>(affine)); };
  const Skeleton& skeleton = pose_.skeleton();
  return {reinterpret_cast<const Triple<float>*>(arrays.points),
          arrays.size,
          arrays.roots_each,
          reinterpret_cast<Triple<float>*>(arrays.roots),
          arrays.found,
          map(skeleton.world_to_position()),
          map(skeleton.place_to_world()),
          map(skeleton.place_to_world().inverse())};
}

void Unposer::find(const Blocks& parameters, const PointArrays& arrays) {
  pose_.use(parameters, std::nullopt);
  const PosedPoints points = job_for(arrays);
  if (points.size == 0) return;
  const BinsView& bins = pose_.view().bins;
  const std::int64_t bin_count = product(vec3<std::int64_t>(bins.size));
  int* counts = counts_.zeros(bin_count + 1);
  device_.pose(OrderPoints{points, bins, counts, nullptr});
  device_.pose(Allot{counts, bin_count, counts + bin_count, nullptr});
  device_.pose(OrderPoints{points, bins, counts, order_.resize(points.size)});
  device_.clear(points.roots, points.size * points.roots_each * sizeof *points.roots);
  device_.clear(points.found, points.size * points.roots_each * sizeof *points.found);
  device_.pose(UnposeJob{points, pose_.view().lattice, bins, order_.data()});
}

Blocks Unposer::backward(const PointArrays& arrays, const float* d_roots, float* d_points, const Wrt& wrt) {
  const PosedPoints points = job_for(arrays);
  const std::int64_t slots = std::clamp<std::int64_t>(points.size, 1, device_.traits().gpu ? 1 << 16 : 1 << 14);
  adjoint_.start(wrt);
  adjoint_.add(slots, one_.assign(std::array{1.0F}), 1, [&](const PoseSums& sums) {
    device_.pose(UnposeAdjoint{points, pose_.view(), sums, reinterpret_cast<const Triple<float>*>(d_roots),
                               reinterpret_cast<Triple<float>*>(d_points)});
  });
  return adjoint_.finish();
}

}  // namespace diffdvr
