#include "io/volume/cvol/cvol.hpp"

#include <fmt/ranges.h>
#include <lz4.h>

#include <cstring>
#include <vector>

#include "core/error.hpp"
#include "io/volume/reading/voxels.hpp"
#include "io/volume/volume_geometry.hpp"

namespace diffdvr {
namespace {

/// Raw LZ4 blocks, each after its length. It reads no further in the file than it must, so headers may lie between.
class Lz4Source final : public ByteSource {
 public:
  explicit Lz4Source(FileSource& file) : file_(file) {}

  void read(std::span<std::byte> bytes) override {
    while (!bytes.empty()) {
      if (begin_ == end_) expand_block();
      const std::size_t count = std::min(bytes.size(), end_ - begin_);
      std::memcpy(bytes.data(), &window_[begin_], count);
      begin_ += count;
      bytes = bytes.subspan(count);
    }
  }

  void require(double bytes, std::string_view what) const override {
    require_expansion(bytes, what, file_.left(), greatest_expansion);
  }

  /// A feature's voxels end with a block.
  void require_end_of_block() const {
    if (begin_ != end_) throw InputError("damaged: the LZ4 data holds more voxels than the header says");
  }

 private:
  static constexpr std::size_t block_bytes = 65536;
  static constexpr double greatest_expansion = 255;

  void expand_block() {
    const auto length = file_.read_number<std::int32_t>();
    if (length <= 0 || length > LZ4_compressBound(block_bytes)) {
      throw InputError("damaged: an LZ4 block claims a length of {} bytes", length);
    }
    packed_.resize(length);
    file_.read(std::as_writable_bytes(std::span(packed_)));
    if (end_ + block_bytes > window_.size()) {
      std::memmove(window_.data(), &window_[end_ - block_bytes], block_bytes);
      begin_ = end_ = block_bytes;
    }
    const int count = LZ4_decompress_safe_usingDict(packed_.data(), &window_[end_], length, block_bytes, window_.data(),
                                                    static_cast<int>(end_));
    if (count <= 0) throw InputError("damaged: an LZ4 block does not decompress");
    end_ += count;
  }

  FileSource& file_;
  Array<char> packed_;
  Array<char> window_ = Array<char>(8 * block_bytes);  ///< a block may refer to the 64 KiB before it
  std::size_t begin_ = 0, end_ = 0;                    ///< what is expanded and not yet read
};

ScalarType read_type(FileSource& file) {
  switch (const auto code = file.read_number<std::int32_t>()) {
    case 0: return ScalarType::u8;
    case 1: return ScalarType::u16;
    case 2: return ScalarType::f32;
    default: throw InputError("unknown voxel type {}; a .cvol has 0 (u8), 1 (u16) or 2 (f32)", code);
  }
}

/// The voxels that follow a header, plain or compressed.
class Features {
 public:
  Features(FileSource& file, bool compressed)
      : lz4_(file), source_(compressed ? static_cast<ByteSource&>(lz4_) : file) {}

  Volume read(const VoxelLayout& layout) {
    if (layout.channels != 1 && layout.channels != 4) {
      throw InputError("it has {} channels; a volume has 1, or 4 for red, green, blue and absorption", layout.channels);
    }
    require_grid(layout.size);
    Volume volume{.size = layout.size, .channels = layout.channels, .file_type = layout.type};
    if (layout.channels == 1) {
      volume = read_voxels(source_, layout);
      volume.nominal_range = Range{0, full_scale(layout.type)};
    } else {
      volume.voxels = read_floats(source_, layout, full_scale(layout.type));
      volume.nominal_range = Range{0, 1};
    }
    lz4_.require_end_of_block();
    return volume;
  }

  void skip(const VoxelLayout& layout) {
    if (std::min({layout.size.x, layout.size.y, layout.size.z}) < 0 || layout.channels < 0) {
      throw InputError("damaged: a feature claims {}", layout.description());
    }
    source_.require(layout.bytes(), layout.description());
    source_.skip(static_cast<std::uint64_t>(layout.bytes()));
    lz4_.require_end_of_block();
  }

 private:
  Lz4Source lz4_;
  ByteSource& source_;
};

Volume read_first_layout(FileSource& file, const std::string& wanted) {
  if (!wanted.empty()) {
    throw InputError("it has one feature, without a name, so none is \"{}\"; leave volume.array or --array out",
                     wanted);
  }
  const Size3 size = file.read_vec3<std::int64_t>();
  const Vec3d spacing = file.read_vec3<double>();
  const ScalarType type = read_type(file);
  const bool compressed = file.read_number<std::uint8_t>() != 0;
  file.skip(7);
  Volume volume = Features(file, compressed).read({.size = size, .type = type});
  set_spacing(volume, spacing);
  return volume;
}

std::string read_name(FileSource& file) {
  constexpr std::uint32_t longest = 4096;
  const auto length = file.read_number<std::uint32_t>();
  if (length > longest) throw InputError("damaged: a feature's name claims a length of {} bytes", length);
  return file.read_text(length);
}

Volume read_second_layout(FileSource& file, const std::string& wanted) {
  if (const auto version = file.read_number<std::int32_t>(); version != 1) {
    throw InputError("it is version {} of the CVOL layout; only version 1 is known", version);
  }
  const Vec3d world = vec3<double>(file.read_vec3<float>());
  const auto count = file.read_number<std::int32_t>();
  if (count < 1) throw InputError("it holds {} features; a volume needs one", count);
  Features features(file, (file.read_number<std::uint32_t>() & 1U) != 0);
  file.skip(4);

  std::vector<std::string> names;
  for (int i = 0; i < count; ++i) {
    const std::string name = read_name(file);
    const VoxelLayout layout{
        .size = file.read_vec3<std::int64_t>(), .channels = file.read_number<std::int32_t>(), .type = read_type(file)};
    names.push_back(fmt::format("{:?}", name));
    if (wanted.empty() ? count == 1 : name == wanted) {
      Volume volume = within("feature " + names.back(), [&] { return features.read(layout); });
      if (!volume.has_colors()) volume.name = name;
      const Vec3d sides = vec3<double>(volume.size);
      set_spacing(volume, {world.x / sides.x, world.y / sides.y, world.z / sides.z});
      return volume;
    }
    features.skip(layout);
  }
  const std::string fault =
      wanted.empty() ? "it holds several features" : fmt::format("it has no feature {:?}", wanted);
  throw InputError("{}; set volume.array, or --array, to one of {}", fault, fmt::join(names, ", "));
}

}  // namespace

Volume read_cvol(const VolumeFile& file) {
  FileSource source(file.path);
  const std::string magic = source.read_text(4);
  if (magic == "cvol") return read_first_layout(source, file.array);
  if (magic == "CVOL") return read_second_layout(source, file.array);
  throw InputError(R"(not a .cvol volume: it starts with {:?}, not "cvol" or "CVOL")", magic);
}

}  // namespace diffdvr
