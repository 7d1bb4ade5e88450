// A command that the editor runs in the background, and what can be seen of it meanwhile.
#pragma once

#include <atomic>
#include <future>

#include "workflows/editing/bands.hpp"
#include "workflows/editing/notes.hpp"
#include "workflows/fitting/observer.hpp"
#include "workflows/workflows.hpp"

namespace diffdvr {

/// The optimizers, and entropy-sweep.
std::vector<std::string> job_commands();

/// Any thread may call the public members.
class Job final : Observer {
 public:
  /// Runs the options' command, which is one of those. A result comes as changes to `written`.
  Job(Options options, Json written, int threads);
  ~Job() override { drop(); }

  const std::filesystem::path& folder() const { return options_.output; }

  /// An optimizer ends after the update in hand, with the best that it has found. Before the first, it has nothing.
  void stop();
  /// Ends it without a result, unless it has one, and waits for that.
  void drop();

  /// src/serve/page/types.js lists the keys.
  Json status() const;
  /// The last that it has made; empty before the first.
  Bands picture() const;

 private:
  void run(int threads);

  bool after_update(const History& history) override;
  bool wants_picture() override;
  void show(Device& device, const Scene& so_far, const View& view) override;
  void conclude(const SceneFile& start, const SceneFile& found) override;

  Options options_;
  Json written_;
  Notes notes_;
  Cancellation cancellation_;
  std::atomic<bool> is_enough_ = false;
  Stopwatch since_picture_;
  double pause_ = 0;  ///< in seconds, before the next picture

  mutable std::mutex mutex_;  ///< for those below
  std::vector<HistoryRow> rows_;
  Bands picture_;
  int picture_count_ = 0;
  Json changes_;
  std::string table_;
  std::optional<Result> result_;

  std::shared_future<void> ended_;
};

}  // namespace diffdvr
