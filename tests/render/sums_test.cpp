// Derivatives are the same however their work is divided.
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "render/short_launches.hpp"
#include "render/with_gradients.hpp"

namespace diffdvr::test {
namespace {

class Sums : public WithGradients {};
DIFFDVR_ON_EACH_INSTRUCTION_SET(Sums);

TEST_P(Sums, SumsHaveTheSameBitsInEveryRun) {
  LoadedScene loaded = random_scene(7);
  loaded.scene.render.width = loaded.scene.render.height = 150;
  const SceneGradient first = gradient_of(loaded, everything);
  for (const int threads : {1, 3, 7}) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    const SceneGradient again = tbb::task_arena(threads).execute([&] { return gradient_of(loaded, everything); });
    EXPECT_EQ(again.loss, first.loss);
    for (const auto& [unknown, derivative] : first.by) EXPECT_EQ(again.by.at(unknown).values, derivative.values);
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
  using ForwardingDevice::run;
  void run(const RayTask& task) override {
    ++launches;
    ForwardingDevice::run(task);
  }

  std::size_t allocated = 0, launches = 0;

 private:
  Traits traits_;
};

TEST_P(Sums, MemoryGrowsNeitherWithSamplesNorWithViews) {
  const auto allocated = [&](double step, std::size_t view_count) {
    LoadedScene loaded = random_scene(2);
    loaded.scene.render.step = step;
    Watched watched(device());
    gradient_of(watched, loaded, std::vector(view_count, views_of(loaded)[0]), everything);
    return watched.allocated;
  };
  EXPECT_EQ(allocated(0.05, 1), allocated(0.5, 1));
  EXPECT_EQ(allocated(0.5, 10), allocated(0.5, 1));
}

TEST_P(Sums, BatchesAddUpToTheWhole) {
  LoadedScene loaded = random_scene(10);
  loaded.scene.views = Views{.count = 5};
  const std::vector<View> views = photograph(device(), random_scene(1001), scene_views(loaded.scene));
  Watched one_by_one(device());
  const SceneGradient whole = gradient_of(device(), loaded, views, everything),
                      parts = gradient_of(one_by_one, loaded, views, everything);
  for (const auto& [unknown, derivative] : whole.by) {
    EXPECT_LE(distance(parts.by.at(unknown).values, derivative.values), 1e-5 * length(derivative.values));
  }
}

TEST_P(Sums, ShortLaunchesChangeNoBit) {
  LoadedScene loaded = random_scene(7);
  loaded.scene.render.width = loaded.scene.render.height = 100;
  const std::vector<View> views = views_of(loaded);
  auto counter = std::make_unique<Watched>(device());
  const Watched& counted = *counter;
  ShortLaunches in_parts(std::move(counter), 1e5);
  const SceneGradient whole = gradient_of(device(), loaded, views, everything),
                      parts = gradient_of(in_parts, loaded, views, everything);
  EXPECT_GT(counted.launches, 40);
  EXPECT_EQ(parts.loss, whole.loss);
  for (const auto& [unknown, derivative] : whole.by) EXPECT_EQ(parts.by.at(unknown).values, derivative.values);
}

}  // namespace
}  // namespace diffdvr::test
