#include "render/pose/skeleton.hpp"

namespace diffdvr {
namespace {

/// From the derivative by `composed(outer, inner)` to that by `outer`.
Motion<double> d_outer(const Motion<double>& d_whole, const Motion<double>& inner) {
  Motion<double> d{{{}, {}, {}, d_whole[3]}};
  for (int axis = 0; axis < 3; ++axis) {
    for (int column = 0; column < 4; ++column) d[axis] = d[axis] + d_whole[column] * inner[column][axis];
  }
  return d;
}

}  // namespace

std::vector<double> Skeleton::gradient(std::span<const double> numbers, std::span<const double> d_rows) const {
  const std::vector<Motion<double>> own = own_motions(numbers);
  std::vector<Motion<double>> d_carried(bones_.size());  // by each bone's motion, with all that follows it
  for (int bone = 0; bone < std::ssize(bones_); ++bone) {
    Motion<double> d;
    for (int i = 0; i < 12; ++i) d[i % 4][i / 4] = d_rows[12 * bone + i];
    d = d_outer(d, motion_of<double>(place_to_world_));
    for (int next = bone; next >= 0; d = d_outer(d, own[next]), next = bones_[next].parent)
      std::ranges::transform(d_carried[next], d, d_carried[next].begin(), [](auto a, auto b) { return a + b; });
  }
  std::vector<double> d_numbers(numbers.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const std::size_t bone = i / 6;
    std::array<double, 6> six{};
    std::copy_n(&numbers[6 * bone], 6, six.begin());
    const auto [x, y, z, origin] = carried(own, bones_[bone].parent, motion_of<double>({}));
    const auto moved =
        composed(motion_of<Dual<double>>({{x, y, z}, origin}), own_motion<Dual<double>>(bone, seeded(six, i % 6)));
    for (int column = 0; column < 4; ++column)
      d_numbers[i] += dot(vec3<Dual<double>>(d_carried[bone][column]), moved[column]).tangent;
  }
  return d_numbers;
}

}  // namespace diffdvr
