// From the block `bones` to each bone's map, in any number type, and the way back for a derivative.
#pragma once

#include <algorithm>
#include <span>

#include "kernels/pose/view.hpp"
#include "render/camera_rays.hpp"

namespace diffdvr {

/// An affine map: the images of the three axes, and then of the origin.
template <class Real>
using Motion = std::array<Vec3<Real>, 4>;

template <class Real>
Motion<Real> motion_of(const Affine& map) {
  return {vec3<Real>(map.axes[0]), vec3<Real>(map.axes[1]), vec3<Real>(map.axes[2]), vec3<Real>(map.origin)};
}

template <class Real>
Motion<Real> composed(const Motion<Real>& outer, Motion<Real> inner) {
  for (Vec3<Real>& v : inner) v = outer[0] * v.x + outer[1] * v.y + outer[2] * v.z;
  inner[3] = inner[3] + outer[3];
  return inner;
}

template <class Number, class Real>
BoneMap<Number> narrow_map(const Motion<Real>& m) {
  const auto row = [&](int i) { return narrow<Number>(Rgba<Real>{m[0][i], m[1][i], m[2][i], m[3][i]}); };
  return {{row(0), row(1), row(2)}};
}

class Skeleton {
 public:
  Skeleton(std::vector<Bone> bones, const Affine& place_to_world, const Affine& world_to_position)
      : bones_(std::move(bones)), place_to_world_(place_to_world), world_to_position_(world_to_position) {}

  const Affine& place_to_world() const { return place_to_world_; }
  const Affine& world_to_position() const { return world_to_position_; }

  template <class Number, class Real>
  std::vector<BoneMap<Number>> maps(std::span<const Real> numbers) const {
    const std::vector<Motion<Real>> own = own_motions(numbers);
    std::vector<BoneMap<Number>> all(bones_.size());
    for (int bone = 0; bone < std::ssize(bones_); ++bone)
      all[bone] = narrow_map<Number>(carried(own, bone, motion_of<Real>(place_to_world_)));
    return all;
  }

  /// By the numbers, from that by the maps' rows, which is [bone, row, 4].
  std::vector<double> gradient(std::span<const double> numbers, std::span<const double> d_rows) const;

 private:
  template <class Real>
  Motion<Real> own_motion(std::size_t bone, std::span<const Real> six) const {
    const Vec3<Real> turn = Vec3<Real>{six[0], six[1], six[2]} * Real(radians_per_degree);
    Motion<Real> motion = motion_of<Real>({.origin = -bones_[bone].center});
    for (Vec3<Real>& v : motion) v = rotated(v, turn);
    motion[3] = motion[3] + vec3<Real>(bones_[bone].center) + Vec3<Real>{six[3], six[4], six[5]};
    return motion;
  }

  template <class Real>
  std::vector<Motion<Real>> own_motions(std::span<const Real> numbers) const {
    std::vector<Motion<Real>> all(bones_.size());
    for (std::size_t bone = 0; bone < all.size(); ++bone) all[bone] = own_motion(bone, numbers.subspan(6 * bone));
    return all;
  }

  /// `inner`, then the bone and its ancestors, and then from the world to positions. Bone -1 is none.
  template <class Real>
  Motion<Real> carried(const std::vector<Motion<Real>>& own, int bone, Motion<Real> inner) const {
    for (; bone >= 0; bone = bones_[bone].parent) inner = composed(own[bone], inner);
    return composed(motion_of<Real>(world_to_position_), inner);
  }

  std::vector<Bone> bones_;
  Affine place_to_world_, world_to_position_;
};

}  // namespace diffdvr
