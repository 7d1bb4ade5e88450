#include <algorithm>
#include <cmath>

#include "render/image_stream.hpp"
#include "render/on_device.hpp"
#include "render/scenes.hpp"
#include "render/transfer/table.hpp"
#include "render/twin.hpp"
#include "support/scratch.hpp"

namespace diffdvr::test {
namespace {

using Type = TransferFunction::Type;

class Render : public OnDevice {
 protected:
  Image image_of(const SceneFile& scene, Volume volume) {
    return render_image(device(), load(scene, std::move(volume)));
  }
};
DIFFDVR_ON_EACH_INSTRUCTION_SET(Render);

/// The unit cube, filling an orthographic image.
SceneFile cube_scene(double yaw = 0, double pitch = 0) {
  return {.volume = {.box = Box{{-0.5, -0.5, -0.5}, {1, 1, 1}}},
          .transfer_function = TransferFunction{.color = 0.5, .absorption = 3},
          .camera = {.yaw = yaw, .pitch = pitch, .distance = 2, .center = Vec3d{}, .orthographic_height = 1},
          .render = {.width = 20, .height = 20}};
}

Volume uniform(VoxelType type = VoxelType::u8) {
  return make_volume({9, 5, 7}, type, [](const Vec3d&) { return 1; });
}

float alpha(const Image& image, int column, int row) { return image.at(column, row)[3]; }

TEST_P(Render, UniformSlabFollowsBeerLambertAtAnyStep) {
  for (const VoxelType type : {VoxelType::u8, VoxelType::u16, VoxelType::f32}) {
    for (const double step : {0.003, 0.1, 0.37, 1.0, 2.9, 50.0}) {
      SceneFile scene = cube_scene();
      scene.render.step = step;
      const Image image = image_of(scene, uniform(type));
      EXPECT_NEAR(alpha(image, 3, 11), 1 - std::exp(-3.0), 2e-6) << step;
      EXPECT_NEAR(image.at(3, 11)[0], 0.5 * (1 - std::exp(-3.0)), 1e-5) << step;
    }
  }
}

TEST_P(Render, FullLastStepAndAlphaBlendingCountWholeSamples) {
  SceneFile scene = cube_scene();
  scene.render.step = 2.4;  // 0.3 in the world: samples at 0, 0.3, 0.6 and 0.9
  scene.render.last_step = LastStep::full;
  EXPECT_NEAR(alpha(image_of(scene, uniform()), 5, 5), 1 - std::exp(-3 * 1.2), 1e-6);
  scene.render.blending = Blending::alpha;
  EXPECT_NEAR(alpha(image_of(scene, uniform()), 5, 5), 1 - std::pow(0.1, 4), 1e-6);
}

TEST_P(Render, RayStartsAtAnEyeInsideTheBox) {
  SceneFile scene = cube_scene();
  scene.camera.distance = 0.25;
  EXPECT_NEAR(alpha(image_of(scene, uniform()), 5, 5), 1 - std::exp(-3 * 0.75), 2e-6);
}

TEST_P(Render, MissGivesZerosOrTheBackground) {
  SceneFile scene = cube_scene();
  scene.camera = {.type = Camera::Type::look_at, .position = {2, 0, 0}, .target = Vec3d{3, 0, 0}};
  EXPECT_EQ(std::ranges::count(image_of(scene, uniform()).pixels, 0.0F), 20 * 20 * 4);
  scene.render.background = Vec3d{0.25, 0.5, 0.75};
  const Image image = image_of(scene, uniform());
  EXPECT_EQ(std::vector(image.at(7, 7), image.at(8, 7)), (std::vector{0.25F, 0.5F, 0.75F, 1.0F}));
}

TEST_P(Render, SymmetricVolumeGivesASymmetricImage) {
  SceneFile scene = cube_scene();
  scene.camera.orthographic_height.reset();
  scene.render = {.width = 33, .height = 33};
  const Image image = image_of(scene, make_volume({21, 21, 21}, VoxelType::u16, [](const Vec3d& node) {
                                 return std::max(0.0, 1 - norm(node - Vec3d{10, 10, 10}) / 10);
                               }));
  EXPECT_GT(alpha(image, 16, 16), 0.7);
  for (int row = 0; row < 33; ++row) {
    for (int column = 0; column < 33; ++column) {
      for (const float other :
           {alpha(image, 32 - column, row), alpha(image, column, 32 - row), alpha(image, row, column)}) {
        ASSERT_NEAR(alpha(image, column, row), other, 2e-6);
      }
    }
  }
}

TEST_P(Render, HandedVolumeIsNotMirrored) {
  // Seen from +x with z up, +y is to the right. A left-handed grid holds the same lump at other indices.
  for (const double y_direction : {1, -1}) {
    Volume volume = make_volume({9, 9, 9}, VoxelType::u8, [&](const Vec3d& node) {
      return (node.y - 4) * y_direction > 0 && node.z > 4 ? 1 : 0;
    });
    volume.directions[1].y = y_direction;
    SceneFile scene = cube_scene();
    scene.volume.box.reset();
    const Image image = image_of(scene, std::move(volume));
    EXPECT_GT(alpha(image, 15, 4), 0.9);
    EXPECT_EQ(alpha(image, 4, 4) + alpha(image, 4, 15) + alpha(image, 15, 15), 0);
  }
}

TEST_P(Render, SlabTwoVoxelsThickShowsFromEverySide) {
  for (int axis = 0; axis < 3; ++axis) {
    Size3 size{17, 17, 17};
    size[axis] = 2;
    const std::array<std::array<double, 3>, 6> sides{
        {{0, 0, 0}, {180, 0, 0}, {90, 0, 1}, {270, 0, 1}, {0, 90, 2}, {0, -90, 2}}};
    for (const auto& [yaw, pitch, along] : sides) {
      SceneFile scene = cube_scene(yaw, pitch);
      scene.volume.box.reset();
      scene.render = {.width = 21, .height = 21};
      const Image image = image_of(scene, make_volume(size, VoxelType::u8, [](const Vec3d&) { return 1; }));
      EXPECT_NEAR(alpha(image, 10, 10), 1 - std::exp(along == axis ? -3.0 / 16 : -3.0), 2e-6) << yaw << " " << pitch;
    }
  }
}

TEST_P(Render, MatchesThePlainTwin) {
  for (unsigned seed = 0; seed < 48; ++seed) {
    const Scene loaded = random_scene(seed);
    EXPECT_LT(largest_difference(render_image(device(), loaded), Twin(loaded).image()), 3e-5) << "seed " << seed;
  }
}

TEST_P(Render, NearestFilterAndFullLastStepMatchTheTwinButForRounding) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    Scene loaded = random_scene(seed);
    loaded.filter = Filter::nearest;
    loaded.render.last_step = LastStep::full;
    const Image image = render_image(device(), loaded), expected = Twin(loaded).image();
    int off = 0;
    for (std::size_t i = 0; i < image.pixels.size(); ++i)
      off += std::abs(image.pixels[i] - expected.pixels[i]) < 3e-5 ? 0 : 1;
    EXPECT_LE(off, 2 * 4) << "seed " << seed;
  }
}

