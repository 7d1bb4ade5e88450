// From DICOM frames in any order to the slices of one volume.
#pragma once

#include <optional>

#include "io/modules/records.hpp"
#include "io/volume/volume_file.hpp"

namespace diffdvr {

struct DicomSlice {
  std::filesystem::path file;
  std::size_t frame = 0, frames = 1;  ///< in that file
  Record attributes;
  Vec3d position;  ///< of the first pixel; set by `stack_slices`
};

/// The slices of the series that `file.array` names, or of the only one. Otherwise it throws, and lists them.
std::vector<DicomSlice> chosen_series(const VolumeFile& file, std::vector<DicomSlice> slices);

struct DicomStack {
  std::vector<DicomSlice> slices;  ///< by rising position along `normal`
  Vec3d across, down, normal;      ///< steps from column to column and row to row, and the unit vector square to both
  bool is_placed = false;          ///< the files say where the slices lie in the patient
  std::vector<std::string> warnings;

  double height(std::size_t index) const { return dot(slices[index].position, normal); }
};

/// Orders a series, and keeps the time step that `file` asks for. Throws unless its slices lie along one line.
DicomStack stack_slices(const VolumeFile& file, std::vector<DicomSlice> slices);

}  // namespace diffdvr
