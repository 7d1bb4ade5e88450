// DICOM segmentations (PS3.3, C.8.20), which have a frame for each segment and slice, but leave out the empty ones.
#pragma once

#include "io/volume/dicom/series/dicom_series.hpp"
#include "io/volume/dicom/series/dicom_stack.hpp"
#include "io/volume/volume_file.hpp"

namespace diffdvr {

/// Binary segments become their numbers, and a fractional one its share from 0 to 1. Only the choices of `series` are
/// used; its slices are in `stack`.
Volume read_segmentation(const VolumeFile& file, const DicomSeries& series, const DicomStack& stack,
                         SliceReader& reader);

}  // namespace diffdvr