TEST_P(Render, SkippingChangesNoPixel) {
  int with_a_map = 0;
  for (unsigned seed = 100; seed < 196; ++seed) {
    Scene loaded = random_scene(seed);
    if (seed % 5 == 0) loaded.filter = Filter::nearest;
    if (seed % 7 == 0) loaded.camera = cube_scene(90.0 * seed).camera;
    const View view = camera_view(loaded);
    Renderer renderer(device(), loaded);
    with_a_map += renderer.with({&view, 1}).prepare({{&view, 1}}).skip_map.cubes == nullptr ? 0 : 1;
    EXPECT_EQ(largest_difference(render_image(device(), loaded), render_image(device(), loaded, Skipping::off)), 0)
        << "seed " << seed;
  }
  EXPECT_GT(with_a_map, 64);
}

TEST_P(Render, SkippingKeepsANarrowPeakBetweenTwoVoxelValues) {
  SceneFile scene = cube_scene();
  scene.render.step = 0.01;
  scene.transfer_function = {.type = Type::linear, .entries = {{{}, 0, 0.45}, {{}, 100, 0.5}, {{}, 0, 0.55}}};
  const Image image =
      image_of(scene, make_volume({33, 33, 33}, VoxelType::u8, [](const Vec3d& node) { return node.x > 8; }));
  EXPECT_NEAR(alpha(image, 9, 9), 1 - std::exp(-100 * 0.05 / 32), 1e-4);
}

