#include "cli/checkpoints.hpp"

#include <nlohmann/json.hpp>

#include "cluster/signals.hpp"
#include "io/stream/checksum.hpp"
#include "io/stream/file.hpp"
#include "optimize/checkpoint.hpp"

namespace diffdvr {
namespace {

constexpr const char* file_name = "checkpoint";

/// "render.width", say.
std::string first_difference(const nlohmann::json& saved, const nlohmann::json& now) {
  std::string place = nlohmann::json::diff(saved, now)[0].value("path", "");
  std::ranges::replace(place, '/', '.');
  return place.empty() ? "the scene" : place.substr(1);
}

}  // namespace

Checkpoints::Checkpoints(const Session& session, Problem& problem, History& history)
    : session_(session), problem_(problem), history_(history) {
  const Team& team = session.options.team;
  if (session.options.resume) {
    restore();
  } else if (team.leads()) {  // an earlier run's would stand in the way of resuming this one
    std::error_code none;
    std::filesystem::rename(session.folder.path() / file_name, session.folder.path() / "checkpoint.previous", none);
  }
  const auto done = std::ssize(history.rows);
  if (team.sum(done) != done * team.size())
    throw InputError("--resume: not all ranks can see the checkpoint; put the output on a shared file system");
}

const std::string& Checkpoints::description() {
  if (!description_.empty()) return description_;
  Scene scene = session_.loaded.scene;
  scene.optimize = scene.optimize.value_or(OptimizeSettings());
  Json described = scene_to_json(scene, session_.folder.path());
  for (const char* key : {"checkpoint_seconds", "snapshot_every"}) described["optimize"].erase(key);
  std::uint32_t references = 0;
  for (const auto& file : session_.references.files) references = file_checksum(file, references);
  described.update({{"the command", session_.options.command},
                    {"the volume's content", voxel_checksum(*session_.loaded.volume)},
                    {"the reference's content", references}});
  for (const Stage& stage : history_.stages) described["the schedule"].push_back({stage.name, stage.iterations});
  return description_ = json_text(described);
}

void Checkpoints::restore() {
  const std::filesystem::path path = session_.folder.path() / file_name;
  if (session_.options.team.leads()) remove_unfinished_files(session_.folder.path());
  if (!std::filesystem::exists(path)) return;
  const std::string bytes = read_file(path);
  within(path.string(), [&] {
    const Checkpoint checkpoint = parse_checkpoint(bytes);
    const auto saved = nlohmann::json::parse(checkpoint.problem, nullptr, false),
               now = nlohmann::json::parse(description());
    Archive::require(saved.is_object());
    if (saved != now) {
      throw InputError("it is of another problem: {} differs; undo that, or leave --resume out to start again",
                       first_difference(saved, now));
    }
    restore_state(problem_, history_, checkpoint.state);
  });
  saved_updates_ = history_.rows.size();
  log(Level::note, "Resuming after update {} of {}", saved_updates_, history_.planned_updates());
}

void Checkpoints::save() {
  session_.folder.write_with(
      file_name, [&](const auto& path) { write_checkpoint(path, {description(), save_state(problem_, history_)}); });
  saved_updates_ = history_.rows.size();
  since_save_ = {};
}

void Checkpoints::after_update() {
  const double interval = session_.loaded.scene.optimize.value_or(OptimizeSettings()).checkpoint_seconds;
  const bool stops = session_.options.team.sum(stop_requested() ? 1 : 0) > 0;
  if (stops || since_save_.seconds() >= interval) save();
  if (!stops) return;
  session_.folder.write("history.csv", history_.csv());
  throw Stopped();
}

void Checkpoints::at_end() {
  if (saved_updates_ > 0 && saved_updates_ < history_.rows.size()) save();
}

}  // namespace diffdvr
