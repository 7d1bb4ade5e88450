// The one loop that every optimizer runs in.
#pragma once

#include <functional>

#include "optimize/problem.hpp"

namespace diffdvr {

struct HistoryRow {
  std::uint64_t stage;
  double loss, rate;
};

struct History {
  std::vector<Stage> stages;
  std::vector<HistoryRow> rows;  ///< one for each update made
  std::size_t begun = 0;         ///< stages

  int planned_updates() const;
  std::string csv() const;
};

/// The problem's stages, stretched to the settings' iterations and scaled to their learning rate.
History plan(const Problem& problem, const OptimizeSettings& settings);

/// Makes the planned updates that are left, and calls `after_update` after each. Throws if the loss is no longer
/// finite.
void optimize(Problem& problem, History& history, const std::function<void()>& after_update);

}  // namespace diffdvr
