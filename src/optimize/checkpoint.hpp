// The file from which an optimization goes on. docs/clusters.md gives its layout.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "optimize/loop.hpp"

namespace diffdvr {

/// The description is of the scene and the schedule; only the same may go on from it. `state` is called twice, as it
/// may be too large to hold. Without a path nothing is written, as in a rank that only helps the first.
void write_checkpoint(const std::optional<std::filesystem::path>& path, std::string_view description,
                      const ByteProducer& state);

class Checkpoint {
 public:
  /// Throws if the file is damaged, or no checkpoint.
  explicit Checkpoint(const std::filesystem::path& path);

  const std::string& description() const { return description_; }
  /// It can be read once.
  Archive state() { return {file_, file_.left()}; }

 private:
  FileSource file_;
  std::string description_;
};

/// The state after the updates in `history`.
void save_state(Solver& recipe, History& history, const ByteSink& sink);
/// Brings a fresh recipe, and its planned history, to that state.
void restore_state(Solver& recipe, History& history, Archive archive);

}  // namespace diffdvr
