// Siemens' mosaics, in which one picture holds a volume's slices as tiles.
#pragma once

#include "io/volume/dicom/dicom_slices.hpp"

namespace diffdvr {

/// With a slice for each tile in place of each mosaic.
DicomSlices split_mosaics(DicomSlices slices);

}  // namespace diffdvr
