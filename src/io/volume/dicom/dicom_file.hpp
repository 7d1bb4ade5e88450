// One DICOM file, through the ITK module. Errors do not name the file.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "io/volume/dicom/dicom_attributes.hpp"
#include "io/volume/reading/voxels.hpp"

struct DiffdvrDicom;

namespace diffdvr {

/// By the ending .dcm, or by the first bytes. It needs no module.
bool is_dicom_file(const std::filesystem::path& path);

/// Those in the folder or, if there are none, in the folders up to `depth` below it; sorted by name.
std::vector<std::filesystem::path> dicom_files(const std::filesystem::path& folder, int depth = 4);

/// Parsed, and held in memory with its pixels as they are stored.
class DicomFile {
 public:
  explicit DicomFile(const std::filesystem::path& path);

  /// None if the file is no image.
  std::vector<DicomAttributes> frames() const;
  /// Fills `bytes` with a frame's stored values. Several threads may call it at once.
  void read_frame(std::size_t frame, std::span<std::byte> bytes) const;

 private:
  Module module_;
  std::shared_ptr<DiffdvrDicom> file_;
};

/// Of `count` frames like this one. Throws unless they are grey, and of a size of number that is read.
VoxelLayout dicom_layout(const DicomAttributes& frame, std::int64_t count);

}  // namespace diffdvr
