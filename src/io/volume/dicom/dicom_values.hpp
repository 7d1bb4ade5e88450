// From the stored values of a stack of slices to physical ones on an even grid.
#pragma once

#include "io/volume/dicom/series/dicom_stack.hpp"

namespace diffdvr {

/// `volume` comes with the slices' stored values, and keeps their width if one slope serves for all. With `heights`,
/// it is interpolated there. Padding is never blended with measurements.
void set_physical_values(Volume& volume, const DicomSlices& slices, const SlicePlane& plane, bool is_series_rescaled,
                         const std::optional<std::vector<double>>& heights);

}  // namespace diffdvr
