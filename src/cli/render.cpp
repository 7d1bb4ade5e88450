#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/failure.hpp"
#include "cli/image_writer.hpp"
#include "cli/session.hpp"
#include "cluster/signals.hpp"
#include "core/error.hpp"
#include "scene/views_file.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

bool names_an_image(const fs::path& output) {
  std::error_code ignored;
  return output.has_extension() && image_format(output.extension().string()) && !fs::is_directory(output, ignored);
}

ImageNames image_names(const Options& options, const fs::path& output, std::int64_t image_count) {
  if (!names_an_image(output)) return {options.formats.empty() ? std::vector{ImageFormat::png} : options.formats};
  ImageNames names = names_from_pattern(output.filename().string(), image_count);
  if (!options.formats.empty() && options.formats != names.formats) {
    throw InputError("--format disagrees with the name {}; leave it out, or name a folder", output.string());
  }
  if (options.resume)
    throw InputError("--resume keeps its record in a folder, and {} names an image; name a folder", output.string());
  return names;
}

/// Of the shard's images that are there.
void write_view_list(const Options& options, const Series& series, const OutputFolder& folder,
                     const ImageNames& names) {
  std::vector<ImageView> list;
  for (auto [image, end] = series.shard(options); image < end; ++image) {
    const fs::path path = folder.path() / names.name(series, image, names.formats.back());
    if (fs::exists(path)) list.push_back({series.views()[image % std::ssize(series.views())].camera, path});
  }
  write_views(folder.path() / shard_name(options, "views.json"), list);
}

Json render_scene(const Options& options, PendingDevice& device, const fs::path& path, const fs::path& output) {
  const Stopwatch clock;
  const Scene scene = read_scene(path, options.overrides);
  const Series series(scene);
  const ImageNames names = image_names(options, output, series.image_count());
  const bool has_folder = names.pattern.empty();
  const OutputFolder folder(has_folder ? output : output.parent_path(), series.input_files());
  for (const char* name : {"views.json", "metrics.json"}) {
    if (has_folder) folder.claim(shard_name(options, name));
  }

  Journal journal(folder, options);
  ImageWriter writer(series, folder, names, has_folder ? &journal : nullptr);
  Device& opened = device.get();
  const Part share = series.share(options), shard = series.shard(options);
  Progress progress("images", share.end - share.first);
  const int failed_here = series.visit(share, [&](const Frame& frame) { writer.write(opened, frame, progress); });
  stop_together(options.team);
  const std::int64_t failed = options.team.sum(failed_here), skipped = options.team.sum(writer.skipped());

  Json metrics = common_metrics(options, opened, clock);
  metrics.update(image_record(scene, series.views().size(), names.formats));
  metrics.update({{"width", series.views()[0].width}, {"height", series.views()[0].height}});
  if (options.resume) metrics["skipped"] = skipped;
  if (failed > 0) metrics["failed_frames"] = failed;
  if (has_folder && options.team.leads()) {
    write_view_list(options, series, folder, names);
    folder.finish(options, metrics);
  }
  const std::int64_t count = shard.end - shard.first;
  if (count == 0) log(Level::note, "This shard has no image of {}", path.string());
  if (count > 0 && failed == 0) {
    log(Level::note, "Wrote {}{} in {:.2f} s{}",
        (folder.path() / names.name(series, shard.first, names.formats.front())).string(),
        count > 1 ? fmt::format(" and {} more", count - 1) : "", clock.seconds(),
        skipped > 0 ? fmt::format("; {} were there", skipped) : "");
  }
  return metrics;
}

ExitStatus status_of(const Json& metrics) {
  return metrics.contains("failed_frames") ? ExitStatus::bad_input : ExitStatus::done;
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

/// Each scene's shards go to the jobs in another order, and whole scenes to the ranks, so that all get a like share.
ExitStatus render_several(const Options& options, PendingDevice& pending) {
  const Stopwatch clock;
  const std::vector<fs::path> outputs = separate_outputs(options);
  const Device& device = pending.get();
  std::vector<std::int64_t> statuses(outputs.size());
  Json scenes = Json::array();
  Options own = options;
  own.team = {};
  for (std::size_t i = options.team.rank(); i < outputs.size() && !stop_requested(); i += options.team.size()) {
    if (own.shard) own.shard->index = static_cast<int>((options.shard->index + i) % options.shard->count);
    Json entry{{"scene", options.inputs[i].string()}, {"output", outputs[i].string()}};
    const Outcome outcome = attempt([&] {
      entry.update(render_scene(own, pending, options.inputs[i], outputs[i]));
      return status_of(entry);
    });
    if (!outcome.error.empty()) entry["error"] = outcome.error;
    statuses[i] = static_cast<int>(outcome.status);
    scenes.push_back(std::move(entry));
  }
  stop_together(options.team);
  options.team.sum(statuses);
  const auto failed = std::ssize(statuses) - std::ranges::count(statuses, 0);
  if (failed > 0 && options.team.leads()) log(Level::warning, "{} of {} scenes failed", failed, outputs.size());
  Json metrics = common_metrics(options, device, clock);
  metrics.update({{"failed", failed}, {"scenes", std::move(scenes)}});
  print_metrics(options, metrics);
  return static_cast<ExitStatus>(std::ranges::max(statuses));
}

}  // namespace

ExitStatus run_render(const Options& options) {
  catch_stop_signals();
  PendingDevice device(options);
  if (options.inputs.size() > 1) return render_several(options, device);
  const Json metrics = render_scene(options, device, options.inputs[0], output_path(options, options.inputs[0]));
  print_metrics(options, metrics);
  return status_of(metrics);
}

}  // namespace diffdvr
