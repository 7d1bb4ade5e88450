// What a slice's stored values stand for: by a slope, a modality LUT (PS3.3, C.11.1) or a real-world value map
// (C.7.6.16.2.11).
#pragma once

#include <limits>
#include <optional>

#include "io/volume/dicom/dicom_attributes.hpp"

namespace diffdvr {

/// Whether it has a modality LUT, or a slope or intercept that changes a value.
bool is_rescaled(const DicomAttributes& slice);

class DicomValueMap {
 public:
  /// A stretch of stored values, with a line or a table for them.
  struct Piece {
    Range stored{-std::numeric_limits<double>::infinity(), std::numeric_limits<double>::infinity()};
    double slope = 1, intercept = 0;
    std::vector<double> table;  ///< from `table_start` on; its ends serve beyond it
    double table_start = 0;

    bool operator==(const Piece&) const = default;
  };

  /// A real-world value map also starts from the stored values, so it serves only where none is rescaled.
  DicomValueMap(const DicomAttributes& slice, bool is_series_rescaled);

  /// NaN for a value that it does not map.
  double operator()(double stored) const;
  /// The piece that maps all of these values, if that is a line.
  const Piece* line_over(const Range& stored) const;
  /// What the slice says of its values that the map does not follow; empty if nothing.
  const std::string& warning() const { return warning_; }

  bool operator==(const DicomValueMap&) const = default;

 private:
  std::vector<Piece> pieces_;
  std::string warning_;
};

}  // namespace diffdvr