TEST_P(Render, PointsAtOneDensityMakeAJump) {
  SceneFile scene = cube_scene(90);
  scene.transfer_function = {.type = Type::linear, .entries = {{{}, 1, 0.5}, {{}, 2, 0.5}}};
  const Image image = image_of(scene, make_volume({2, 2, 2}, VoxelType::f32, [](const Vec3d& node) { return node.x; }));
  EXPECT_NEAR(alpha(image, 9, 9), 1 - std::exp(-2.0), 1e-6);
  EXPECT_NEAR(alpha(image, 10, 9), 1 - std::exp(-1.0), 1e-6);
}

TEST_P(Render, DataUnitsAndLongTablesGiveTheSamePicture) {
  const Scene plain = random_scene(6);
  ASSERT_EQ(plain.transfer_function.type, Type::linear);
  Scene changed = plain;
  TransferFunction& function = changed.transfer_function;
  function.entries.insert(function.entries.end(), 5000, function.entries.back());
  function.units = TransferFunction::Units::data;
  double last = -1;
  for (TransferEntry& entry : function.entries) entry.density = 255 * (last = std::max(entry.density, last + 1e-5));
  EXPECT_LT(largest_difference(render_image(device(), changed), render_image(device(), plain)), 1e-5);
}

TEST_P(Render, ThousandsOfGaussiansAreBakedAndLookTheSame) {
  Scene loaded = random_scene(3);
  loaded.preshade = false;
  loaded.render.width = loaded.render.height = 9;
  loaded.transfer_function = many_peaks(2000);
  EXPECT_EQ(transfer_table(loaded.transfer_function, {}).kind(), TransferKind::uneven_table);
  const Image image = render_image(device(), loaded);
  EXPECT_GT(std::ranges::max(image.pixels), 0.3);
  EXPECT_LT(largest_difference(image, Twin(loaded).image()), 1.3e-4);
  EXPECT_EQ(largest_difference(image, render_image(device(), loaded, Skipping::off)), 0);
}

TEST(Baking, LeavesPeaksAloneThatWouldTakeTooManyKnots) {
  TransferFunction function = many_peaks(40);
  function.entries[7].width = 1e-30;
  EXPECT_EQ(transfer_table(function, {}).kind(), TransferKind::gaussians);
}

TEST_P(Render, ViewsOfOneLaunchEqualSingleOnes) {
  Scene loaded = random_scene(1);
  const std::vector<View> views = views_from(loaded, fibonacci_cameras(loaded.camera, 7));
  Renderer renderer(device(), loaded);
  ImageStream stream(renderer, views);
  for (const View& view : views) {
    loaded.camera = view.camera;
    EXPECT_EQ(largest_difference(stream.next(), render_image(device(), loaded)), 0);
  }
  EXPECT_TRUE(stream.done());
}

TEST_P(Render, FarCameraLosesNoPrecision) {
  Scene loaded = random_scene(5);
  loaded.camera = {.yaw = 20, .pitch = 30, .distance = 1e5, .center = Vec3d{}, .fov = 7e-4};
  EXPECT_LT(largest_difference(render_image(device(), loaded), Twin(loaded).image()), 3e-5);
}

TEST(Limits, RayWithTooManySamplesIsRefused) {
  SceneFile scene = cube_scene();
  scene.volume.box->size.z = 1e-8;
  EXPECT_NE(refusal([&] { load(scene, uniform()); }).find("render.step"), std::string::npos);
}

}  // namespace
}  // namespace diffdvr::test
