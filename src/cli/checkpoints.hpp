#pragma once

#include "cli/session.hpp"
#include "optimize/loop.hpp"

namespace diffdvr {

/// When an optimization is saved, and whether it may go on from what the folder holds.
class Checkpoints {
 public:
  /// Under --resume, restores the problem and its history.
  Checkpoints(const Session& session, Problem& problem, History& history);

  /// Saves if it is time. If a signal has come, it saves and throws `Stopped`.
  void after_update();
  /// Brings a checkpoint that this run wrote or read up to the end, so that resuming again repeats no update.
  void at_end();

 private:
  const std::string& description();
  void restore();
  void save();

  const Session& session_;
  Problem& problem_;
  History& history_;
  std::string description_;
  Stopwatch since_save_;
  std::size_t saved_updates_ = 0;
};

}  // namespace diffdvr
