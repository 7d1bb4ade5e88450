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
        blocks_{in_blocks(ray.start), in_blocks(ray.stride), plain(ray.steps)},
        steps_per_block_{reciprocal(blocks_.stride.x), reciprocal(blocks_.stride.y), reciprocal(blocks_.stride.z)},
        first_cube_(
            to_index(falls(steps_per_block_.x, 1) + falls(steps_per_block_.y, 2) + falls(steps_per_block_.z, 4)) *
            (map.size.x * map.size.y * map.size.z)) {}

  /// How many samples from `i` on are certainly transparent.
  DVR_INLINE P leap(const P& i) const {
    const Vec3<P> position = blocks_.position(i);
    const Vec3<P> block{floor(position.x), floor(position.y), floor(position.z)};
    const P index = mul_add(mul_add(block.z, P(map_.size.y), block.y), P(map_.size.x), block.x);
    const P cube(load(map_.cubes, first_cube_ + to_index(index)));

    // The cube's far faces lie cube - 1/2 beyond the middle of this block. The margin outweighs any rounding.
    const P max_offset = cube - P(0.5F + 0x1p-7F);
    const auto steps_to_face = [&](const P& offset, const P& steps) DVR_INLINE_LAMBDA {
      return mul_add(abs(steps), max_offset, steps * (P(0.5F) - offset));
    };
    const Vec3<P> offset = position - block;
    const P room = min(min(steps_to_face(offset.x, steps_per_block_.x), steps_to_face(offset.y, steps_per_block_.y)),
                       steps_to_face(offset.z, steps_per_block_.z));
    return select(cube > P(0), max(floor(room), P(0)) + P(1), P(0));
  }

 private:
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
