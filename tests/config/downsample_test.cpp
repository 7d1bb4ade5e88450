#include <gmock/gmock.h>

#include <cmath>

#include "io/files.hpp"

namespace diffdvr::test {
namespace {

template <class T>
Volume counting(const Size3& size) {
  const std::vector<T> values = ramp<T>(product(size));
  return {.size = size, .voxels = Array<T>(values.begin(), values.end())};
}

TEST(Downsample, AveragesBoxesAndKeepsTheExtent) {
  Volume volume = counting<std::uint8_t>({5, 4, 4});
  volume.intercept = 100;
  volume.nominal_range = Range{0, 255};
  volume.directions[0] = {-1, 0, 0};
  const Volume small = downsample(volume, 2);
  EXPECT_EQ(small.size, (Size3{2, 2, 2}));
  // The value is 100 + x + 5 y + 20 z, and the boxes' centres are at x = 0.5 and 3, y and z = 0.5 and 2.5.
  EXPECT_THAT(physical_values(small), ElementsAre(113, 115.5, 123, 125.5, 153, 155.5, 163, 165.5));
  EXPECT_EQ(small.spacing, (Vec3d{2.5, 2, 2}));
  EXPECT_EQ(small.origin, (Vec3d{-0.75, 0.5, 0.5}));
  EXPECT_EQ(small.nominal_range, volume.nominal_range);
  EXPECT_THAT(refusal([&] { downsample(volume, 3); }), HasSubstr("1 to 2 would"));
}

TEST(Downsample, LeavesOutWhatIsNotFinite) {
  Volume volume = counting<float>({4, 4, 4});
  std::get<Array<float>>(volume.voxels)[0] = NAN;
  EXPECT_EQ(physical_values(downsample(volume, 2))[0], (1 + 4 + 5 + 16 + 17 + 20 + 21) / 7.0);
}

}  // namespace
}  // namespace diffdvr::test
