// What tells apart the slices at one position: image type, echo, time, gate, b-value and the like.
#pragma once

#include "io/volume/dicom/dicom_slices.hpp"

namespace diffdvr {

/// How far a trait goes to make two slices belong to different volumes. Each role includes those above it.
enum class Role {
  part,     ///< a series may be split by it, as by image type or echo
  step,     ///< it is the same in all slices of a volume, as a gate is
  setting,  ///< it mostly is, but some scans vary it, as they do the flip angle
  order,    ///< it rises from step to step, but also differs from slice to slice, as the time of day does
};

struct Difference {
  std::string keyword;
  std::size_t slice = 0;  ///< the first that is unlike slice 0
};

/// The traits up to that role that are not the same in all slices.
std::vector<Difference> differences(const DicomSlices& slices, Role role);

/// Such as "EchoNumbers 2, EchoTime 15".
std::string describe_traits(const DicomSlice& slice, const std::vector<Difference>& traits);

/// The indices of the slices in each part, such as the magnitude of the second echo.
std::vector<std::vector<std::size_t>> split_into_parts(const DicomSlices& slices);

/// Sorts the slices of each position by image type, and then as they were acquired; or with `by_settings`, by b-value
/// and the like before that. Returns whether the files settle the order.
bool sort_by_traits(std::vector<DicomSlices>& positions, bool by_settings = false);

}  // namespace diffdvr
