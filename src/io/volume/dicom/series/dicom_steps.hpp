// A series with several slices at each position, as a row of volumes.
#pragma once

#include "io/volume/dicom/series/dicom_traits.hpp"
#include "io/volume/volume_file.hpp"

namespace diffdvr {

class DicomSteps {
 public:
  /// Throws unless every position has the same number of slices. `parts` and `how_to_pick` are the series'.
  DicomSteps(std::vector<DicomSlices> positions, std::size_t parts, std::string how_to_pick);

  /// The slices of the step that `file` asks for, by rising height.
  DicomSlices chosen(const VolumeFile& file, std::vector<std::string>& warnings) const;

 private:
  std::vector<DicomSlices> steps_;
  std::vector<Difference> traits_;  ///< that tell the steps apart
  bool is_order_known_ = true;
  std::size_t parts_;
  std::string how_to_pick_;
};

}  // namespace diffdvr
