// Signals and cancelling, in work that would not end by itself.
#include <gmock/gmock.h>
#include <tbb/parallel_for.h>

#include "cli/program.hpp"
#include "config/loaded_scene.hpp"
#include "config/scene_json.hpp"
#include "device/devices.hpp"
#include "device/interruptible_device.hpp"
#include "io/files.hpp"
#include "loss/references.hpp"
#include "optimize/recipes/volume.hpp"
#include "support/states.hpp"

namespace diffdvr::test {
namespace {

namespace fs = std::filesystem;

class Stopping : public Program {
 protected:
  /// Sends the signal once a file matches the pattern. The system ends a run that ignores it.
  Finished stop(const std::string& arguments, const std::string& pattern, const std::string& signal) const {
    return run(fmt::format("{} & job=$!; while ! ls {} >/dev/null 2>&1 && kill -0 $job; do sleep 0.01; done; "
                           "kill -{} $job; wait $job",
                           arguments, pattern, signal),
               "ulimit -t 60;");
  }
};

TEST_F(Stopping, ARenderOfHoursEnds) {
  write_scene("a.json", R"({"render": {"width": 2048, "height": 2048, "step": 0.001}, "volume": {"size": 64},
                            "transfer_function": {"type": "identity"}})");
  const std::vector<std::array<std::string, 2>> jobs{
      {"render", "TERM"}, {"entropy-sweep", "INT"}, {"optimize-tf", "USR1"}, {"gradient --wrt tf", "TERM"}};
  for (const auto& [job, signal] : jobs) {
    fs::remove_all(folder / "o");
    const Finished finished = stop(job + " a.json -o o --device cpu --threads 1", "o/.diffdvr.lock", signal);
    EXPECT_EQ(finished.status, 75) << job;
    EXPECT_THAT(finished.err, HasSubstr("stopped by a signal"));
  }
}

TEST_F(Stopping, AFileThatIsBeingWrittenLeavesNoTrace) {
  const fs::path volume = folder.write("v.npy", npy("|u1", "(512, 512, 1024)", ""));
  fs::resize_file(volume, fs::file_size(volume) + (1 << 28));
  const std::string once_written = "$(find o -name '.diffdvr-*.tmp' -size +1k 2>/dev/null | grep . || echo none)";
  EXPECT_EQ(stop("convert v.npy o/floats.npy", once_written, "TERM").status, 75);
  EXPECT_TRUE(fs::is_empty(folder / "o"));
}

TEST(Interruption, EndsTheLoopsOfItsWorkAndNoOthers) {
  Cancellation cancellation;
  EXPECT_THROW(cancellation.run_interruptibly([] { throw MachineError("full"); }), MachineError);
  constexpr int count = 100'000;
  std::atomic<int> done = 0;
  const auto work = [&](int interrupt_at) {
    done = 0;
    const auto step = [&](int /*index*/) {
      if (++done == interrupt_at) cancellation.interrupt();
    };
    tbb::parallel_for(0, count, step, tbb::simple_partitioner());
  };
  cancellation.run_interruptibly([&] { work(-1); });
  EXPECT_EQ(done, count);
  cancellation.run_interruptibly([&] { work(10); });
  EXPECT_LT(done, count);
  work(-1);
  EXPECT_EQ(done, count);
}

/// Interrupts as its n-th launch starts.
class Tripwire final : public ForwardingDevice {
 public:
  Tripwire(Device& own, Cancellation& cancellation) : ForwardingDevice(own), cancellation_(cancellation) {}

  void march(const FieldKernels& field, const RayTask& task) override {
    if (--launches_left == 0) cancellation_.interrupt();
    ForwardingDevice::march(field, task);
  }

  int launches_left = -1;

 private:
  Cancellation& cancellation_;
};

TEST(Interruption, InTheMiddleOfAnUpdateLeavesTheStateBeforeIt) {
  const LoadedScene loaded = load_scene(read_scene(
      "configs/knot.json", std::array<std::string, 3>{"render.width=16", "render.height=16", "views.count=4"}));
  const auto cpu = open_cpu();
  const std::vector<View> views =
      with_reference_images(*cpu, loaded.scene, views_from(loaded.scene, view_cameras(loaded.file)));
  for (const int launch : {1, 2}) {  // the render, and its adjoint
    Cancellation cancellation;
    Tripwire tripwire(*cpu, cancellation);
    InterruptibleDevice device(tripwire, cancellation);
    VolumeRecipe recipe({device, loaded.scene, views, {{.l2 = 1}}});
    History history = plan(recipe, {});
    std::string state;
    const auto after_update = [&] {
      if (history.rows.size() != 3) return;
      state = state_of(recipe, history);
      tripwire.launches_left = launch;
    };
    EXPECT_THROW(optimize(recipe, history, after_update), Stopped);
    EXPECT_TRUE(history.is_between_updates());
    EXPECT_TRUE(state_of(recipe, history) == state);
  }
}

}  // namespace
}  // namespace diffdvr::test
