#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/failure.hpp"
#include "cli/image_writer.hpp"
#include "cli/session.hpp"
#include "core/error.hpp"
#include "scene/views_file.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

bool names_an_image(const fs::path& output) {
  std::error_code ignored;
  return output.has_extension() && image_format(output.extension().string()) && !fs::is_directory(output, ignored);
}

ImageNames image_names(const Options& options, const fs::path& output, std::size_t view_count) {
  if (!names_an_image(output)) return {options.formats.empty() ? std::vector{ImageFormat::png} : options.formats};
  ImageNames names = names_from_pattern(output.filename().string(), view_count);
  if (!options.formats.empty() && options.formats != names.formats) {
    throw InputError("--format disagrees with the name {}; leave it out, or name a folder", output.string());
  }
  return names;
}

void write_view_list(const OutputFolder& folder, const std::vector<View>& views, ImageFormat format) {
  std::vector<ImageView> list(views.size());
  for (std::int64_t i = 0; i < std::ssize(views); ++i)
    list[i] = {views[i].camera, folder.path() / view_name(i, format)};
  write_views(folder.path() / "views.json", list);
}

Json render_scene(const Options& options, PendingDevice& device, const fs::path& path, const fs::path& output) {
  const Stopwatch clock;
  const LoadedScene loaded = load_and_warn(read_scene(path, options.overrides));
  const std::vector<View> views = scene_views(loaded.scene);
  const ImageNames names = image_names(options, output, views.size());
  const bool images_alone = names_an_image(output);
  const OutputFolder folder(images_alone ? output.parent_path() : output, input_files(loaded.scene));
  if (!images_alone) {
    folder.claim("views.json");
    folder.claim("metrics.json");
  }

  Renderer renderer(device.get(), loaded);
  write_views(renderer, views, folder, names);

  Json metrics = common_metrics(options, device.get(), clock);
  metrics.update(
      {{"views", views.size()}, {"width", loaded.scene.render.width}, {"height", loaded.scene.render.height}});
  for (const ImageFormat format : names.formats) metrics["formats"].push_back(extension(format));
  if (!images_alone) {
    write_view_list(folder, views, names.formats.back());
    folder.finish(metrics);
  }
  log(Level::note, "Wrote {}{} in {:.2f} s", (folder.path() / names.name(0, names.formats.front())).string(),
      views.size() > 1 ? fmt::format(" and {} more", views.size() - 1) : "", clock.seconds());
  return metrics;
}

/// A folder for each of several scenes.
std::vector<fs::path> separate_outputs(const Options& options) {
  if (names_an_image(options.output)) {
    throw InputError("--output: {} names an image, and there are several scenes; name a folder",
                     options.output.string());
  }
  std::vector<fs::path> outputs;
  std::map<fs::path, fs::path> owners;
  for (const fs::path& scene : options.inputs) {
    outputs.push_back(options.output.empty() ? output_path(options, scene) : options.output / mirrored_path(scene));
    std::error_code ignored;
    const auto [owner, is_new] = owners.emplace(outputs.back(), scene);
    if (!is_new && !fs::equivalent(owner->second, scene, ignored)) {
      throw InputError("{} and {} would both write to {}; run from a folder that holds both", owner->second.string(),
                       scene.string(), outputs.back().string());
    }
  }
  return outputs;
}

ExitStatus render_several(const Options& options, PendingDevice& pending) {
  const Stopwatch clock;
  const std::vector<fs::path> outputs = separate_outputs(options);
  const Device& device = pending.get();
  ExitStatus worst = ExitStatus::done;
  Json scenes;
  int failed = 0;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    Json entry{{"scene", options.inputs[i].string()}, {"output", outputs[i].string()}};
    const Outcome outcome = attempt([&] {
      entry.update(render_scene(options, pending, options.inputs[i], outputs[i]));
      return ExitStatus::done;
    });
    if (outcome.status != ExitStatus::done) {
      entry["error"] = outcome.error;
      ++failed;
    }
    worst = std::max(worst, outcome.status);
    scenes.push_back(std::move(entry));
  }
  if (failed > 0) log(Level::warning, "{} of {} scenes failed", failed, outputs.size());
  Json metrics = common_metrics(options, device, clock);
  metrics.update({{"failed", failed}, {"scenes", std::move(scenes)}});
  print_metrics(options, metrics);
  return worst;
}

}  // namespace

ExitStatus run_render(const Options& options) {
  PendingDevice device(options.device);
  if (options.inputs.size() > 1) return render_several(options, device);
  print_metrics(options, render_scene(options, device, options.inputs[0], output_path(options, options.inputs[0])));
  return ExitStatus::done;
}

}  // namespace diffdvr
