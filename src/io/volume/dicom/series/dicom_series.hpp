// From all slices of a folder to those of the series, or the part of one, that the user asks for.
#pragma once

#include "io/volume/dicom/dicom_slices.hpp"

namespace diffdvr {

struct DicomSeries {
  DicomSlices slices;             ///< of all segments, if it is a segmentation
  std::optional<double> segment;  ///< the number of the one that was asked for
  std::size_t parts = 1;          ///< among `slices`, such as echoes, or magnitude and phase
  std::string how_to_pick;        ///< the end of a message that lists the parts; empty if there is one
};

bool is_segmentation(const DicomSlice& slice);

/// The one that `array` names, or the only series. Otherwise it throws, and lists them.
DicomSeries chosen_series(const std::string& array, DicomSlices slices);

}  // namespace diffdvr
