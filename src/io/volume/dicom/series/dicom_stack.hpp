// Where the slices of a series lie in the patient.
#pragma once

#include "io/volume/dicom/dicom_slices.hpp"

namespace diffdvr {

struct SlicePlane {
  Vec3d across, down, normal;  ///< steps from column to column and row to row, and the unit vector square to both
  bool is_oriented = false;    ///< the file says how it lies in the patient
  bool is_measured = false;    ///< the file says how large a pixel is

  double height(const DicomSlice& slice) const { return dot(slice.position, normal); }
};

SlicePlane slice_plane(const DicomAttributes& slice);

struct DicomStack {
  SlicePlane plane;
  std::vector<DicomSlices> positions;  ///< by rising height, each with all the slices that lie there
  std::vector<std::string> warnings;
};

/// Leaves out copies. Throws if they are projections or a film, or all lie at one position.
DicomStack stack_slices(DicomSlices slices);

/// Throws unless the slices, which are sorted by height, lie along one line.
void require_line(const SlicePlane& plane, const DicomSlices& slices);

/// Sets all but the voxels' values, for a volume that reaches from the first of these slices to the last.
void set_geometry(Volume& volume, const SlicePlane& plane, const DicomSlices& slices);

}  // namespace diffdvr
