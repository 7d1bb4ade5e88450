#include "workflows/fitting/optimizing.hpp"

#include "core/error.hpp"
#include "loss/loss.hpp"
#include "workflows/fitting/observer.hpp"

namespace diffdvr {

namespace {

/// An observer has seen enough.
struct Enough {};

std::string result_name(ImageFormat format) { return fmt::format("result.{}", extension(format)); }

bool moves_a_pose(const Session& session) {
  const auto& [command, wrt] = std::tie(session.options.command, session.options.wrt);
  if (command == "optimize") return wrt.contains("camera") || wrt.contains("poses") || wrt.contains("bones");
  return command == "optimize-pose" || (command == "optimize-camera" && session.loaded.file.reference);
}

}  // namespace

Optimization::Optimization(Session& session)
    : session_(session), settings_(session.loaded.file.optimize.value_or(OptimizeSettings())) {
  if ((settings_.max_rotation || settings_.max_offset) && !moves_a_pose(session)) {
    throw InputError(
        "{}: optimize.{}: it bounds a pose that is matched to a reference, and this job moves none; leave it out",
        session.loaded.file.path.string(), settings_.max_rotation ? "max_rotation" : "max_offset");
  }
  for (const char* name : {"scene.json", "history.csv", "report.html"}) session.folder.claim(name);
  for (const ImageFormat format : session.options.formats) session.folder.claim(result_name(format));
  scene_to_json(session.loaded.file, session.folder.path());  // throws now what scene.json would throw at the end
}

Scene Optimization::run(Solver& recipe, const std::optional<View>& shown) {
  history_ = plan(recipe, settings_);
  const int every = settings_.snapshot_every;
  for (std::int64_t done = every; every > 0 && done <= history_.planned_updates(); done += every)
    session_.folder.claim(snapshot_name(done));
  Checkpoints checkpoints(session_, recipe, history_, clock_);
  resumed_from_ = std::ssize(history_.rows);
  Progress progress(session_.context, "updates", history_.planned_updates() - resumed_from_);
  const auto take_snapshot = [&] {
    if (const std::int64_t done = std::ssize(history_.rows); every > 0 && done > 0 && done % every == 0)
      write_picture(snapshot_name(done), ImageFormat::png, recipe.result(), shown);
  };
  const auto after_update = [&] {
    const HistoryRow& row = history_.rows.back();
    progress.advance(1, fmt::format("{}, loss {:.4g}", history_.stages[row.stage].name, row.loss));
    take_snapshot();
    checkpoints.after_update();
    if (session_.context.observer != nullptr) tell(*session_.context.observer, recipe, shown);
  };
  try {
    take_snapshot();  // the last run may have been stopped in the middle of it
    session_.in_scene([&] { optimize(recipe, history_, after_update); });
  } catch (const Stopped&) {
    checkpoints.on_stop();
    throw;
  } catch (const Enough&) {
    session_.context.log(Level::note, "Stopped after update {} of {}", history_.rows.size(),
                         history_.planned_updates());
  }
  seconds_ = clock_.seconds();
  checkpoints.at_end();
  divergence_ = divergence(history_);
  session_.folder.write("history.csv", history_.csv());
  Scene found = recipe.result();
  for (const ImageFormat format : session_.options.formats) write_picture(result_name(format), format, found, shown);
  return found;
}

void Optimization::tell(Observer& observer, Solver& recipe, const std::optional<View>& shown) const {
  if (!observer.after_update(history_)) throw Enough();
  if (!observer.wants_picture()) return;
  const Scene so_far = recipe.result();
  observer.show(session_.device, so_far, shown.value_or(camera_view(so_far)));
}

void Optimization::write_picture(const std::string& name, ImageFormat format, const Scene& scene,
                                 const std::optional<View>& shown) {
  const Image image = Renderer(session_.device, scene, Skipping::off).render(shown.value_or(camera_view(scene)));
  session_.finite.array((session_.folder.path() / name).string(), image.pixels);
  session_.folder.write(name, encode_image(image, format));
}

void Optimization::compare_with_start(double start_loss, double result_loss) {
  if (auto found = divergence(start_loss, result_loss)) divergence_ = std::move(found);
}

void Optimization::compare_with_start(const Matching& matching, const Scene& start, const Scene& found) {
  // A prior is meant to trade some of a good start's fit away, and only the history's losses count it.
  if (settings_.start == OptimizeSettings::Start::scene && matching.objective.has_prior() && !history_.rows.empty() &&
      history_.rows.back().loss <= 2 * history_.rows.front().loss)
    return;
  const auto loss_of = [&](const Scene& scene, ViewSpan views) {
    Renderer renderer(session_.device, scene);
    return Loss(renderer, matching.objective).measure(some_views(views, 8)).mean();
  };
  const double start_loss = loss_of(start, matching.first_views);  // first, as every rank must take them in one order
  compare_with_start(start_loss, loss_of(found, matching.views));
}

Figure Optimization::updates_figure() const {
  return {divergence_ ? "Updates, which diverged" : "Updates",
          fmt::format("{} in {:.2f} s", history_.rows.size(), seconds_)};
}

Result Optimization::finish(const SceneFile& found, const Page& page, Json figures) {
  session_.folder.write("scene.json", json_text(scene_to_json(found, session_.folder.path())));
  write_page(session_.context, session_.folder, page);
  if (Observer* observer = session_.context.observer) observer->conclude(session_.loaded.file, found);
  figures.update({{"iterations", history_.rows.size()}, {"optimize_seconds", seconds_}});
  if (divergence_ && session_.context.communicator.leads()) {
    const bool has_prior = session_.options.command == "optimize-volume" || session_.options.wrt.contains("volume");
    session_.context.log(Level::warning, "{}: {}; lower optimize.learning_rate{}, or raise optimize.iterations",
                         session_.loaded.file.path.string(), *divergence_, has_prior ? " or optimize.prior" : "");
    figures["diverged"] = true;
  }
  if (session_.options.resume) figures["resumed_from"] = resumed_from_;
  if (settings_.snapshot_every != 0) figures["snapshot_every"] = settings_.snapshot_every;
  Result result = session_.finish(figures);
  if (session_.options.strict && figures.value("match", "") == "poor")
    result.status = std::max(result.status, ExitStatus::differs);
  return result;
}

}  // namespace diffdvr
