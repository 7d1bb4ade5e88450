#include "cli/session.hpp"

#include <tbb/task_arena.h>

#include <nlohmann/json.hpp>

#include "cli/build_info.hpp"

namespace diffdvr {

PendingDevice::PendingDevice(const DeviceChoice& choice)
    : opened_(std::async(std::launch::async, open_device, choice)) {}

Device& PendingDevice::get() {
  const OpenedDevice& opened = opened_.get();
  if (!std::exchange(announced_, true)) {
    const Device::Traits& traits = opened.device->traits();
    const int threads = tbb::this_task_arena::max_concurrency();
    log(Level::note, "Device: {}, {}{}{}", traits.kind, traits.name,
        traits.kind == "cpu" ? fmt::format(", {} thread{}", threads, threads == 1 ? "" : "s") : "",
        opened.why_no_gpu.empty() ? "" : "; no GPU, as " + opened.why_no_gpu);
  }
  return *opened.device;
}

LoadedScene load_and_warn(const Scene& scene) {
  const Stopwatch clock;
  LoadedScene loaded = load_scene(scene);
  for (const std::string& warning : loaded.volume->warnings)
    log(Level::warning, "{}: {}", scene.path.string(), warning);
  const Size3& size = loaded.volume->size;
  log(Level::detail, "Loaded {} x {} x {} voxels in {:.3f} s", size.x, size.y, size.z, clock.seconds());
  return loaded;
}

Json common_metrics(const Options& options, const Device& device, const Stopwatch& clock) {
  return {{"command", options.command},
          {"version", version()},
          {"device", device.traits().kind},
          {"device_name", device.traits().name},
          {"seconds", clock.seconds()}};
}

std::string json_text(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

void print_metrics(const Options& options, const Json& metrics) {
  if (options.json) fmt::print("{}", json_text(metrics));
}

}  // namespace diffdvr
