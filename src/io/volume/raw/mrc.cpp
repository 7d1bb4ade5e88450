// Read directly: ITK ignores the order of the axes, the cell's angles and the start, and takes no gzip.
#include "io/volume/raw/mrc.hpp"

#include <cmath>

#include "core/error.hpp"
#include "io/stream/decoder.hpp"
#include "io/stream/half_source.hpp"
#include "io/volume/reading/time_steps.hpp"
#include "io/volume/reading/voxels.hpp"
#include "io/volume/volume_geometry.hpp"

namespace diffdvr {
namespace {

/// The header's words of 4 bytes, by MRC2014's names.
enum Word : std::uint8_t {
  nx = 0,
  mode = 3,
  nxstart = 4,
  mx = 7,
  cella = 10,
  cellb = 13,
  mapc = 16,
  dmax = 20,
  ispg = 22,
  nsymbt = 23,
  imod_stamp = 38,
  imod_flags = 39,
  origin = 49,
};

class Header {
 public:
  static constexpr int bytes = 1024;

  explicit Header(ByteSource& source) {
    source.read(std::as_writable_bytes(std::span(words_)));
    // The machine stamp is often unset. Axis numbers and modes are small, and so tell the byte order.
    constexpr std::uint32_t small = 0xffff;
    const bool is_swapped =
        (words_[mapc] | words_[mode]) != 0 ? (words_[mapc] | words_[mode]) > small : words_[nx] > small;
    if (!is_swapped) return;
    for (std::uint32_t& word : words_) word = swap_bytes(word);
    endian_ = endian_ == std::endian::little ? std::endian::big : std::endian::little;
  }

  std::int64_t integer(int word) const { return std::bit_cast<std::int32_t>(words_.at(word)); }
  double real(int word) const { return std::bit_cast<float>(words_.at(word)); }
  Vec3d reals(int word) const { return {real(word), real(word + 1), real(word + 2)}; }
  std::endian endian() const { return endian_; }

 private:
  std::array<std::uint32_t, bytes / 4> words_{};
  std::endian endian_ = std::endian::native;
};

constexpr int half_mode = 12;

/// The standard says that they are, but IMOD has a flag for it, and older programs wrote 0 to 255.
bool has_signed_bytes(const Header& header) {
  constexpr std::int64_t imod = 1146047817;
  return header.integer(imod_stamp) == imod ? (header.integer(imod_flags) & 1) != 0 : !(header.real(dmax) > 127);
}

ScalarType scalar_type(const Header& header) {
  switch (const std::int64_t number = header.integer(mode)) {
    case 0: return has_signed_bytes(header) ? ScalarType::i8 : ScalarType::u8;
    case 1: return ScalarType::i16;
    case 2:
    case half_mode: return ScalarType::f32;
    case 6: return ScalarType::u16;
    case 3:
    case 4: throw InputError("it holds complex numbers (mode {}); a volume holds real ones", number);
    case 16: throw InputError("it holds RGB colours (mode 16); a volume has one value a voxel");
    default: throw InputError("it is not an MRC file, or has an unknown mode: {}, not 0, 1, 2, 6 or 12", number);
  }
}

/// Unit vectors along a cell's edges, with a along x, and b in the plane of x and y.
std::array<Vec3d, 3> cell_directions(const Vec3d& degrees) {
  const auto cosine = [](double angle) { return angle == 90 || angle == 0 ? 0 : std::cos(angle * radians_per_degree); };
  const double alpha = cosine(degrees.x), beta = cosine(degrees.y), gamma = cosine(degrees.z);
  const double b_y = std::sqrt(1 - gamma * gamma), c_y = (alpha - beta * gamma) / b_y;
  const double c_z = std::sqrt(1 - beta * beta - c_y * c_y);
  if (!(c_z > 0))
    throw InputError("its cell's angles, {:g}, {:g} and {:g}, make no cell", degrees.x, degrees.y, degrees.z);
  return {{{1, 0, 0}, {gamma, b_y, 0}, {beta, c_y, c_z}}};
}

/// The cell's edge that columns, rows and sections each run along.
std::array<int, 3> axis_order(const Header& header) {
  constexpr std::array<std::int64_t, 3> usual{1, 2, 3}, unset{};
  std::array order{header.integer(mapc), header.integer(mapc + 1), header.integer(mapc + 2)};
  if (order == unset) order = usual;
  if (!std::ranges::is_permutation(order, usual)) {
    throw InputError("it is not an MRC file, or is damaged: its axes are {}, {} and {}, not an order of 1, 2 and 3",
                     order[0], order[1], order[2]);
  }
  return {static_cast<int>(order[0] - 1), static_cast<int>(order[1] - 1), static_cast<int>(order[2] - 1)};
}

void set_geometry(Volume& volume, const Header& header) {
  const std::array directions = cell_directions(header.reals(cellb));
  const std::array order = axis_order(header);
  const bool has_cell = header.reals(cella) != Vec3d{};
  std::array<Vec3d, 3> steps;
  Vec3d start;
  for (int axis = 0; axis < 3; ++axis) {
    const int edge = order[axis];
    const std::int64_t cells = header.integer(mx + edge) > 0 ? header.integer(mx + edge) : volume.size[axis];
    steps[axis] = directions[edge] * (has_cell ? header.real(cella + edge) / static_cast<double>(cells) : 1);
    start = start + steps[axis] * static_cast<double>(header.integer(nxstart + axis));
  }
  const Vec3d given = header.reals(origin);
  set_index_map(volume, {steps, std::isnormal(norm(given)) ? given : start});
  if (has_cell) volume.length_unit = "angstrom";
}

}  // namespace

Volume read_mrc(const VolumeFile& file) {
  const Header header(*Decoder::open_gzip(file.path));
  VoxelLayout layout{
      {header.integer(nx), header.integer(nx + 1), header.integer(nx + 2)}, 1, scalar_type(header), header.endian()};
  layout.slabs = file.slabs;
  axis_order(header);
  // Space groups from 401 mark a stack of volumes, each of mz sections.
  const std::int64_t sections = header.integer(mx + 2);
  const bool is_stack = header.integer(ispg) > 400 && sections > 0 && layout.size.z % sections == 0;
  const std::int64_t frames = is_stack ? layout.size.z / sections : 1;
  if (is_stack) layout.size.z = sections;
  require_grid(layout.size);
  const std::int64_t frame = chosen_frame(file, frames), extended = header.integer(nsymbt);
  if (extended < 0) throw InputError("damaged: its extended header has {} bytes", extended);

  const bool is_half = header.integer(mode) == half_mode;
  const double bytes = layout.bytes() / (is_half ? 2 : 1);
  if (is_half) layout.endian = std::endian::native;
  const auto open = [&] {
    auto source = Decoder::open_gzip(file.path);
    source->skip(Header::bytes + extended);
    source->require(bytes * static_cast<double>(frames), layout.description());
    return source;
  };
  const StreamPart part{static_cast<double>(frame) * bytes, bytes, layout.description()};
  Volume volume = read_stream_part(file, part, open, [&](ByteSource& source) {
    HalfSource halves(source, header.endian());
    return read_voxels(is_half ? halves : source, layout);
  });
  set_geometry(volume, header);
  return volume;
}

}  // namespace diffdvr
