// The voxels of a scene, and where they lie.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/volume/volume.hpp"

namespace diffdvr {

struct Network;
struct VolumePart;

/// A volume as a scene sees it: finite densities, somewhere in the world.
struct PlacedVolume {
  Size3 size;
  int channels = 1;
  Voxels voxels;
  /// density = offset + scale * stored value. Float voxels already hold densities, or colours: scale 1, offset 0.
  double scale = 1, offset = 0;
  Range range;  ///< the physical values of densities 0 and 1
  Affine index_to_world;
  Affine index_to_file;  ///< to the file's own coordinates, whatever the placement
  std::vector<std::string> warnings;
  std::string length_unit;     ///< of the file, as in `Volume`
  bool is_anatomical = false;  ///< the file says how a patient lies in it
  bool is_hounsfield = false;  ///< its physical values are those of a CT scan
  /// The voxels that hold no measurement, and so have density 0. Empty if there are none.
  std::vector<bool> is_missing;
  /// Set in place of voxels. Its outputs are the stored values, and `coarse` is a small grid of them in the same box.
  std::shared_ptr<const Network> network;
  std::shared_ptr<const PlacedVolume> coarse;
  /// Set for a volume that is too large to hold. `voxels` then only tell their type, and `coarse` is a sample.
  std::shared_ptr<const VolumePart> part;
  bool is_stand_in = false;        ///< the scene has meshes alone, and this is only a box about them
  std::string name;                ///< of the array or the channel; empty if the file gives none
  std::vector<NamedValue> labels;  ///< the file's own colour table

  /// For a look at the values: itself, or its coarse grid.
  const PlacedVolume& grid() const { return coarse ? *coarse : *this; }
  const char* parameter_name() const { return network ? "weights" : "volume"; }
  bool has_colors() const { return channels != 1; }
  /// [z, y, x], and 4 for colours.
  std::vector<std::int64_t> shape() const;
  /// Of the voxels, or of the weights.
  std::span<const std::byte> bytes() const;
  /// That the voxels of one plane take, whether or not they are held.
  std::int64_t plane_bytes() const;
  std::uint32_t voxel_checksum() const;
  /// The same grid with other densities, or with colours if there are four numbers for each node.
  PlacedVolume with_voxels(Array<float> floats) const;
  /// Another grid in the same box. Its array of floats is empty.
  PlacedVolume regridded(const Size3& nodes, int channel_count) const;

  /// From the first node to the last along each index axis, in the world.
  Vec3d edges() const;
  /// No line inside the box is longer.
  double diameter() const { return index_to_world.longest_diagonal(last_node(size)); }
  /// Of the box, in the world.
  std::array<Vec3d, 8> corners() const;
  /// The length in the world of the file's unit of length.
  double file_unit() const;
  /// From the file's own coordinates.
  Affine file_to_world() const;
};

}  // namespace diffdvr
