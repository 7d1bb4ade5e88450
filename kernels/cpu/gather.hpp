// Loads from a different address in each lane.
//
// They are scalar loads of as many bytes as lie together. On most CPUs that beats gather instructions, which fetch one
// number each, and it takes 64-bit addresses.
#if defined(DIFFDVR_KERNELS_CPU_GATHER_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_CPU_GATHER_HPP
#undef DIFFDVR_KERNELS_CPU_GATHER_HPP
#else
#define DIFFDVR_KERNELS_CPU_GATHER_HPP
#endif

#include <array>
#include <cstdint>
#include <cstring>

#include "kernels/cpu/rows.hpp"
#include "kernels/fields/cell.hpp"

DVR_KERNELS_BEGIN

/// The `T` that lies so many bytes after `first`, aligned or not.
template <class T>
DVR_INLINE T load_at(const void* first, std::uint64_t bytes) {
  T value;
  std::memcpy(&value, static_cast<const char*>(first) + bytes, sizeof value);
  return value;
}

#if HWY_TARGET == HWY_SCALAR
template <class PartsOfLane>
DVR_INLINE Ints gather_parts(PartsOfLane parts) {
  return {hn::Set(IntTag(), std::bit_cast<std::int32_t>(parts(0)))};
}

template <class PartsOfLane>
DVR_INLINE Rgba<Floats> gather_row_parts(PartsOfLane parts) {
  return rgba<Floats>(std::bit_cast<Rgba<float>>(parts(0)));
}

template <class RowOfLane>
DVR_INLINE Floats row_vector(RowOfLane row, int vector) {
  return Floats(std::bit_cast<std::array<float, 4>>(row(0))[vector]);
}

DVR_INLINE PerLane<std::uint64_t> wide_mul_add(Ints a, std::uint32_t b, Ints c) {
  return {{std::uint64_t{b} * hn::GetLane(a.raw) + hn::GetLane(c.raw)}};
}
#else
/// The 16 bytes that `block(first)`, `block(first + 4)` and so on give, side by side.
template <class Tag, class Block>
DVR_INLINE hn::Vec<Tag> join_blocks(Tag tag, Block block, int first) {
  if constexpr (hn::MaxLanes(Tag()) == 4) {
    return hn::BitCast(tag, block(first));
  } else {
    const hn::Half<Tag> half;
    const auto lower = join_blocks(half, block, first);
    return hn::Combine(tag, join_blocks(half, block, first + hn::MaxLanes(half)), lower);
  }
}

/// 16 bytes of the arrays that `parts` gives for the lanes from `first` on. Each goes from memory straight to its
/// place.
template <class PartsOfLane>
DVR_INLINE auto block_of(PartsOfLane parts, int first) {
  using Parts = decltype(parts(0));
  auto block = hn::Zero(hn::Full128<typename Parts::value_type>());
  DVR_UNROLL
  for (std::size_t lane = 0; lane < 16 / sizeof(Parts); ++lane) {
    const Parts own = parts(first + static_cast<int>(lane));
    DVR_UNROLL
    for (std::size_t part = 0; part < own.size(); ++part)
      block = hn::InsertLane(block, lane * own.size() + part, own[part]);
  }
  return block;
}

/// `parts(lane)` gives an array that makes up the lane's four bytes.
template <class PartsOfLane>
DVR_INLINE Ints gather_parts(PartsOfLane parts) {
  return {join_blocks(IntTag(), [&](int first) DVR_INLINE_LAMBDA { return block_of(parts, first); }, 0)};
}

/// The same for its row.
template <class PartsOfLane>
DVR_INLINE Rgba<Floats> gather_row_parts(PartsOfLane parts) {
  const auto row = [&](int lane) DVR_INLINE_LAMBDA { return block_of(parts, lane); };
  const FloatTag tag;
  return turned(Rgba<Floats>{join_blocks(tag, row, 0), join_blocks(tag, row, 1), join_blocks(tag, row, 2),
                             join_blocks(tag, row, 3)});
}

/// One of the four vectors of kernels/cpu/rows.hpp, where `row(lane)` gives a lane's four floats.
template <class RowOfLane>
DVR_INLINE Floats row_vector(RowOfLane row, int vector) {
  const auto block = [&](int lane) DVR_INLINE_LAMBDA {
    const Rgba<float>& values = row(lane);
    return hn::Load(hn::Full128<float>(), &values.r);
  };
  return join_blocks(FloatTag(), block, vector);
}

/// a * b + c, none of which is negative: the even lanes, and then the odd ones.
DVR_INLINE PerLane<std::uint64_t> wide_mul_add(Ints a, std::uint32_t b, Ints c) {
  const hn::RebindToUnsigned<IntTag> narrow;
  const hn::Repartition<std::uint64_t, IntTag> wide;
  const auto of_pairs = [&](hn::Vec<decltype(wide)> x, hn::Vec<decltype(wide)> z) DVR_INLINE_LAMBDA {
    return hn::Add(hn::MulEven(hn::BitCast(narrow, x), hn::Set(narrow, b)), z);
  };
  const auto x = hn::BitCast(wide, a.raw), z = hn::BitCast(wide, c.raw);
  PerLane<std::uint64_t> lanes;
  hn::Store(of_pairs(x, hn::And(z, hn::Set(wide, 0xffffffff))), wide, lanes.at);
  hn::Store(of_pairs(hn::ShiftRight<32>(x), hn::ShiftRight<32>(z)), wide, lanes.at + lane_count / 2);
  return lanes;
}
#endif

