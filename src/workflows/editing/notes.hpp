// Keeps what a workflow says, for the editor's page.
#pragma once

#include <algorithm>
#include <vector>

#include "workflows/context.hpp"

namespace diffdvr {

/// Any thread may call any member.
class Notes final : public Monitor {
 public:
  struct Note {
    Level level;
    std::string text;
  };

  void write(Level level, std::string_view text) override {
    constexpr std::size_t most = 100;
    const std::scoped_lock lock(mutex_);
    if (level == Level::detail || notes_.size() == most || std::ranges::count(notes_, text, &Note::text) > 0) return;
    notes_.push_back({level, std::string(text)});
  }

  void show(const ProgressReport& progress) override {
    const std::scoped_lock lock(mutex_);
    share_done_ = static_cast<double>(progress.done) / static_cast<double>(progress.total);
    status_ = progress.status;
  }

  std::vector<std::string> at(Level level) const {
    const std::scoped_lock lock(mutex_);
    std::vector<std::string> texts;
    for (const Note& note : notes_) {
      if (note.level == level) texts.push_back(note.text);
    }
    return texts;
  }

  /// The share of the work that is done, and what is in hand.
  std::pair<double, std::string> progress() const {
    const std::scoped_lock lock(mutex_);
    return {share_done_, status_};
  }

 private:
  mutable std::mutex mutex_;
  std::vector<Note> notes_;
  double share_done_ = 0;
  std::string status_;
};

}  // namespace diffdvr
