// A packet's cells on their way from a grid of densities: in each of four rows, every lane has a pair of voxels.
//
// Copying pairs takes no vector unit. A vector that read them at once would wait for the copies, so this serves only
// where other work comes between.
#if defined(DIFFDVR_KERNELS_CPU_STAGES_PAIRS_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_CPU_STAGES_PAIRS_HPP
#undef DIFFDVR_KERNELS_CPU_STAGES_PAIRS_HPP
#else
#define DIFFDVR_KERNELS_CPU_STAGES_PAIRS_HPP
#endif

#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "kernels/cpu/gather.hpp"

DVR_KERNELS_BEGIN

/// Gather instructions beat copying on Intel's servers from Sapphire Rapids on, which these features mark. On the ones
/// before, the fix for Gather Data Sampling makes them slow. Either way gives the same bits.
DVR_INLINE bool gathers_quickly() {
#if HWY_ARCH_X86 && defined(__GNUC__)
  return lane_count == 16 && __builtin_cpu_is("intel") && __builtin_cpu_supports("avx512bf16") &&
         __builtin_cpu_supports("avx512vbmi2");
#else
  return false;
#endif
}

/// A grid, by where its first cell's four rows start.
template <class Voxel>
struct CellRows {
  Triple<int> size;
  const Voxel* at[4];

  DVR_INLINE CellRows(const Voxel* voxels, const Triple<int>& nodes) : size(nodes) {
    const std::int64_t row = size.x, slice = row * size.y;
    for (int i = 0; i < 4; ++i) at[i] = voxels + i % 2 * row + i / 2 * slice;
    keep_in_memory(at);  // or a compiler would add them up again for each lane
  }

  /// A gather's offsets have 31 bits.
  DVR_INLINE bool can_be_gathered() const {
    return std::int64_t{size.x} * size.y * size.z <= std::numeric_limits<std::int32_t>::max() / int{sizeof(Voxel)};
  }
};

/// Of integers, with a word for each pair.
template <class Voxel>
class CellPairs {
 public:
  /// The stores are `volatile`, or a compiler would turn them into the insertions that they spare.
  DVR_INLINE void copy(const CellRows<Voxel>& rows, const NodeOffsets& nodes) {
    using Pair = std::conditional_t<sizeof(Voxel) == 1, std::uint16_t, std::uint32_t>;
    DVR_UNROLL
    for (int lane = 0; lane < lane_count; ++lane) {
      const std::uint64_t offset = nodes[lane];
      DVR_UNROLL
      for (int i = 0; i < 4; ++i)
        static_cast<volatile std::uint32_t&>(words_[i].at[lane]) = load_at<Pair>(rows.at[i], offset);
    }
  }

  /// A word is longer than two bytes. So that none passes the grid's end, the last row's ends with its pair.
  DVR_INLINE void gather(const CellRows<Voxel>& rows, const Vec3<Floats>& cell) {
    constexpr int spare = 32 - 2 * bits;
    const Ints node = (whole_index(cell.z) * rows.size.y + whole_index(cell.y)) * rows.size.x + whole_index(cell.x);
    const auto word_at = [&](const Voxel* first) DVR_INLINE_LAMBDA {
      return hn::GatherOffset(Tag(), reinterpret_cast<const std::uint32_t*>(first), (node * int{sizeof(Voxel)}).raw);
    };
    DVR_UNROLL
    for (int i = 0; i < 3; ++i)
      hn::Store(hn::And(word_at(rows.at[i]), hn::Set(Tag(), ~0U >> spare)), Tag(), words_[i].at);
    hn::Store(hn::ShiftRight<spare>(word_at(rows.at[3] - spare / bits)), Tag(), words_[3].at);
  }

  DVR_INLINE Corners<Floats> corners() const {
    Corners<Floats> corners;
    DVR_UNROLL
    for (int i = 0; i < 8; ++i) {
      const auto pair = hn::Load(Tag(), words_[i / 2].at);
      const auto own = i % 2 == 0 ? hn::And(pair, hn::Set(Tag(), (1U << bits) - 1)) : hn::ShiftRight<bits>(pair);
      corners.at[i] = to_floats({hn::BitCast(IntTag(), own)});
    }
    return corners;
  }

 private:
  using Tag = hn::RebindToUnsigned<IntTag>;
  static constexpr int bits = 8 * sizeof(Voxel);

  PerLane<std::uint32_t> words_[4];
};

/// A face's two pairs make one of the rows of kernels/cpu/rows.hpp.
template <>
class CellPairs<float> {
 public:
  DVR_INLINE void copy(const CellRows<float>& rows, const NodeOffsets& nodes) {
    DVR_UNROLL
    for (int lane = 0; lane < lane_count; ++lane) {
      const std::uint64_t offset = nodes[lane];
      DVR_UNROLL
      for (int i = 0; i < 4; ++i) {
        static_cast<volatile std::uint64_t&>(faces_[i / 2][2 * row_of(lane) + i % 2]) =
            load_at<std::uint64_t>(rows.at[i], offset);
      }
    }
  }

  DVR_INLINE Corners<Floats> corners() const {
    const auto face = [&](int z) DVR_INLINE_LAMBDA {
      const auto vector = [&](int index) DVR_INLINE_LAMBDA {
        return Floats(load_at<hn::Vec<FloatTag>>(faces_[z], sizeof(float) * lane_count * index));
      };
      return turned(Rgba<Floats>{vector(0), vector(1), vector(2), vector(3)});
    };
    const Rgba<Floats> near = face(0), far = face(1);
    return {{near.r, near.g, near.b, near.a, far.r, far.g, far.b, far.a}};
  }

 private:
  alignas(64) std::uint64_t faces_[2][2 * lane_count];
};

DVR_KERNELS_END
#endif
