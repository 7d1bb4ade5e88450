// Exact empty-space skipping: a ray leaps over the samples that a map proves transparent.
#if defined(DIFFDVR_KERNELS_MARCH_SKIP_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_MARCH_SKIP_HPP
#undef DIFFDVR_KERNELS_MARCH_SKIP_HPP
#else
#define DIFFDVR_KERNELS_MARCH_SKIP_HPP
#endif

#include "kernels/march/ray.hpp"

DVR_KERNELS_BEGIN

template <class P>
class Skipper {
 public:
  template <class Real>
  DVR_INLINE Skipper(const SkipMapView& map, const Ray<Real>& ray)
      : map_(map),
        // A power of two scales exactly, so a sample's block is that of the cell which it would fetch.
        blocks_{.start = in_blocks(ray.start),
                .stride = in_blocks(ray.stride),
                .start_index = ray.start_index,
                .lowest_plane = ray.lowest_plane * P(map.blocks_per_cell),
                .is_part = ray.is_part},
        steps_per_block_{reciprocal(blocks_.stride.x), reciprocal(blocks_.stride.y), reciprocal(blocks_.stride.z)},
        first_cube_(
            to_index(falls(steps_per_block_.x, 1) + falls(steps_per_block_.y, 2) + falls(steps_per_block_.z, 4)) *
            (map.size.x * map.size.y * map.size.z)) {}

  /// How many samples from `i` on are certainly transparent.
  DVR_INLINE P leap(const P& i) const {
    const Vec3<P> position = blocks_.position(i);
    const P cube(load(map_.cubes, first_cube_ + block_at(position)));
    return select(cube > P(0), samples_in_cube(position, cube), P(0));
  }

  /// For a map of peaks: that of the sample's block.
  DVR_INLINE P peak(const P& i) const { return load(map_.peaks, block_at(blocks_.position(i))); }

  /// How many samples from `i` on certainly do not pass `greatest`.
  DVR_INLINE P leap_below(const P& i, const P& greatest) const {
    return select(peak(i) <= greatest, samples_in_cube(blocks_.position(i), P(1)), P(0));
  }

 private:
  DVR_INLINE Index<P> block_at(const Vec3<P>& position) const {
    return to_index(
        mul_add(mul_add(floor(position.z), P(map_.size.y), floor(position.y)), P(map_.size.x), floor(position.x)));
  }

  DVR_INLINE P samples_in_cube(const Vec3<P>& position, const P& cube) const {
    // The cube's far faces lie cube - 1/2 beyond the middle of this block. The margin outweighs any rounding.
    const P max_offset = cube - P(0.5F + 0x1p-7F);
    const auto steps_to_face = [&](const P& place, const P& steps) DVR_INLINE_LAMBDA {
      return mul_add(abs(steps), max_offset, steps * (P(0.5F) - (place - floor(place))));
    };
    const P room =
        min(min(steps_to_face(position.x, steps_per_block_.x), steps_to_face(position.y, steps_per_block_.y)),
            steps_to_face(position.z, steps_per_block_.z));
    return max(floor(room), P(0)) + P(1);
  }

  template <class Real>
  DVR_INLINE Vec3<P> in_blocks(const Vec3<Real>& cells) const {
    return Vec3<P>{plain(cells.x), plain(cells.y), plain(cells.z)} * P(map_.blocks_per_cell);
  }
  DVR_INLINE static P reciprocal(const P& x) { return P(1) / select(abs(x) > P(1e-20F), x, P(1e-20F)); }
  DVR_INLINE static P falls(const P& steps, float bit) { return select(steps < P(0), P(bit), P(0)); }

  const SkipMapView& map_;
  Ray<P> blocks_;
  Vec3<P> steps_per_block_;
  Index<P> first_cube_;
};

DVR_KERNELS_END
#endif
