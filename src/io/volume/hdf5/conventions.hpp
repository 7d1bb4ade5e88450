// What a data set's attributes and coordinates mean, by the conventions of netCDF and CF, and of Fiji and ilastik.
// A `set` is a record of io/modules/hdf5_module.h.
#pragma once

#include <array>

#include "io/modules/records.hpp"
#include "io/volume/reading/voxels.hpp"

namespace diffdvr::cf {

/// The set's own type, or its unsigned twin if `_Unsigned` says so.
ScalarType stored_type(const Record& set);

/// By `_FillValue`, `missing_value` and the valid range.
MissingVoxels missing_values(const Record& set);

/// Applies `scale_factor` and `add_offset`, and sets the name and whether the values are labels.
void apply_attributes(Volume& volume, const Record& set);

/// `axes` are those of the set that are the volume's x, y and z.
void set_geometry(Volume& volume, const Record& set, const std::array<std::size_t, 3>& axes);

}  // namespace diffdvr::cf
