// All that `serve` can do, apart from HTTP. It keeps no edits: the page has those, and sends its scene each time.
#pragma once

#include <tbb/task_arena.h>

#include "workflows/editing/description.hpp"
#include "workflows/editing/job.hpp"
#include "workflows/editing/scene_document.hpp"
#include "workflows/run/session.hpp"

namespace diffdvr {

/// Any thread may call any member. They throw as workflows do, and the editor is then as it was.
class Editor {
 public:
  /// Loads the scene, and so throws if it is bad.
  Editor(const Options& options, const Context& context);

  /// The schema, the presets, and whatever else stays as it is.
  Json about();
  const SceneDocument& document() const { return document_; }

  Json describe(const Shot& shot);
  /// Throws `Stopped` as soon as the same `client` asks for a newer one.
  Bands frame(const Shot& shot, const std::string& client);
  /// A PNG file.
  std::string export_image(const Shot& shot);
  /// Only a scene that loads is saved.
  SaveOutcome save(const Shot& shot, const std::string& revision, bool may_lose_comments);

  /// Puts a PNG or a JPEG in the output folder. Returns its `file`, as the scene would name it, and its size.
  Json store_image(std::string_view bytes);

  /// There is one job at a time, which stays until it is ended. Each has a folder of its own in the output folder.
  void start_job(const std::string& command, const Wrt& wrt, const Shot& shot);
  /// Null if there is none.
  std::shared_ptr<Job> job() const;
  void end_job(bool keeps_folder);

 private:
  /// Runs `action` alone with the viewer, on the editor's threads.
  template <class Action>
  auto with_viewer(const Action& action);
  std::filesystem::path new_output(std::string_view start, std::string_view ending) const;

  const Options& options_;
  PendingDevice device_;
  SceneDocument document_;
  std::filesystem::path output_;
  FileFence fence_;
  tbb::task_arena arena_{tbb::this_task_arena::max_concurrency()};

  std::mutex viewing_;
  Viewer viewer_;
  Describer describer_;

  mutable std::mutex mutex_;  ///< for those below, and for new names in the output folder
  std::map<std::string, std::weak_ptr<Cancellation>> newest_frames_;  ///< by client
  std::shared_ptr<Job> job_;
};

}  // namespace diffdvr
