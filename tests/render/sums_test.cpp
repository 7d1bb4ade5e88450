// Derivatives are the same however their work is divided.
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "device/short_launches.hpp"
#include "render/with_gradients.hpp"

namespace diffdvr::test {
namespace {

class Sums : public WithGradients {};
DIFFDVR_ON_EACH_INSTRUCTION_SET(Sums);

TEST_P(Sums, SumsHaveTheSameBitsInEveryRun) {
  Scene loaded = random_scene(7);
  loaded.render.width = loaded.render.height = 150;
  const TotalGradient first = gradient_of(loaded, everything);
  for (const int threads : {1, 3, 7}) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    const TotalGradient again = tbb::task_arena(threads).execute([&] { return gradient_of(loaded, everything); });
    EXPECT_EQ(again.loss, first.loss);
    for (const auto& [unknown, derivative] : first.blocks)
      EXPECT_EQ(again.blocks.at(unknown).floats(), derivative.floats());
  }
}

/// Each view is one tile, whose outer rays miss its window, and all add to the same few nodes at once.
TEST_P(Sums, WindowsAndRaysThatLeaveThemLoseNoTerm) {
  const TransferFunction white, black{.color = 0};
  for (const auto& [function, preshade] : {std::pair{white, false}, {white, true}, {black, false}}) {
    SceneFile file{.transfer_function = function, .render = {.width = 16, .height = 16, .step = 2}};
    file.volume.preshade = preshade;
    file.volume.spacing = Vec3d{2, 1, 40};
    file.camera.orthographic_height = 1;
    file.camera.roll = 20;
    const Scene loaded = load(file, make_volume({2, 41, 2}, VoxelType::f32, [](const Vec3d& /*node*/) { return 0.5; }));
    const std::vector<View> views(1000, views_of(loaded).front());
    const auto by_voxels = [&](int threads) {
      const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
      const auto sum = [&] { return gradient_of(device(), loaded, views, {"volume"}); };
      return tbb::task_arena(threads).execute(sum).blocks.at("volume").floats();
    };
    const std::vector<float> alone = by_voxels(1);
    EXPECT_GT(length(alone), 0);
    EXPECT_EQ(by_voxels(7), alone);
  }
}

/// Counts what is allocated and launched on another device, and takes few pixels at a time.
class Watched final : public ForwardingDevice {
 public:
  explicit Watched(Device& inner) : ForwardingDevice(inner), traits_(inner.traits()) { traits_.batch_pixels = 1; }

  const Traits& traits() const override { return traits_; }
  std::shared_ptr<void> allocate(std::size_t bytes) override {
    allocated += bytes;
    return ForwardingDevice::allocate(bytes);
  }
  void march(const FieldKernels& field, const RayTask& task) override {
    ++launches;
    ForwardingDevice::march(field, task);
  }

  std::size_t allocated = 0, launches = 0;

 private:
  Traits traits_;
};

TEST_P(Sums, MemoryGrowsNeitherWithSamplesNorWithViews) {
  const auto allocated = [&](double step, std::size_t view_count) {
    Scene loaded = random_scene(2);
    loaded.render.step = step;
    Watched watched(device());
    gradient_of(watched, loaded, std::vector(view_count, views_of(loaded)[0]), everything);
    return watched.allocated;
  };
  EXPECT_EQ(allocated(0.05, 1), allocated(0.5, 1));
  EXPECT_EQ(allocated(0.5, 10), allocated(0.5, 1));
}

TEST_P(Sums, KnownImagesSaveTheRender) {
  Scene scene = random_scene(2);
  scene.render.background.reset();
  const std::vector<View> views{camera_view(scene)};
  Watched watched(device());
  Renderer renderer(watched, scene, Wrt{"volume"});
  const Image image = renderer.render(views[0]);
  const Block again = renderer.backward(views, {}, {{image.pixels}}, {"volume"}).blocks.at("volume");
  EXPECT_EQ(watched.launches, 3);
  const Block known = renderer.backward(views, {}, {{image.pixels}, {image.pixels}}, {"volume"}).blocks.at("volume");
  EXPECT_EQ(watched.launches, 4);
  EXPECT_EQ(known.floats(), again.floats());
}

TEST_P(Sums, BatchesAddUpToTheWhole) {
  Scene loaded = random_scene(10);
  const std::vector<View> views =
      with_reference_images(device(), random_scene(1001), views_from(loaded, fibonacci_cameras(loaded.camera, 5)));
  Watched one_by_one(device());
  const TotalGradient whole = gradient_of(device(), loaded, views, everything),
                      parts = gradient_of(one_by_one, loaded, views, everything);
  for (const auto& [unknown, derivative] : whole.blocks) {
    EXPECT_LE(distance(parts.blocks.at(unknown).floats(), derivative.floats()), 1e-5 * length(derivative.floats()));
  }
}

TEST_P(Sums, ShortLaunchesChangeNoBit) {
  Scene loaded = random_scene(7);
  loaded.render.width = loaded.render.height = 100;
  const std::vector<View> views = views_of(loaded);
  auto counter = std::make_unique<Watched>(device());
  const Watched& counted = *counter;
  ShortLaunches in_parts(std::move(counter), 1e5);
  const TotalGradient whole = gradient_of(device(), loaded, views, everything),
                      parts = gradient_of(in_parts, loaded, views, everything);
  EXPECT_GT(counted.launches, 40);
  EXPECT_EQ(parts.loss, whole.loss);
  for (const auto& [unknown, derivative] : whole.blocks)
    EXPECT_EQ(parts.blocks.at(unknown).floats(), derivative.floats());
}

}  // namespace
}  // namespace diffdvr::test
