#include "io/volume/raw/raw.hpp"

#include "core/error.hpp"
#include "io/volume/reading/voxels.hpp"

namespace diffdvr {

Volume read_raw(const VolumeFile& file) {
  if (!file.raw) throw InputError("a file without a header needs volume.size and volume.type");
  const RawLayout& raw = *file.raw;
  const VoxelLayout layout{.size = raw.size, .type = raw.type, .endian = raw.endian, .slabs = file.slabs};
  require_grid(layout.size);
  FileSource source(file.path);
  const double expected = static_cast<double>(raw.offset) + layout.bytes();
  if (const auto found = static_cast<double>(source.left()); found != expected) {
    throw InputError("the file has {} bytes, but {}{} make {:.16g}; {}check volume.size, volume.type and volume.offset",
                     source.left(), raw.offset > 0 ? fmt::format("an offset of {} and ", raw.offset) : "",
                     layout.description(), expected, found < expected ? "if it is not truncated, " : "");
  }
  source.skip(raw.offset);
  return read_voxels(source, layout);
}

}  // namespace diffdvr