/// Turns the four floats that `row(lane)` gives for each lane into four packets.
template <class RowOfLane>
DVR_INLINE Rgba<Floats> gather_rows(RowOfLane row) {
  return turned(Rgba<Floats>{row_vector(row, 0), row_vector(row, 1), row_vector(row, 2), row_vector(row, 3)});
}

template <class ValueOfLane>
DVR_INLINE Ints gather_ints(ValueOfLane value) {
  return gather_parts([&](int lane) DVR_INLINE_LAMBDA { return std::array<std::int32_t, 1>{value(lane)}; });
}

DVR_INLINE Ints load(const int* table, Ints index) {
  const auto indices = per_lane(index);
  return gather_ints([&](int lane) DVR_INLINE_LAMBDA { return table[read(indices, lane)]; });
}

DVR_INLINE Floats load(const float* table, Ints index) { return hn::GatherIndex(FloatTag(), table, index.raw); }

DVR_INLINE Floats load(const std::uint8_t* table, Ints index) {
  const auto indices = per_lane(index);
  return to_floats(gather_ints([&](int lane) DVR_INLINE_LAMBDA { return table[read(indices, lane)]; }));
}

DVR_INLINE Rgba<Floats> load(const Rgba<float>* table, Ints index) {
  const auto halves = per_lane(index + index);  // an address can scale by 8, but not by 16
  return gather_rows([&](int lane) DVR_INLINE_LAMBDA {
    return load_at<Rgba<float>>(table, std::uint64_t{8} * static_cast<unsigned>(read(halves, lane)));
  });
}

/// How many bytes into a grid each lane's node lies.
class NodeOffsets {
 public:
  NodeOffsets() = default;
  DVR_INLINE NodeOffsets(const Triple<int>& size, int voxel_bytes, const Vec3<Floats>& node)
      : bytes_(wide_mul_add(whole_index(node.z) * size.y + whole_index(node.y), size.x * voxel_bytes,
                            whole_index(node.x) * voxel_bytes)) {}

  DVR_INLINE std::uint64_t operator[](int lane) const { return read(bytes_, lane / 2 + lane % 2 * (lane_count / 2)); }

  /// What lies there in two grids.
  template <class T>
  DVR_INLINE std::array<T, 2> load_both(const void* near, const void* far, int lane) const {
    const std::uint64_t offset = (*this)[lane];
    return {load_at<T>(near, offset), load_at<T>(far, offset)};
  }

 private:
  PerLane<std::uint64_t> bytes_;
};

/// The corners of the cell faces that start at `nodes`.
DVR_INLINE void fetch_face(const std::uint8_t* voxels, const NodeOffsets& nodes, std::int64_t row, Floats* corners) {
  const auto pairs = [&](int lane)
                         DVR_INLINE_LAMBDA { return nodes.load_both<std::uint16_t>(voxels, voxels + row, lane); };
  const auto bytes = gather_parts(pairs).raw, low_byte = hn::Set(IntTag(), 0xff);
  corners[0] = to_floats({hn::And(bytes, low_byte)});
  corners[1] = to_floats({hn::And(hn::ShiftRight<8>(bytes), low_byte)});
  corners[2] = to_floats({hn::And(hn::ShiftRight<16>(bytes), low_byte)});
  corners[3] = to_floats({hn::And(hn::ShiftRight<24>(bytes), low_byte)});
}

DVR_INLINE void fetch_face(const std::uint16_t* voxels, const NodeOffsets& nodes, std::int64_t row, Floats* corners) {
  const auto low_half = hn::Set(IntTag(), 0xffff);
  DVR_UNROLL
  for (int y = 0; y < 2; ++y) {
    const auto pair = [&](int lane) DVR_INLINE_LAMBDA { return load_at<std::int32_t>(voxels + y * row, nodes[lane]); };
    const auto pairs = gather_ints(pair).raw;
    corners[2 * y] = to_floats({hn::And(pairs, low_half)});
    corners[2 * y + 1] = to_floats({hn::And(hn::ShiftRight<16>(pairs), low_half)});
  }
}

DVR_INLINE void fetch_face(const float* voxels, const NodeOffsets& nodes, std::int64_t row, Floats* corners) {
  const Rgba<Floats> face =
      gather_row_parts([&](int lane) DVR_INLINE_LAMBDA { return nodes.load_both<double>(voxels, voxels + row, lane); });
  corners[0] = face.r;
  corners[1] = face.g;
  corners[2] = face.b;
  corners[3] = face.a;
}

DVR_INLINE void fetch_face(const Rgba<float>* voxels, const NodeOffsets& nodes, std::int64_t row,
                           Rgba<Floats>* corners) {
  DVR_UNROLL
  for (int corner = 0; corner < 4; ++corner) {
    const Rgba<float>* shifted = voxels + corner % 2 + corner / 2 * row;
    corners[corner] =
        gather_rows([&](int lane) DVR_INLINE_LAMBDA { return load_at<Rgba<float>>(shifted, nodes[lane]); });
  }
}

template <class Voxel>
DVR_INLINE auto fetch_corners(const Voxel* voxels, const Triple<int>& size, const Vec3<Floats>& cell) {
  const std::int64_t row = size.x, slice = row * size.y;
  const NodeOffsets nodes(size, sizeof(Voxel), cell);
  Corners<decltype(promote<Floats>(*voxels))> corners;
  fetch_face(voxels, nodes, row, corners.at);
  fetch_face(voxels + slice, nodes, row, corners.at + 4);
  return corners;
}

DVR_KERNELS_END
#endif
