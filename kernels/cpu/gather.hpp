// Loads from a different address in each lane.
//
// They are scalar loads of as many bytes as lie together. That beats gather instructions, which fetch one number
// each, and it takes 64-bit addresses.
#if defined(DIFFDVR_KERNELS_CPU_GATHER_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_CPU_GATHER_HPP
#undef DIFFDVR_KERNELS_CPU_GATHER_HPP
#else
#define DIFFDVR_KERNELS_CPU_GATHER_HPP
#endif

#include <cstdint>
#include <cstring>

#include "kernels/cpu/packet.hpp"
#include "kernels/fields/cell.hpp"

DVR_KERNELS_BEGIN

#if HWY_TARGET == HWY_SCALAR
template <class RowOfLane>
DVR_INLINE Rgba<Floats> gather_rows(RowOfLane row) {
  return rgba<Floats>(row(0));
}
#else
/// The rows of lanes `first`, `first` + 4 and so on, side by side.
template <class Tag, class RowOfLane>
DVR_INLINE hn::Vec<Tag> join_rows(Tag tag, RowOfLane row, int first) {
  if constexpr (hn::MaxLanes(Tag()) == 4) {
    const Rgba<float>& values = row(first);
    return hn::Load(tag, &values.r);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, join_rows(half, row, first + hn::MaxLanes(half)), join_rows(half, row, first));
  }
}

/// Transposes the four floats that `row(lane)` gives for each lane into four packets.
template <class RowOfLane>
DVR_INLINE Rgba<Floats> gather_rows(RowOfLane row) {
  const FloatTag tag;
  const auto row0 = join_rows(tag, row, 0), row1 = join_rows(tag, row, 1);
  const auto row2 = join_rows(tag, row, 2), row3 = join_rows(tag, row, 3);
  const auto rg02 = hn::InterleaveLower(tag, row0, row2), ba02 = hn::InterleaveUpper(tag, row0, row2);
  const auto rg13 = hn::InterleaveLower(tag, row1, row3), ba13 = hn::InterleaveUpper(tag, row1, row3);
  return {hn::InterleaveLower(tag, rg02, rg13), hn::InterleaveUpper(tag, rg02, rg13),
          hn::InterleaveLower(tag, ba02, ba13), hn::InterleaveUpper(tag, ba02, ba13)};
}
#endif

template <class ValueOfLane>
DVR_INLINE Ints gather_ints(ValueOfLane value) {
  PerLane<std::int32_t> lanes;
  DVR_UNROLL
  for (int lane = 0; lane < lane_count; ++lane) lanes.at[lane] = value(lane);
  return {hn::Load(IntTag(), lanes.at)};
}

DVR_INLINE Ints load(const int* table, Ints index) {
  const auto indices = per_lane(index);
  return gather_ints([&](int lane) DVR_INLINE_LAMBDA { return table[indices.at[lane]]; });
}

DVR_INLINE Floats load(const float* table, Ints index) { return hn::GatherIndex(FloatTag(), table, index.raw); }

DVR_INLINE Floats load(const std::uint8_t* table, Ints index) {
  const auto indices = per_lane(index);
  return to_floats(gather_ints([&](int lane) DVR_INLINE_LAMBDA { return table[indices.at[lane]]; }));
}

DVR_INLINE Rgba<Floats> load(const Rgba<float>* table, Ints index) {
  const auto indices = per_lane(index);
  return gather_rows([&](int lane) DVR_INLINE_LAMBDA -> const Rgba<float>& { return table[indices.at[lane]]; });
}

/// The corners of the cell face whose first node is `first(lane)`.
template <class FirstOfLane>
DVR_INLINE void fetch_face(const std::uint8_t* voxels, FirstOfLane first, std::int64_t row, Floats* corners) {
  const auto bytes = gather_ints([&](int lane) DVR_INLINE_LAMBDA {
                       std::uint16_t near = 0, far = 0;
                       std::memcpy(&near, voxels + first(lane), sizeof near);
                       std::memcpy(&far, voxels + first(lane) + row, sizeof far);
                       return near | far << 16;
                     }).raw;
  const auto low_byte = hn::Set(IntTag(), 0xff);
  corners[0] = to_floats({hn::And(bytes, low_byte)});
  corners[1] = to_floats({hn::And(hn::ShiftRight<8>(bytes), low_byte)});
  corners[2] = to_floats({hn::And(hn::ShiftRight<16>(bytes), low_byte)});
  corners[3] = to_floats({hn::And(hn::ShiftRight<24>(bytes), low_byte)});
}

template <class FirstOfLane>
DVR_INLINE void fetch_face(const std::uint16_t* voxels, FirstOfLane first, std::int64_t row, Floats* corners) {
  const auto low_half = hn::Set(IntTag(), 0xffff);
  DVR_UNROLL
  for (int y = 0; y < 2; ++y) {
    const auto pairs = gather_ints([&](int lane) DVR_INLINE_LAMBDA {
                         std::int32_t pair = 0;
                         std::memcpy(&pair, voxels + first(lane) + y * row, sizeof pair);
                         return pair;
                       }).raw;
    corners[2 * y] = to_floats({hn::And(pairs, low_half)});
    corners[2 * y + 1] = to_floats({hn::And(hn::ShiftRight<16>(pairs), low_half)});
  }
}

template <class FirstOfLane>
DVR_INLINE void fetch_face(const float* voxels, FirstOfLane first, std::int64_t row, Floats* corners) {
  const Rgba<Floats> face = gather_rows([&](int lane) DVR_INLINE_LAMBDA {
    const float *near = voxels + first(lane), *far = near + row;
    return Rgba<float>{near[0], near[1], far[0], far[1]};
  });
  corners[0] = face.r;
  corners[1] = face.g;
  corners[2] = face.b;
  corners[3] = face.a;
}

template <class FirstOfLane>
DVR_INLINE void fetch_face(const Rgba<float>* voxels, FirstOfLane first, std::int64_t row, Rgba<Floats>* corners) {
  DVR_UNROLL
  for (int corner = 0; corner < 4; ++corner) {
    const Rgba<float>* shifted = voxels + corner % 2 + corner / 2 * row;
    corners[corner] =
        gather_rows([&](int lane) DVR_INLINE_LAMBDA -> const Rgba<float>& { return shifted[first(lane)]; });
  }
}

template <class Voxel>
DVR_INLINE auto fetch_corners(const Voxel* voxels, const Triple<int>& size, const Vec3<Floats>& cell) {
  const std::int64_t row = size.x, slice = row * size.y;
  const auto rows = per_lane(to_index(cell.z) * size.y + to_index(cell.y)), columns = per_lane(to_index(cell.x));
  const auto first = [&](int lane) DVR_INLINE_LAMBDA { return rows.at[lane] * row + columns.at[lane]; };
  Corners<decltype(promote<Floats>(*voxels))> corners;
  fetch_face(voxels, first, row, corners.at);
  fetch_face(voxels + slice, first, row, corners.at + 4);
  return corners;
}

DVR_KERNELS_END
#endif
