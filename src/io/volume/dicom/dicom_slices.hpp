// The 2D pictures of a folder or a file, and their pixels.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "io/volume/dicom/dicom_file.hpp"

namespace diffdvr {

struct DicomSlice {
  /// Where a slice lies in a mosaic's frame, in pixels.
  struct Tile {
    std::size_t first = 0, frame_columns = 0, frame_rows = 0;
  };

  std::filesystem::path file;
  std::size_t frame = 0, frames = 1;  ///< in that file
  DicomAttributes attributes;
  std::optional<Tile> tile;
  Vec3d position;  ///< of the first pixel; set by `stack_slices`

  /// For a message.
  std::string name() const;
};

using DicomSlices = std::vector<DicomSlice>;

/// Every frame of every file; one at the least.
DicomSlices find_slices(const std::filesystem::path& path);

class SliceReader {
 public:
  using Use = std::function<void(std::size_t, std::span<const std::byte>)>;

  /// `keeps_files` holds on to a file that has frames left, for the time steps to come.
  SliceReader(std::filesystem::path folder_or_file, bool keeps_files)
      : named_(std::move(folder_or_file)), keeps_files_(keeps_files) {}

  /// Calls `use(index, stored values)` for each slice, in parallel.
  void read(const DicomSlices& slices, const Use& use);
  /// Their stored values, one on top of the other.
  Volume read_volume(const DicomSlices& slices);

 private:
  std::filesystem::path named_;
  bool keeps_files_;
  std::map<std::filesystem::path, std::optional<DicomFile>> kept_;
};

}  // namespace diffdvr
