#include "workflows/run/session.hpp"

#include <tbb/task_arena.h>

#include <nlohmann/json.hpp>

#include "config/frames.hpp"
#include "core/memory.hpp"
#include "io/stream/file.hpp"
#include "optimize/unknowns/volume.hpp"
#include "tomography/projections.hpp"
#include "workflows/build_info.hpp"

namespace diffdvr {

PendingDevice::PendingDevice(const Options& options, const Context& context)
    : options_(options),
      context_(context),
      opened_(std::async(std::launch::async, open_device, options.device, context.communicator.local_rank())) {}

Device& PendingDevice::get() {
  const OpenedDevice& opened = opened_.get();
  if (!std::exchange(announced_, true)) {
    const Device::Traits& traits = opened.device->traits();
    const int threads = tbb::this_task_arena::max_concurrency();
    context_.log(Level::note, "Device: {}, {}{}{}", traits.kind, traits.name,
                 traits.kind == "cpu" ? fmt::format(", {} thread{}", threads, threads == 1 ? "" : "s") : "",
                 opened.why_no_gpu.empty() ? "" : "; no GPU, as " + opened.why_no_gpu);
  }
  return *opened.device;
}

VolumeRoom PendingDevice::room(const Communicator& ranks) {
  if (ranks.size() == 1 && !options_.device.memory) return {};  // and the device may go on starting
  constexpr double for_voxels = 0.9;
  Device& device = get();
  const double on_device = ranks.least(device.room_for_voxels());
  const double on_host = ranks.least(for_voxels * available_memory() / context_.communicator.local_size());
  const bool finds_voxels =
      options_.command == "optimize-volume" || (options_.command == "optimize" && options_.wrt.contains("volume"));
  // Under a cap, a volume has room in half of what an unknown has.
  const double per_voxel = VolumeUnknown::bytes_per_value / (options_.device.memory ? 2 : 1);
  return {device.traits().gpu ? on_host : std::min(on_host, on_device), on_device, finds_voxels ? per_voxel : 0, ranks};
}

void log_warnings(const Context& context, const LoadedScene& loaded) {
  const SceneFile& scene = loaded.file;
  const std::filesystem::path& source = scene.volume.file ? scene.volume.file->path : scene.path;
  context.warn(source.string(), loaded.scene.volume->warnings);
  for (std::size_t i = 0; i < loaded.scene.meshes.size(); ++i)
    context.warn(scene.meshes.value()[i].file.string(), loaded.scene.meshes[i].mesh->warnings);
  context.warn(scene.path.string(), loaded.warnings);
}

LoadedScene load_and_warn(const Context& context, const SceneFile& scene) {
  Sources sources;
  return load_and_warn(context, scene, sources);
}

LoadedScene load_and_warn(const Context& context, const SceneFile& scene, Sources& sources) {
  const Stopwatch clock;
  LoadedScene loaded = load_scene(scene, sources);
  log_warnings(context, loaded);
  const Size3& size = loaded.scene.volume->size;
  context.log(Level::detail, "Loaded {} x {} x {} voxels in {:.3f} s", size.x, size.y, size.z, clock.seconds());
  if (const auto& part = loaded.scene.volume->part) {
    context.log(Level::note, "The volume is too large to hold, so {}{}",
                part->split.is_shared() ? fmt::format("each of {} ranks takes a part", part->split.ranks().size())
                                        : "it goes in bricks",
                part->held ? "" : ", read from the file for each pass");
  }
  return loaded;
}

SceneFile input_scene(const Options& options, const std::filesystem::path& path) {
  return options.scene_text ? parse_scene(*options.scene_text, path, options.overrides)
                            : read_scene(path, options.overrides);
}

bool is_scene_input(const Options& options) { return options.scene_text || ending_of(options.inputs[0]) == ".json"; }

PreparedScene::PreparedScene(const Options& options, const Context& context,
                             const std::function<void(SceneFile&)>& prepare)
    : file(input_scene(options, options.inputs[0])) {
  if (file.frames) {
    context.log(Level::note, "{} takes one volume, so it uses frame {}", options.command, file.frames->first);
    file = at_frame(file, file.frames->first);
  }
  prepare(file);
  const Scanner given = file.views ? file.views->scanner : Scanner();
  file = complete_from_projections(std::move(file));
  if (!file.views) return;
  const Scanner& scanner = file.views->scanner;
  if (given.axis_offset_is_auto != scanner.axis_offset_is_auto) found["axis_offset"] = scanner.axis_offset;
  if (given.detector_tilt_is_auto != scanner.detector_tilt_is_auto) found["detector_tilt"] = scanner.detector_tilt;
  for (const auto& [key, value] : found)
    context.log(Level::note, "Found the axis of rotation: views.{} is {:.6g}", key, value);
}

namespace {

std::vector<std::filesystem::path> all_inputs(const Options& options, const LoadedScene& loaded,
                                              const ReferenceViews& references) {
  std::vector<std::filesystem::path> files = loaded.input_files();
  files.insert(files.end(), references.files.begin(), references.files.end());
  if (!options.image_gradient.empty()) files.push_back(options.image_gradient);
  return files;
}

}  // namespace

void hold_nothing_out(SceneFile& scene) {
  if (scene.reference) scene.reference->hold_out.reset();
}

Session::Session(const Options& given, const Context& lent, const std::function<void(SceneFile&)>& prepare)
    : options(given),
      context(lent),
      prepared(options, context, prepare),
      folder(output_path(options, options.inputs[0]), all_inputs(options, loaded, references),
             context.communicator.leads()) {
  context.warn(loaded.file.path.string(), references.warnings);
  folder.claim("metrics.json");
}

Result Session::finish(const Json& figures) {
  Json metrics = common_metrics(options, device, clock);
  for (const auto& [key, value] : prepared.found) metrics[key] = value;
  if (const RankLink* link = device.link()) {
    metrics.update({{"ranks", context.communicator.size()},
                    {"bytes_summed", link->bytes_summed()},
                    {"bytes_sent", link->bytes_sent()},
                    {"link", link->is_direct() ? "nccl" : "mpi"}});
  }
  metrics.update(figures);
  if (!context.communicator.leads()) return {};
  finite.conclude(metrics);
  folder.finish(options, metrics);
  return result_of(std::move(metrics));
}

Json common_metrics(const Options& options, const Device& device, const Stopwatch& clock) {
  return {{"command", options.command},
          {"version", version()},
          {"device", device.traits().kind},
          {"device_name", device.traits().name},
          {"seconds", clock.seconds()}};
}

}  // namespace diffdvr
