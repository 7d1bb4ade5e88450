#include "io/volume/nifti/nifti.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "core/error.hpp"
#include "io/stream/decoder.hpp"
#include "io/stream/file.hpp"
#include "io/volume/nifti/nifti_header.hpp"
#include "io/volume/reading/reading.hpp"
#include "io/volume/reading/time_steps.hpp"
#include "io/volume/slices/pages.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

ScalarType scalar_type(int datatype) {
  switch (datatype) {
    case 2: return ScalarType::u8;
    case 4: return ScalarType::i16;
    case 8: return ScalarType::i32;
    case 16: return ScalarType::f32;
    case 64: return ScalarType::f64;
    case 256: return ScalarType::i8;
    case 512: return ScalarType::u16;
    case 768: return ScalarType::u32;
    case 1024: return ScalarType::i64;
    case 1280: return ScalarType::u64;
    case 32:
    case 1792:
    case 2048: throw InputError("its voxels are complex numbers; save their magnitude as a real volume");
    case 128:
    case 2304: throw InputError("its voxels are RGB colours; save one channel, or their brightness, as a volume");
    default:
      throw InputError("its datatype is {}; a volume has integers of 8 to 64 bits, or floats of 32 or 64", datatype);
  }
}

bool holds_colors(const NiftiHeader& header) {
  return header.intent_code == nifti_rgba_intent && header.dim[0] == 5 && header.dim[4] == 1 && header.dim[5] == 4 &&
         scalar_type(header.datatype) >= ScalarType::f32;
}

/// The three axes of space, and time. A step that the user asks for may also be one of the values of a voxel.
std::array<std::int64_t, 4> grid_size(const NiftiHeader& header, const VolumeFile& file) {
  if (header.intent_code >= 3000 && header.intent_code < 3100) {
    throw InputError("it is a CIFTI matrix, not a volume; wb_command -cifti-separate extracts one");
  }
  const std::int64_t rank = header.dim[0];
  if (rank < 1 || rank > 7) throw InputError("inconsistent header: dim[0] is {}, not 1 to 7", rank);
  std::span<const std::int64_t> sides = std::span(header.dim).subspan(1, rank);
  // Analyze's writers leave 0 in the axes that they do not use.
  while (sides.size() > 3 && (sides.back() == 0 || sides.back() == 1)) sides = sides.first(sides.size() - 1);
  if (sides.size() == 3 || holds_colors(header)) return {sides[0], sides[1], sides[2], 1};
  if (sides.size() == 4 && sides[3] > 0) return {sides[0], sides[1], sides[2], sides[3]};
  if (sides.size() == 5 && sides[3] == 1 && sides[4] > 0) {
    if (!file.frame)
      refuse_components(sides[4], "its fifth axis", fmt::format("the intent code {}", nifti_rgba_intent));
    return {sides[0], sides[1], sides[2], sides[4]};
  }
  throw InputError("it is {}D ({}); a volume has 3 axes{}", sides.size(), fmt::join(sides, " x "),
                   sides.size() > 3 ? ", so save one component of it" : "");
}

VoxelLayout voxel_layout(const NiftiHeader& header, const VolumeFile& file) {
  const ScalarType type = scalar_type(header.datatype);
  const double bits = 8 * VoxelLayout{.size = {1, 1, 1}, .type = type}.bytes();
  if (header.bitpix != 0 && header.bitpix != bits) {
    throw InputError("inconsistent header: datatype {} has {} bits, but bitpix is {}", header.datatype, bits,
                     header.bitpix);
  }
  const auto [x, y, z, time] = grid_size(header, file);
  const Size3 size{x, y, z};
  require_grid(size);
  return {.size = size,
          .channels = holds_colors(header) ? 4 : 1,
          .type = type,
          .endian = header.endian,
          .slabs = file.slabs};
}

/// From the end of the header in a single file, else from the start of the `.img`.
double bytes_before_voxels(const NiftiHeader& header, bool single_file) {
  constexpr int extension_flag_bytes = 4;
  const double start = single_file ? header.length : 0;
  if (single_file && header.vox_offset == 0) return extension_flag_bytes;
  if (header.vox_offset >= start && header.vox_offset == std::floor(header.vox_offset))
    return header.vox_offset - start;
  throw InputError("inconsistent header: vox_offset is {}, not a whole number of at least {}", header.vox_offset,
                   start);
}

