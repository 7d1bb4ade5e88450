// What the commands that take a scene share.
#pragma once

#include <future>
#include <map>

#include "config/scene_json.hpp"
#include "config/sources/sources.hpp"
#include "core/error.hpp"
#include "device/interruptible_device.hpp"
#include "workflows/context.hpp"
#include "workflows/output/folder_reservation.hpp"
#include "workflows/output/output_folder.hpp"
#include "workflows/run/finite_check.hpp"
#include "workflows/run/reference_files.hpp"

namespace diffdvr {

/// The device that the options ask for. A GPU takes a while to start, so it does that while the volume loads.
class PendingDevice {
 public:
  PendingDevice(const Options& options, const Context& context);

  /// The first call says which device it is.
  Device& get();
  /// For the volume of a job on it. Every one of the ranks must ask.
  VolumeRoom room(const Communicator& ranks);

 private:
  const Options& options_;
  const Context& context_;
  std::shared_future<OpenedDevice> opened_;
  bool announced_ = false;
};

/// The scene at `path`, which is one of the options' inputs, with their overrides.
SceneFile input_scene(const Options& options, const std::filesystem::path& path);

/// Whether the first input is a scene, for a command that also takes a volume.
bool is_scene_input(const Options& options);

/// The first input, for a job that takes one volume: at its first frame, and with what it leaves to its projections.
struct PreparedScene {
  /// `prepare` may change it before the projections are read.
  PreparedScene(const Options& options, const Context& context, const std::function<void(SceneFile&)>& prepare);

  SceneFile file;
  std::map<std::string, double> found;  ///< the keys of `views` that were "auto"
};

void log_warnings(const Context& context, const LoadedScene& loaded);

/// Loads the scene's volume, and logs its warnings.
LoadedScene load_and_warn(const Context& context, const SceneFile& scene);
LoadedScene load_and_warn(const Context& context, const SceneFile& scene, Sources& sources);

/// For a command that has no use for held-out views.
void hold_nothing_out(SceneFile& scene);

/// A scene with its views and references, and the folder that its results go to. Under MPI every rank has
/// one and does the same with it, but only the first one's folder writes.
struct Session {
  /// `prepare` may change the scene before its volume is loaded.
  Session(const Options& given, const Context& lent, const std::function<void(SceneFile&)>& prepare = hold_nothing_out);

  /// Runs `action`, and names the scene's file in an error that it throws.
  template <class Action>
  decltype(auto) in_scene(Action&& action) const {
    return within(loaded.file.path.string(), std::forward<Action>(action));
  }

  /// Adds the command's own figures to the common ones, and writes metrics.json. The result is an error if one of them,
  /// or something that `finite` has seen, is not finite.
  Result finish(const Json& figures);

  const Options& options;
  const Context& context;
  Stopwatch clock;
  FolderReservation reservation{options, context, output_path(options, options.inputs[0])};
  PendingDevice pending{options, context};
  PreparedScene prepared;
  Sources sources{pending.room(context.communicator)};
  LoadedScene loaded = load_and_warn(context, prepared.file, sources);
  InterruptibleDevice marcher{pending.get(), context.cancellation, context.communicator};
  Device& device = marcher;
  ReferenceViews references = load_references(device, loaded, sources.room);
  OutputFolder folder;
  FiniteCheck finite{context};
};

/// What every metrics.json starts with.
Json common_metrics(const Options& options, const Device& device, const Stopwatch& clock);

}  // namespace diffdvr
