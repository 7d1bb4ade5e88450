#include "cli/optimizing.hpp"

#include "core/error.hpp"
#include "render/renderer.hpp"

namespace diffdvr {

namespace {

std::string result_name(ImageFormat format) { return fmt::format("result.{}", extension(format)); }

}  // namespace

Optimization::Optimization(Session& session)
    : session_(session), settings_(session.loaded.scene.optimize.value_or(OptimizeSettings())) {
  for (const char* name : {"scene.json", "history.csv", "report.html", "checkpoint"}) session.folder.claim(name);
  for (const ImageFormat format : session.options.formats) session.folder.claim(result_name(format));
}

LoadedScene Optimization::run(Problem& problem, const std::optional<View>& shown) {
  history_ = plan(problem, settings_);
  Checkpoints checkpoints(session_, problem, history_);
  resumed_from_ = std::ssize(history_.rows);
  Progress progress("updates", history_.planned_updates() - resumed_from_);
  const auto picture = [&](const LoadedScene& now) {
    return Renderer(session_.device, now, Skipping::off).image(shown.value_or(camera_view(now.scene)));
  };
  const auto after_update = [&] {
    const HistoryRow& row = history_.rows.back();
    progress.advance(1, fmt::format("{}, loss {:.4g}", history_.stages[row.stage].name, row.loss));
    const std::int64_t done = std::ssize(history_.rows);
    if (settings_.snapshot_every != 0 && done % settings_.snapshot_every == 0) {
      session_.folder.write(snapshot_name(done), encode_image(picture(problem.result()), ImageFormat::png));
    }
    checkpoints.after_update();
  };
  within(session_.loaded.scene.path.string(), [&] { optimize(problem, history_, after_update); });
  seconds_ = clock_.seconds();
  checkpoints.at_end();
  session_.folder.write("history.csv", history_.csv());
  LoadedScene found = problem.result();
  for (const ImageFormat format : session_.options.formats)
    session_.folder.write(result_name(format), encode_image(picture(found), format));
  return found;
}

Figure Optimization::updates_figure() const {
  return {"Updates", fmt::format("{} in {:.2f} s", history_.rows.size(), seconds_)};
}

void Optimization::finish(const Scene& found, const Page& page, Json figures) {
  session_.folder.write("scene.json", json_text(scene_to_json(found, session_.folder.path())));
  write_page(session_.folder, page);
  figures.update({{"iterations", history_.rows.size()}, {"optimize_seconds", seconds_}});
  if (session_.options.resume) figures["resumed_from"] = resumed_from_;
  if (settings_.snapshot_every != 0) figures["snapshot_every"] = settings_.snapshot_every;
  session_.finish(figures);
}

}  // namespace diffdvr
