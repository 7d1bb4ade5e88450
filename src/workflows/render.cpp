#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "config/views_file.hpp"
#include "core/error.hpp"
#include "io/image/video.hpp"
#include "io/stream/file.hpp"
#include "workflows/result.hpp"
#include "workflows/run/session.hpp"
#include "workflows/series/image_writer.hpp"
#include "workflows/series/video_writer.hpp"
#include "workflows/workflows.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

bool names_an_image(const fs::path& output) {
  std::error_code ignored;
  return output.has_extension() && image_format(output.extension().string()) && !fs::is_directory(output, ignored);
}

bool names_a_video(const fs::path& output) {
  std::error_code ignored;
  return is_video_name(output) && !fs::is_directory(output, ignored);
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

/// Of the shard's images, less those of frames that failed: what lies under their names is an earlier run's.
void write_view_list(const Options& options, const Series& series, const OutputFolder& folder,
                     const ImageNames& names) {
  std::vector<ImageView> list;
  for (auto [image, end] = series.shard(); image < end; ++image) {
    if (series.has_failed(image)) continue;
    list.push_back({series.views()[image % std::ssize(series.views())].camera,
                    folder.path() / names.name(series, image, names.formats.back())});
  }
  write_views(folder.path() / shard_name(options, "views.json"), list);
}

void log_written(const Context& context, const Series& series, const OutputFolder& folder, const ImageNames& names,
                 double seconds, std::int64_t skipped) {
  const auto [first, end] = series.shard();
  if (first == end) return context.log(Level::note, "This shard has no image of {}", series.model().file.path.string());
  context.log(Level::note, "Wrote {}{} in {:.2f} s{}",
              (folder.path() / names.name(series, first, names.formats.front())).string(),
              end - first > 1 ? fmt::format(" and {} more", end - first - 1) : "", seconds,
              skipped > 0 ? fmt::format("; {} were there", skipped) : "");
}

Json render_scene(const Options& options, const Context& context, PendingDevice& pending, const fs::path& path,
                  const fs::path& output) {
  Stopwatch clock;
  const SceneFile scene = input_scene(options, path);
  const bool has_folder = !names_an_image(output);
  std::optional<FolderReservation> reservation;
  if (has_folder) reservation.emplace(options, context, output);
  if (!has_folder) require_writable(output.parent_path());

  Series series(options, context, scene, pending.room(context.communicator));
  const ImageNames names = image_names(options, output, series.image_count());
  const OutputFolder folder(has_folder ? output : output.parent_path(), series.input_files());
  for (const char* name : {"views.json", "metrics.json"}) {
    if (has_folder) folder.claim(shard_name(options, name));
  }
  Journal journal(folder, options, context, clock);
  FiniteCheck finite(context);
  Annotating annotating(context, series);
  ImageWriter writer(options, context, series, folder, names, has_folder ? &journal : nullptr, finite, &annotating);
  InterruptibleDevice device(pending.get(), context.cancellation, series.team());
  Progress progress(context, "images", series.share().end - series.share().first);
  series.visit([&](const Frame& frame) { writer.write(device, frame, progress); });
  const std::int64_t skipped = context.communicator.sum(writer.skipped());
  finite.sum_over_ranks();
  clock.add(journal.earlier_time().seconds);

  Json metrics = common_metrics(options, device, clock);
  metrics.update(writer.record());
  metrics.update({{"width", series.views()[0].width}, {"height", series.views()[0].height}});
  if (options.resume) metrics["skipped"] = skipped;
  if (series.failed_frames() > 0) metrics["failed_frames"] = series.failed_frames();
  finite.conclude(metrics);
  if (has_folder && context.communicator.leads()) {
    write_view_list(options, series, folder, names);
    folder.finish(options, metrics);
  }
  if (series.failed_frames() == 0) log_written(context, series, folder, names, clock.seconds(), skipped);
  return metrics;
}

Json render_video(const Options& options, const Context& context, PendingDevice& pending) {
  const Stopwatch clock;
  const fs::path& path = options.output;
  require_whole_video(options, context);
  const SceneFile scene = input_scene(options, options.inputs[0]);
  require_writable(path.parent_path());
  Series series(options, context, scene, pending.room(context.communicator));
  OutputFolder(path.parent_path(), series.input_files()).claim(path.filename().string());
  FiniteCheck finite(context);
  InterruptibleDevice device(pending.get(), context.cancellation);
  write_video(path, context, series, device, finite);

  Json metrics = common_metrics(options, device, clock);
  metrics.update(series.image_record({}));
  metrics.update({{"formats", {"mp4"}}, {"width", series.views()[0].width}, {"height", series.views()[0].height}});
  if (series.failed_frames() > 0) metrics["failed_frames"] = series.failed_frames();
  finite.conclude(metrics);
  if (series.failed_frames() == 0)
    context.log(Level::note, "Wrote {}, of {} images, in {:.2f} s", path.string(), series.image_count(),
                clock.seconds());
  return metrics;
}

/// A folder for each of several scenes.
std::vector<fs::path> separate_outputs(const Options& options) {
  if (const bool is_video = names_a_video(options.output); is_video || names_an_image(options.output)) {
    throw InputError("--output: {} names {}, and there are several scenes; name a folder", options.output.string(),
                     is_video ? "a video" : "an image");
  }
  require_folder_name(options);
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
Result render_several(const Options& options, const Context& context, PendingDevice& pending) {
  const Stopwatch clock;
  const std::vector<fs::path> outputs = separate_outputs(options);
  const Device& device = pending.get();
  std::vector<std::int64_t> statuses(outputs.size());
  Json scenes = Json::array();
  Options own = options;
  const Context alone{context.monitor, context.cancellation};
  for (std::size_t i = context.communicator.rank(); i < outputs.size(); i += context.communicator.size()) {
    if (context.cancellation.is_requested()) break;
    if (own.shard) own.shard->index = static_cast<int>((options.shard->index + i) % options.shard->count);
    Json entry{{"scene", options.inputs[i].string()}, {"output", outputs[i].string()}};
    const Result result =
        attempt([&] { return result_of(render_scene(own, alone, pending, options.inputs[i], outputs[i])); });
    if (result.metrics.is_object()) entry.update(result.metrics);
    if (!result.error.empty() && result.status != ExitStatus::stopped) {
      context.log(Level::error, "{}", result.error);
      entry["error"] = result.error;
    }
    statuses[i] = static_cast<int>(result.status);
    scenes.push_back(std::move(entry));
  }
  context.cancellation.stop_together(context.communicator);
  context.communicator.sum(statuses);
  const auto failed = std::ssize(statuses) - std::ranges::count(statuses, 0);
  if (failed > 0 && context.communicator.leads())
    context.log(Level::warning, "{} of {} scenes failed", failed, outputs.size());
  Json metrics = common_metrics(options, device, clock);
  metrics.update({{"failed", failed}, {"scenes", std::move(scenes)}});
  return {std::move(metrics), static_cast<ExitStatus>(std::ranges::max(statuses))};
}

}  // namespace

Result run_render(const Options& options, const Context& context) {
  PendingDevice device(options, context);
  if (options.inputs.size() > 1) return render_several(options, context, device);
  if (names_a_video(options.output)) return result_of(render_video(options, context, device));
  Result result =
      result_of(render_scene(options, context, device, options.inputs[0], output_path(options, options.inputs[0])));
  if (!context.communicator.leads()) result.error.clear();  // the first rank says it
  return result;
}

}  // namespace diffdvr
