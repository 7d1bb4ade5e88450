// From slices at any heights to the even heights of a grid.
#pragma once

#include "io/volume/dicom/series/dicom_stack.hpp"

namespace diffdvr {

/// Leaves out, with a warning, the few slices that lie further from the rest than those reach.
void drop_strays(DicomSlices& slices, const SlicePlane& plane, std::vector<std::string>& warnings);

/// Nothing if the slices are evenly spaced. Otherwise even heights over the same span, about as fine as the finest gap,
/// with a warning. Throws if nearly all of those would be made up.
std::optional<std::vector<double>> even_heights(const DicomSlices& slices, const SlicePlane& plane,
                                                std::vector<std::string>& warnings);

}  // namespace diffdvr
