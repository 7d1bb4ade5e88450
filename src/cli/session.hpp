// What the commands that take a scene share.
#pragma once

#include <future>

#include "cli/log.hpp"
#include "cli/options.hpp"
#include "render/loaded_scene.hpp"
#include "scene/scene_file.hpp"

namespace diffdvr {

/// The device that the command line asks for. A GPU takes a while to start, so it does that while the volume loads.
class PendingDevice {
 public:
  explicit PendingDevice(const DeviceChoice& choice);

  /// The first call says which device it is.
  Device& get();

 private:
  std::shared_future<OpenedDevice> opened_;
  bool announced_ = false;
};

/// Loads the scene's volume, and logs its warnings.
LoadedScene load_and_warn(const Scene& scene);

/// What every metrics.json starts with.
Json common_metrics(const Options& options, const Device& device, const Stopwatch& clock);

/// Indented, with a line end. Bytes that are not UTF-8, as a file's name may hold, are replaced.
std::string json_text(const Json& json);

/// To standard output, if --json asks for it.
void print_metrics(const Options& options, const Json& metrics);

}  // namespace diffdvr
