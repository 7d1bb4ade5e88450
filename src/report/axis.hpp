// The scale and the ticks of a plot's axis.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/geometry.hpp"

namespace diffdvr {

struct AxisTick {
  double value = 0;
  std::string label;
};

struct Axis {
  Range range;  ///< never a single value
  bool logarithmic = false;
  std::vector<AxisTick> ticks;

  /// 0 at the low end and 1 at the high end; what lies beyond an end counts as that end.
  double fraction(double value) const;
};

/// Widens `range` to hold the value.
void include(std::optional<Range>& range, double value);

/// Over just this range, with up to about `max_ticks` round values; `whole` keeps them to whole numbers.
Axis linear_axis(Range range, int max_ticks, bool whole = false);

/// With a margin at each end, which takes no positive range below 0.
Axis roomy_axis(Range range, int max_ticks);

/// For a positive range.
Axis log_axis(Range range, int max_ticks);

}  // namespace diffdvr