Volume read_block(ByteSource& source, const VoxelLayout& layout) {
  if (layout.channels == 1) return read_voxels(source, layout);
  return join_channels(
      [&](int /*channel*/) { return read_voxels(source, {layout.size, 1, layout.type, layout.endian}); });
}

bool is_gzip_name(const fs::path& path) { return ending_of(path) == ".gz"; }

fs::path without_gzip(fs::path path) { return is_gzip_name(path) ? path.replace_extension() : path; }

/// `path` itself if it ends in `ending`, else the other half of its pair, which may differ in being gzipped.
fs::path half_of_pair(const fs::path& path, const std::string& ending, const std::string& upper_ending) {
  if (ending_of(without_gzip(path)) == ending) return path;
  const auto sibling = [&](const std::string& end) { return without_gzip(path).replace_extension(end); };
  const std::string alike = is_gzip_name(path) ? ending + ".gz" : ending;
  for (const std::string& end : {alike, ending, ending + ".gz", upper_ending, upper_ending + ".GZ"}) {
    if (std::error_code ignored; fs::exists(sibling(end), ignored)) {
      require_file(sibling(end));
      return sibling(end);
    }
  }
  throw InputError("the other half of the pair is not found: {}", sibling(ending).string());
}

/// Runs `action`, and names `half` in its errors unless it is the file that the user named.
template <class Action>
auto within_half(const fs::path& half, const fs::path& named, Action action) {
  return half == named ? action() : within(half.string(), action);
}

/// At the end of a single file's header, or at the start of an `.img`.
std::unique_ptr<Decoder> open_voxels(const fs::path& path, const NiftiHeader& header, bool single_file) {
  // An .img's voxels may happen to start as gzip does, so there the name decides.
  auto source = single_file || is_gzip_name(path) ? Decoder::open_gzip(path) : Decoder::open(path, 0, Coding::raw);
  if (single_file) source->skip(header.length);
  return source;
}

void apply_intent(Volume& volume, const NiftiHeader& header) {
  constexpr int vector_intent = 1007, named_labels_intent = 1003;
  const int code = header.intent_code;
  volume.name = header.intent_name;
  volume.is_labels = code == nifti_labels_intent || code == named_labels_intent;
  if (code == 0 || code == vector_intent || volume.is_labels || volume.has_colors()) return;
  volume.warnings.push_back(
      fmt::format("its intent code {} is passed over: the values are taken, and converted, as plain numbers", code));
}

/// A slope of 0 or NaN means that the values are not scaled.
void apply_scale(Volume& volume, const NiftiHeader& header) {
  if (header.scl_slope == 0 || !std::isfinite(header.scl_slope)) return;
  rescale(volume, header.scl_slope, std::isfinite(header.scl_inter) ? header.scl_inter : 0);
}

}  // namespace

Volume read_nifti(const VolumeFile& file) {
  const std::string ending = ending_of(without_gzip(file.path));
  const fs::path header_path = ending == ".img" ? half_of_pair(file.path, ".hdr", ".HDR") : file.path;
  const NiftiHeader header =
      within_half(header_path, file.path, [&] { return read_nifti_header(*Decoder::open_gzip(header_path)); });
  // The name says where the voxels are, because Analyze has no magic to say it.
  const bool single_file = ending == ".nii";
  const VoxelLayout layout = voxel_layout(header, file);
  const double offset = bytes_before_voxels(header, single_file) +
                        static_cast<double>(chosen_frame(file, grid_size(header, file)[3])) * layout.bytes();
  const fs::path voxels = single_file ? file.path : half_of_pair(file.path, ".img", ".IMG");
  Volume volume = within_half(voxels, file.path, [&] {
    return read_stream_part(
        file, {offset, layout.bytes(), layout.description()}, [&] { return open_voxels(voxels, header, single_file); },
        [&](ByteSource& source) { return read_block(source, layout); });
  });
  apply_intent(volume, header);
  apply_scale(volume, header);
  set_nifti_geometry(volume, header);
  return volume;
}

}  // namespace diffdvr
