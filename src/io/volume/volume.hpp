// A volume as its file has it.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/array.hpp"
#include "core/geometry.hpp"
#include "core/planes.hpp"
#include "io/stream/scalar_type.hpp"

namespace diffdvr {

/// The three forms that the kernels read. Signed 8- and 16-bit values are shifted to unsigned ones, wider ones become
/// floats; `Volume::slope` and `intercept` undo that.
using Voxels = std::variant<Array<std::uint8_t>, Array<std::uint16_t>, Array<float>>;

/// What a file says of one of its labels, or of one of its channels.
struct NamedValue {
  double value = 0;  ///< the label, or the channel's number
  std::string name;
  std::optional<Vec3d> color;
};

/// Values on the nodes of a grid, at least 2 a side.
struct Volume {
  Size3 size;
  int channels = 1;  ///< 1, or 4 for red, green, blue and absorption, which are always floats, used as they are
  Voxels voxels;     ///< [z, y, x, channel]
  double slope = 1, intercept = 0;  ///< physical value = intercept + slope * stored value
  ScalarType file_type = ScalarType::f32;

  Vec3d spacing{1, 1, 1};                                              ///< positive
  Vec3d origin;                                                        ///< of the first node, in the world
  std::array<Vec3d, 3> directions{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};  ///< a unit vector for each index axis

  std::string length_unit;     ///< of spacing and origin: "m", "cm", "mm", "um", "nm" or "angstrom"; empty if unknown
  bool is_anatomical = false;  ///< the file says how a patient lies in it, and the world is LPS
  std::string modality;        ///< DICOM's name for the kind of scan, such as "CT" or "MR"; empty if unknown
  std::string name;            ///< of the array that was read; empty if the format names none
  bool is_labels = false;      ///< the file says that its values number regions, as a segmentation's do
  int nifti_space = 0;         ///< NIfTI's code for the world, such as 4 for MNI; 0 for any other format
  std::string statistic;       ///< "t", "z" or the like, if the file says that it is a map of one
  std::vector<NamedValue> labels;         ///< the file's own colour table, if it has one
  std::vector<NamedValue> file_channels;  ///< all that `VolumeFile::channel` can pick; empty if the file has only one
  bool is_vector = false;                 ///< those are the components of a vector

  std::optional<Range> padding;        ///< physical values that the file says stand for no measurement
  std::optional<Range> nominal_range;  ///< the physical values of densities 0 and 1, where the format fixes them
  std::vector<std::string> warnings;   ///< for the user, about what the reader had to assume or leave out

  bool has_colors() const { return channels != 1; }
};

/// Takes a large volume's voxels a few planes at a time, in place of `Volume::voxels`. See io/volume/slabs.hpp.
struct SlabSink {
  double max_bytes;                                                 ///< a volume of no more is read whole
  std::function<void(Volume slab, std::int64_t first_plane)> take;  ///< if empty, no voxel is read
  Planes planes;                                                    ///< that it wants
};

struct VolumeStatistics {
  Range values;  ///< the least and greatest finite physical value; 0 and 0 if there is none
  std::int64_t not_finite = 0;
};

VolumeStatistics statistics(const Volume& volume);

/// Each side averaged down to floor(n / factor). The result has the same size times spacing.
Volume downsample(const Volume& volume, int factor);

}  // namespace diffdvr
