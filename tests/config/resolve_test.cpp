#include <gmock/gmock.h>

#include <cmath>
#include <limits>

#include "config/loaded_scene.hpp"
#include "config/placement.hpp"
#include "presets/default_transfer_function.hpp"
#include "scene/placed_volume.hpp"
#include "support/scratch.hpp"

namespace diffdvr {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

template <class T>
Volume cube_of(const std::vector<T>& values) {
  Array<T> voxels(values.size());
  std::ranges::copy(values, voxels.begin());
  return {.size = {2, 2, 2}, .channels = static_cast<int>(values.size() / 8), .voxels = std::move(voxels)};
}

/// 3 x 5 x 2 nodes, with edges of 2, 8 and 4, and its first two axes turned about z.
Volume slab() {
  Volume volume = make_synthetic(Synthetic::sphere, {3, 5, 2});
  volume.spacing = {1, 2, 4};
  volume.origin = {10, 20, 30};
  volume.directions = {{{0, 1, 0}, {-1, 0, 0}, {0, 0, 1}}};
  return volume;
}

const Array<float>& floats(const PlacedVolume& volume) { return std::get<Array<float>>(volume.voxels); }

TEST(PlaceVolume, FloatsBecomeFiniteDensities) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  Volume volume = cube_of<float>({2, 4, 6, 10, std::nanf(""), infinity, -infinity, 2});
  volume.slope = -1;
  const PlacedVolume placed = place_volume(volume, {});
  EXPECT_EQ(placed.range, (Range{-10, -2}));
  EXPECT_THAT(floats(placed), ElementsAre(1, 0.75, 0.5, 0, 0, 0, 0, 1));
  EXPECT_THAT(placed.warnings, ElementsAre(HasSubstr("3 of 8 voxels")));
  EXPECT_EQ(floats(place_volume(volume, {.range = Range{-6, -4}}))[0], 2);
}

TEST(PlaceVolume, RefusesARangeUnderWhichDensitiesOverflow) {
  for (const auto& [slope, intercept] : {std::pair(1e10, 0.0), std::pair(1.0, 1e10)}) {
    Volume volume = cube_of<float>({-1, 1, 0, 0, 0, 0, 0, 0});
    volume.slope = slope;
    volume.intercept = intercept;
    EXPECT_THAT(test::refusal([&] { place_volume(volume, {.range = Range{0, 1e-300}}); }), HasSubstr("too narrow"));
  }
}

TEST(PlaceVolume, IntegersKeepTheirStoredValues) {
  Volume volume = cube_of<std::uint16_t>({0, 1, 2, 3, 4, 5, 6, 7});
  volume.slope = 2;
  volume.intercept = -100;
  volume.nominal_range = Range{-108, -92};
  const PlacedVolume placed = place_volume(volume, {});
  EXPECT_EQ(std::get<Array<std::uint16_t>>(placed.voxels)[7], 7);
  EXPECT_EQ(placed.scale, 0.125);
  EXPECT_EQ(placed.offset, 0.5);
}

TEST(PlaceVolume, AConstantVolumeHasDensityOne) {
  for (const float value : {0.0F, -3.0F, 1e30F}) {
    EXPECT_THAT(floats(place_volume(cube_of(std::vector(8, value)), {})), Each(1));
  }
}

TEST(PlaceVolume, PutsTheFirstAndLastNodeWhereThePlacementSays) {
  const auto ends = [](const VolumeSettings& settings) {
    const Affine map = place_volume(slab(), settings).index_to_world;
    return std::pair(map.origin, map.point(Vec3d{2, 4, 1}));
  };
  EXPECT_EQ(ends({}), std::pair(Vec3d{0.5, -0.125, -0.25}, Vec3d{-0.5, 0.125, 0.25}));
  EXPECT_EQ(ends({.placement = Placement::centered}), std::pair(Vec3d{4, -1, -2}, Vec3d{-4, 1, 2}));
  EXPECT_EQ(ends({.placement = Placement::world}), std::pair(Vec3d{10, 20, 30}, Vec3d{2, 22, 34}));
  EXPECT_EQ(ends({.spacing = Vec3d{1, 1, 1}, .placement = Placement::world}).second, (Vec3d{6, 22, 31}));
  EXPECT_EQ(ends({.box = Box{{1, 1, 1}, {1, 2, 3}}}), std::pair(Vec3d{1, 1, 1}, Vec3d{2, 3, 4}));
}

