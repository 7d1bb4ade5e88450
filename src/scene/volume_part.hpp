// A volume of which a process holds only its rank's planes, or none, and the ways to its voxels. Each also serves a
// volume that is whole.
#pragma once

#include "device/mpi/split.hpp"
#include "io/volume/writing/volume_writer.hpp"
#include "scene/placed_volume.hpp"

namespace diffdvr {

/// A slab is a few planes, with the volume's meaning but not its place.
using SlabTaker = std::function<void(const PlacedVolume& slab, std::int64_t first_plane)>;
/// Hands on, in rising order, slabs that hold the planes, and maybe others.
using SlabReader = std::function<void(const Planes& planes, const SlabTaker& take)>;

struct VolumePart {
  Split split;
  SlabReader read;                           ///< of the split's held planes
  std::shared_ptr<const PlacedVolume> held;  ///< null if they are read again for each use
  double room;                               ///< the bytes of them that the host can hold at once
  std::uint32_t checksum = 0;                ///< of all voxels
  std::int64_t missing = 0;                  ///< how many of all voxels are
  std::vector<float> sample;                 ///< the stored values at `histogram_nodes`; NaN where one is missing
};

/// `header` is the volume less its voxels. This reads the rank's planes once, and keeps them if they have room. Every
/// rank must call it, and the next.
PlacedVolume as_part(PlacedVolume header, const Split& split, const SlabReader& read, double room);
/// The same from `held`, which are the split's held planes. If it is not shared, that is the whole volume.
PlacedVolume with_held_voxels(PlacedVolume header, const Split& split, Voxels held);

Split split_of(const PlacedVolume& volume);
/// Of planes that this rank holds or can read.
void for_each_plane(const PlacedVolume& volume, const Planes& planes,
                    const std::function<void(std::int64_t plane, std::span<const std::byte> bytes)>& take);
/// Of so many planes, which are left unset.
PlacedVolume slab_like(const PlacedVolume& volume, std::int64_t planes);
std::byte* writable_plane(PlacedVolume& slab, std::int64_t plane);
/// Those that this rank does not hold are left unset.
PlacedVolume copy_of_planes(const PlacedVolume& volume, const Planes& planes);
/// The planes that this rank holds. Throws if it holds none.
const PlacedVolume& held_slab(const PlacedVolume& volume);
/// A copy of the planes that this rank wants, from the ranks that own them.
PlacedVolume fetch_planes(const PlacedVolume& volume, const std::function<Planes(int rank)>& wanted);
/// The first rank runs `use`, which may read any of a volume's floats, while the others serve it.
void gather_floats(const PlacedVolume& volume, const std::function<void(const VoxelReader&)>& use);

}  // namespace diffdvr
