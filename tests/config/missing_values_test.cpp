#include "scene/values/missing_values.hpp"

#include <gmock/gmock.h>

#include "config/loaded_scene.hpp"
#include "config/placement.hpp"
#include "config/volumes.hpp"
#include "scene/values/histogram.hpp"
#include "scene/values/value_sample.hpp"

namespace diffdvr {
namespace {

using testing::ElementsAre, testing::HasSubstr, testing::IsEmpty;

const Array<float>& floats(const PlacedVolume& volume) { return std::get<Array<float>>(volume.voxels); }

/// 280, 290 and 300, packed as netCDF does, with five voxels of the fill value.
Volume packed(std::uint16_t fill) {
  const double value = 270 + 0.1 * fill;
  return {.size = {2, 2, 2},
          .voxels = Array<std::uint16_t>{100, 200, 300, fill, fill, fill, fill, fill},
          .slope = 0.1,
          .intercept = 270,
          .padding = Range{value, value}};
}

TEST(MissingValues, SetNoRangeAndHaveDensityZero) {
  for (const std::uint16_t fill : {0, 233, 65535}) {
    const PlacedVolume placed = place_volume(packed(fill), {});
    EXPECT_EQ(placed.range, (Range{280, 300}));
    EXPECT_THAT(floats(placed),
                testing::Pointwise(testing::FloatNear(1e-6), std::vector<float>{0, 0.5, 1, 0, 0, 0, 0, 0}));
    EXPECT_THAT(placed.warnings, ElementsAre(HasSubstr("5 of 8 voxels are missing")));
    EXPECT_EQ(floats(place_volume(packed(fill), {.range = Range{0, 1000}}))[7], 0);
  }
}

TEST(MissingValues, AFillValueInDoublesMatchesItsFloat) {
  Volume volume = volume_of([](const Vec3d& p) { return p.x > 0 ? -999.9 : 2 + p.y; });
  volume.padding = Range{-999.9, -999.9};
  EXPECT_EQ(measured_range(volume), (Range{1, 3}));
}

TEST(MissingValues, AnUnusedFillValueChangesNothing) {
  Volume volume = packed(100);
  volume.padding = Range{5, 5};
  const PlacedVolume placed = place_volume(volume, {});
  EXPECT_TRUE(std::holds_alternative<Array<std::uint16_t>>(placed.voxels));
  EXPECT_THAT(placed.warnings, IsEmpty());
}

TEST(MissingValues, AreInNoHistogram) {
  const PlacedVolume placed = place_volume(packed(0), {});
  EXPECT_THAT(exact_histogram(placed, 3), testing::Each(testing::DoubleNear(1.0 / 3, 1e-9)));
  EXPECT_EQ(sample_values(placed, 2).sorted().size(), 3);
  EXPECT_THAT(sample_values(packed(0), 2).sorted(), ElementsAre(280, 290, 300));
  const SceneFile nothing = load_scene({}, place_volume(volume_of([](const Vec3d& /*p*/) { return NAN; }), {})).file;
  EXPECT_TRUE(std::isfinite(nothing.transfer_function->entries.back().absorption));
}

TEST(MissingValues, AreInNoMean) {
  // Of the four slices, the last three are filled.
  for (const double fill : {-9999.0, 1e20}) {
    Volume volume = volume_of([&](const Vec3d& p) { return p.z > -0.5 ? fill : 7; }, {4, 4, 4});
    volume.padding = Range{fill, fill};
    EXPECT_THAT(floats(place_volume(volume, {.downsample = 2, .range = Range{6, 8}})),
                ElementsAre(0.5, 0.5, 0.5, 0.5, 0, 0, 0, 0));
  }
  Volume scan = volume_of([&](const Vec3d& p) { return p.z > -0.5 ? -3024 : -100; }, {4, 4, 4});
  scan.modality = "CT";
  EXPECT_THAT(std::get<Array<float>>(downsample(scan, 2).voxels),
              ElementsAre(-100, -100, -100, -100, -3024, -3024, -3024, -3024));
}

TEST(MissingValues, AreHiddenByInitOrElseWarnedOf) {
  Volume volume = volume_of([&](const Vec3d& p) { return p.z > 0.5 ? 0.12345 : p.x * std::exp(-8 * dot(p, p)); });
  volume.padding = Range{0.12345, 0.12345};
  SceneFile scene = first(volume);
  const PlacedVolume placed = place_volume(volume, scene.volume);
  EXPECT_EQ(floats(placed).back(), 0);
  EXPECT_EQ(absorption(scene, placed.range.low), 0);
  EXPECT_THAT(load_scene(scene, placed).warnings, IsEmpty());
  scene.transfer_function->entries.front().absorption = 1;
  EXPECT_THAT(load_scene(scene, placed).warnings, ElementsAre(HasSubstr("missing voxels show")));
}

}  // namespace
}  // namespace diffdvr
