// Telling from a volume's values what kind of thing it holds.
#pragma once

#include "scene/values/value_sample.hpp"

namespace diffdvr {

/// What a volume's values say about how to show it. All are physical values.
struct ValueProfile {
  enum class Kind : std::uint8_t {
    constant,
    labels,        ///< regions, each of one whole number
    materials,     ///< the histogram has a peak beside the background's, as with a scanned object
    field,         ///< values thin out away from the background
    signed_field,  ///< the same to both sides of 0
  };

  Kind kind = Kind::constant;
  Range range;            ///< without stray voxels and values that stand for missing data
  double background = 0;  ///< what lies at the box's faces
  /// Where the background's noise ends, the first material's peak, and where the rest ends. They fall, if the
  /// background is the bright part.
  double start = 0, material = 0, end = 1;
  double share = 1;  ///< of the volume that is not background
  /// Missing data has a value far below the range, or is not finite; or has one far above it.
  bool is_missing_below = false, is_missing_above = false;
  std::vector<double> labels;  ///< in rising order, without the background
};

/// For any values but labels. Also marks missing data in the sample, as NaN.
ValueProfile profile_values(ValueSample& sample);

}  // namespace diffdvr
