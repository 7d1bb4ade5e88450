// Voxels that hold no measurement: those that are not finite, and padding, such as netCDF's fill value or the corners
// of a CT slice. They count toward no range, histogram or mean.
#pragma once

#include <cmath>
#include <limits>

#include "io/volume/volume.hpp"

namespace diffdvr {

/// Tells a missing voxel by its stored value.
class MissingValues {
 public:
  /// Physical values below `min_measured` are padding too, beside what the file declares.
  explicit MissingValues(const Volume& volume, double min_measured = -std::numeric_limits<double>::infinity());

  bool operator()(double stored) const {
    return !std::isfinite(stored) || (stored >= padding_.low && stored <= padding_.high) ||
           intercept_ + slope_ * stored < min_measured_;
  }

 private:
  double slope_, intercept_, min_measured_;
  Range padding_{1, 0};  ///< as stored
};

/// With a CT scan's padding, whether it is declared or not.
MissingValues missing_values(const Volume& volume);

/// The least and greatest physical value that is not missing; 0 and 0 if there is none.
Range measured_range(const Volume& volume);
std::optional<Range> measured_range(const Volume& volume, const MissingValues& is_missing);

/// Makes NaN of the padding that the file declares. If there is any, integer voxels become floats.
void replace_padding_with_nan(Volume& volume);

}  // namespace diffdvr
