// What the commands that take a scene share.
#pragma once

#include <future>

#include "cli/finite_check.hpp"
#include "cli/folder_reservation.hpp"
#include "cli/log.hpp"
#include "cli/output_folder.hpp"
#include "cluster/interruptible_device.hpp"
#include "render/references.hpp"
#include "scene/scene_file.hpp"

namespace diffdvr {

/// The device that the command line asks for. A GPU takes a while to start, so it does that while the volume loads.
class PendingDevice {
 public:
  explicit PendingDevice(const Options& options);

  /// The first call says which device it is.
  Device& get();

 private:
  std::shared_future<OpenedDevice> opened_;
  bool announced_ = false;
};

void log_warnings(const LoadedScene& loaded);

/// Loads the scene's volume, and logs its warnings.
LoadedScene load_and_warn(const Scene& scene);

/// For a command that has no use for held-out views.
void hold_nothing_out(Scene& scene);

/// A scene with its views and references, and the folder that its results go to. Under MPI every rank has
/// one and does the same with it, but only the first one's folder writes.
struct Session {
  /// `prepare` may change the scene before its volume is loaded.
  explicit Session(const Options& given, const std::function<void(Scene&)>& prepare = hold_nothing_out);

  /// Adds the command's own figures to the common ones, writes metrics.json, and prints it on request. Then it throws
  /// if one of them, or a result that `finite` has seen, is not finite.
  void finish(const Json& figures);

  const Options& options;
  Stopwatch clock;
  FolderReservation reservation{options, output_path(options, options.inputs[0])};
  PendingDevice pending{options};
  LoadedScene loaded;
  InterruptibleDevice marcher{pending.get(), *options.cancellation, options.team};
  Device& device = marcher;
  ReferenceViews references = load_references(device, loaded);
  OutputFolder folder;
  FiniteCheck finite;
};

/// What every metrics.json starts with.
Json common_metrics(const Options& options, const Device& device, const Stopwatch& clock);

/// Indented, with a line end. Bytes that are not UTF-8, as a file's name may hold, are replaced.
std::string json_text(const Json& json);

/// To standard output, if --json asks for it.
void print_metrics(const Options& options, const Json& metrics);

}  // namespace diffdvr
