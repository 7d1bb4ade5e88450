#include "workflows/editing/job.hpp"

#include <tbb/task_arena.h>

#include <map>

#include "io/stream/file.hpp"
#include "workflows/editing/scene_changes.hpp"
#include "workflows/editing/viewer.hpp"

namespace diffdvr {
namespace {

constexpr std::string_view sweep = "entropy-sweep";
constexpr std::array<std::pair<std::string_view, Workflow>, 7> workflows{{{"optimize-camera", run_optimize_camera},
                                                                          {"optimize-tf", run_optimize_tf},
                                                                          {"optimize-volume", run_optimize_volume},
                                                                          {"optimize-pose", run_optimize_pose},
                                                                          {"optimize-mesh", run_optimize_mesh},
                                                                          {"optimize", run_optimize},
                                                                          {sweep, run_entropy_sweep}}};

/// [update, stage, loss] for as many updates as a plot can show, with the last among them.
Json loss_curve(const std::vector<HistoryRow>& rows) {
  constexpr std::size_t most = 500;
  const std::size_t count = std::min(rows.size(), most);
  Json curve = Json::array();
  for (std::size_t i = 1; i <= count; ++i) {
    const std::size_t update = i * rows.size() / count;
    curve.push_back({update, rows[update - 1].stage, rows[update - 1].loss});
  }
  return curve;
}

}  // namespace

std::vector<std::string> job_commands() {
  std::vector<std::string> names(workflows.size());
  std::ranges::transform(workflows, names.begin(), [](const auto& entry) { return entry.first; });
  return names;
}

Job::Job(Options options, Json written, int threads)
    : options_(std::move(options)),
      written_(std::move(written)),
      ended_(std::async(std::launch::async, &Job::run, this, threads)) {}

void Job::run(int threads) {
  const Workflow workflow = std::map(workflows.begin(), workflows.end()).at(options_.command);
  const Context context{.monitor = notes_, .cancellation = cancellation_, .observer = this};
  std::string table;
  Result result = attempt([&] {
    Result found = tbb::task_arena(threads).execute([&] { return workflow(options_, context); });
    if (options_.command == sweep) table = read_file(folder() / "data.csv");
    return found;
  });
  const std::scoped_lock lock(mutex_);
  table_ = std::move(table);
  result_ = std::move(result);
}

void Job::drop() {
  cancellation_.interrupt();
  ended_.wait();
}

void Job::stop() {
  const std::scoped_lock lock(mutex_);
  is_enough_ = true;
  if (rows_.empty()) cancellation_.interrupt();
}

bool Job::after_update(const History& history) {
  const std::scoped_lock lock(mutex_);
  rows_.insert(rows_.end(), history.rows.begin() + std::ssize(rows_), history.rows.end());
  return !is_enough_;
}

bool Job::wants_picture() {
  if (since_picture_.seconds() < pause_) return false;
  since_picture_ = {};
  return true;
}

/// Pictures take at most a fifth of the time.
void Job::show(Device& device, const Scene& so_far, const View& view) {
  const int side = device.traits().gpu ? 1024 : 384;
  const int bin = (std::max(view.columns(), view.rows()) + side - 1) / side;
  Bands bands = encode_bands(Renderer(device, so_far).render(draft_of(view, bin)));
  pause_ = std::max(0.1, 5 * since_picture_.seconds());
  const std::scoped_lock lock(mutex_);
  picture_ = std::move(bands);
  ++picture_count_;
}

void Job::conclude(const SceneFile& start, const SceneFile& found) {
  Json changes = found_sections(written_, start, found);
  const std::scoped_lock lock(mutex_);
  changes_ = std::move(changes);
}

Bands Job::picture() const {
  const std::scoped_lock lock(mutex_);
  return picture_;
}

Json Job::status() const {
  const auto [share_done, stage] = notes_.progress();
  const std::scoped_lock lock(mutex_);
  const char* state = !result_                                 ? "running"
                      : result_->status == ExitStatus::stopped ? "stopped"
                      : result_->error.empty()                 ? "done"
                                                               : "failed";
  return {{"command", options_.command},
          {"folder", folder().string()},
          {"state", state},
          {"share_done", share_done},
          {"stage", stage},
          {"losses", loss_curve(rows_)},
          {"picture_count", picture_count_},
          {"notes", notes_.at(Level::note)},
          {"warnings", notes_.at(Level::warning)},
          {"error", result_ ? result_->error : ""},
          {"changes", changes_},
          {"table", table_}};
}

}  // namespace diffdvr
