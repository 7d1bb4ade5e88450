#include "cli/session.hpp"

#include <tbb/task_arena.h>

#include <nlohmann/json.hpp>

#include "cli/build_info.hpp"
#include "scene/frames.hpp"
#include "scene/projections.hpp"

namespace diffdvr {

PendingDevice::PendingDevice(const Options& options)
    : opened_(std::async(std::launch::async, open_device, options.device, options.team.local_rank())) {}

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

void log_warnings(const LoadedScene& loaded) {
  const Scene& scene = loaded.scene;
  const std::filesystem::path& source = scene.volume.file ? scene.volume.file->path : scene.path;
  for (const std::string& warning : loaded.volume->warnings) log(Level::warning, "{}: {}", source.string(), warning);
  for (const std::string& warning : scene.warnings) log(Level::warning, "{}: {}", scene.path.string(), warning);
}

LoadedScene load_and_warn(const Scene& scene) {
  const Stopwatch clock;
  LoadedScene loaded = load_scene(scene);
  log_warnings(loaded);
  const Size3& size = loaded.volume->size;
  log(Level::detail, "Loaded {} x {} x {} voxels in {:.3f} s", size.x, size.y, size.z, clock.seconds());
  return loaded;
}

namespace {

Scene prepared_scene(const Options& options, const std::function<void(Scene&)>& prepare) {
  Scene scene = read_scene(options.inputs[0], options.overrides);
  if (scene.frames) {
    log(Level::note, "{} takes one volume, so it uses frame {}", options.command, scene.frames->first);
    scene = at_frame(scene, scene.frames->first);
  }
  prepare(scene);
  scene = complete_from_projections(std::move(scene));
  if (scene.views && scene.views->axis_offset_was_found)
    log(Level::note, "Found the axis of rotation: views.axis_offset is {:.6g}", scene.views->scanner.axis_offset);
  return scene;
}

std::vector<std::filesystem::path> all_inputs(const Scene& scene, const ReferenceViews& references) {
  std::vector<std::filesystem::path> files = input_files(scene);
  files.insert(files.end(), references.files.begin(), references.files.end());
  return files;
}

}  // namespace

void hold_nothing_out(Scene& scene) {
  if (scene.reference) scene.reference->hold_out.reset();
}

Session::Session(const Options& given, const std::function<void(Scene&)>& prepare)
    : options(given),
      loaded(load_and_warn(prepared_scene(options, prepare))),
      folder(output_path(options, options.inputs[0]), all_inputs(loaded.scene, references), options.team.leads()) {
  for (const std::string& warning : references.warnings)
    log(Level::warning, "{}: {}", loaded.scene.path.string(), warning);
  folder.claim("metrics.json");
}

void Session::finish(const Json& figures) {
  Json metrics = common_metrics(options, device, clock);
  if (const auto& views = loaded.scene.views; views && views->axis_offset_was_found)
    metrics["axis_offset"] = views->scanner.axis_offset;
  if (options.team.size() > 1)
    metrics.update({{"ranks", options.team.size()}, {"bytes_summed", marcher.bytes_summed()}});
  metrics.update(figures);
  if (!options.team.leads()) return;
  finite.conclude(metrics);
  folder.finish(options, metrics);
  print_metrics(options, metrics);
  require_finite_results(metrics);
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
  if (options.json && options.team.leads()) fmt::print("{}", json_text(metrics));
}

}  // namespace diffdvr