TEST(LoadVolume, NamesTheSceneAndTheKey) {
  const SceneFile missing{.path = "s.json", .volume = {.file = VolumeFile{"nowhere/a.npy"}}};
  EXPECT_THAT(test::refusal([&] { load_volume(missing); }), HasSubstr("s.json: volume.file: not found: nowhere/a.npy"));
  const SceneFile huge{.path = "s.json", .volume = {.size = Size3{1'000'000'000, 1'000'000'000, 1'000'000'000}}};
  EXPECT_THAT(test::refusal<MachineError>([&] { load_volume(huge); }), HasSubstr("s.json: volume.size"));
}

TEST(LoadVolume, AnUnknownVolumeIsEmpty) {
  EXPECT_THAT(floats(load_volume({.volume = {.size = Size3{2, 3, 4}, .range = Range{-5, 5}}})), Each(0));
}

TEST(ResolveScene, TheOriginalsBoxAndStepFollowTheVolume) {
  const SceneFile scene{.volume = {.placement = Placement::original}, .original_step = 0.9};
  const SceneFile resolved = load_scene(scene, place_volume(slab(), scene.volume)).file;
  EXPECT_EQ(resolved.volume.box->size, (Vec3d{3, 10, 8}));
  EXPECT_EQ(resolved.volume.box->min, (Vec3d{-2.25, -6.25, -8}));
  EXPECT_DOUBLE_EQ(resolved.render.step, 0.9 / 3 / 1.5);
  EXPECT_FALSE(resolved.original_step);
}

TEST(ResolveScene, TheDefaultCameraHoldsTheVolume) {
  const PlacedVolume volume = place_volume(slab(), {.placement = Placement::world});
  const double radius = std::sqrt(21.0);
  const Camera wide = load_scene({.camera = {.fov = 60}, .render = {.width = 1024}}, volume).file.camera;
  EXPECT_EQ(wide.center, (Vec3d{6, 21, 32}));
  EXPECT_NEAR(*wide.distance, 2 * radius, 1e-12);
  const Camera tall = load_scene({.camera = {.fov = 90}, .render = {.width = 256}}, volume).file.camera;
  EXPECT_NEAR(*tall.distance, std::sqrt(5.0) * radius, 1e-12);
  EXPECT_GT(resolve_camera({.fov = 179, .orthographic_height = 9}, volume, 1).distance, radius);
}

TEST(ResolveScene, RefusesACameraWithoutAFrame) {
  const PlacedVolume volume = place_volume(slab(), {});
  const Camera still{.type = Camera::Type::look_at}, above{.type = Camera::Type::look_at, .position = {0, 0, 3}};
  EXPECT_THAT(test::refusal([&] { load_scene({.camera = still}, volume); }), HasSubstr("camera: position and"));
  const SceneFile listed{.views = Views{.type = Views::Type::list, .cameras = {Camera{}, above}}};
  EXPECT_THAT(test::refusal([&] { load_scene(listed, volume); }), HasSubstr("views.cameras[1]: up"));
}

TEST(ResolveScene, ColoursAndDensitiesEachNeedTheirKindOfFunction) {
  const PlacedVolume colors = place_volume(cube_of(std::vector(32, 7.0F)), {.range = Range{0, 2}});
  EXPECT_THAT(floats(colors), Each(7));
  const SceneFile resolved = load_scene({}, colors).file;
  EXPECT_EQ(resolved.transfer_function->type, TransferFunction::Type::preshaded);
  EXPECT_THAT(test::refusal([&] { load_scene(resolved, place_volume(slab(), {})); }), HasSubstr("holds densities"));
  EXPECT_THAT(test::refusal([&] { load_scene({.transfer_function = TransferFunction{}}, colors); }),
              HasSubstr("holds colours"));
}

TEST(DefaultTransferFunction, HidesTheBackgroundAndFollowsTheScale) {
  const auto at_size = [](double side) {
    const Volume volume = cube_of<std::uint8_t>({40, 40, 40, 40, 40, 40, 40, 200});
    return default_transfer_function(place_volume(volume, {.range = Range{0, 255}, .box = Box{{}, {side, side, side}}}))
        .entries;
  };
  const std::vector<TransferEntry> points = at_size(1);
  EXPECT_GT(points.front().density, 40.0 / 255);
  EXPECT_EQ(points.front().absorption, 0);
  EXPECT_NEAR(points.back().density, 200.0 / 255, 0.01);
  EXPECT_GT(points.back().absorption, 10);
  EXPECT_DOUBLE_EQ(at_size(1000).back().absorption * 1000, points.back().absorption);
}

TEST(DensityUnits, ShiftPositionsAndScaleWidths) {
  const TransferFunction data{.units = TransferFunction::Units::data, .entries = {{.density = 0, .width = 400}}};
  const TransferFunction once = in_density_units(data, {-1000, 3000});
  EXPECT_EQ(once.entries[0].density, 0.25);
  EXPECT_EQ(in_density_units(once, {-1000, 3000}).entries[0].width, 0.1);
}

TEST(ViewCameras, FollowTheirFormulas) {
  const std::vector<Camera> spread = view_cameras({.camera = {.fov = 20}, .views = Views{.count = 3}});
  ASSERT_EQ(spread.size(), 3);
  EXPECT_NEAR(spread[0].pitch, -30, 1e-12);
  EXPECT_NEAR(spread[2].yaw, 52.523292, 1e-6);
  EXPECT_EQ(spread[1].fov, 20);
  EXPECT_EQ(view_cameras({.camera = {.yaw = 10}, .views = Views{Views::Type::orbit, 4}}).at(3).yaw, 280);
}

TEST(ViewCameras, AnOrbitStartsAtALookAtCamerasEye) {
  // About -y, yaw runs from x toward z.
  const Camera camera{.type = Camera::Type::look_at, .position = {1, 0, 2}, .target = Vec3d{1, 1, 1}, .up = {0, -2, 1}};
  const Camera first = view_cameras({.camera = camera, .views = Views{Views::Type::orbit, 2}}).at(0);
  EXPECT_EQ(first.up_axis, UpAxis::minus_y);
  EXPECT_DOUBLE_EQ(first.yaw, 90);
  EXPECT_DOUBLE_EQ(first.pitch, 45);
  EXPECT_DOUBLE_EQ(*first.distance, std::sqrt(2.0));
}

}  // namespace
}  // namespace diffdvr
