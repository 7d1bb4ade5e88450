// One triangle at one pixel: how much it covers, its depth and its colour, and their derivatives.
#if defined(DIFFDVR_KERNELS_RASTER_FRAGMENT_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_RASTER_FRAGMENT_HPP
#undef DIFFDVR_KERNELS_RASTER_FRAGMENT_HPP
#else
#define DIFFDVR_KERNELS_RASTER_FRAGMENT_HPP
#endif

#include "kernels/math/dual.hpp"
#include "kernels/math/rgba.hpp"
#include "kernels/math/vec.hpp"
#include "kernels/raster/job.hpp"

DVR_KERNELS_BEGIN

/// 2^x for x <= 0. It stays so far above 0 that a few factors make no subnormal number, which is slow.
template <class Real>
DVR_INLINE Real decay(const Real& x) {
  return pow2(max(x, Real(-40)));
}

/// All lengths are taken from the pixel, so a small or thin triangle loses no digits.
template <class Real, class Number>
class Fragment {
 public:
  using P = Plain<Real>;

  Real barycentric[3];
  Real least;            ///< of those; below 0 outside
  Real signed_distance;  ///< squared, and positive inside
  Real covered, clear;   ///< the sigmoid of that over sigma, and 1 minus it

  DVR_INLINE Fragment(const RasterBlend& blend, const ScreenTriangle<Number>& triangle, const P& x, const P& y)
      : blend_(blend), triangle_(triangle) {
    const bool has_area = scalar_value(triangle.per_area) != 0;
    Real nearest(3e38F);
    DVR_UNROLL
    for (int edge = 0; edge < 3; ++edge) {
      const int from = (edge + 1) % 3;
      const Real from_x = Real(triangle.x[from]) - Real(x), from_y = Real(triangle.y[from]) - Real(y);
      const Real run_x = edge_x(edge), run_y = edge_y(edge);
      barycentric[edge] =
          has_area ? mul_add(from_x, run_y, -(from_y * run_x)) * Real(triangle.per_area) : Real(1.0F / 3);
      // The nearest point is a minimum, so its own motion along the edge changes no distance.
      const P along = saturate(-plain(mul_add(from_x, run_x, from_y * run_y)) * P(triangle.per_length2[edge]));
      const Real to_x = mul_add(Real(along), run_x, from_x), to_y = mul_add(Real(along), run_y, from_y);
      const Real distance = mul_add(to_x, to_x, to_y * to_y);
      const auto is_nearer = plain(distance) < plain(nearest);
      const auto keep = [&](P& kept, const P& value)
                            DVR_INLINE_LAMBDA { kept = edge == 0 ? value : select(is_nearer, value, kept); };
      nearest = select(is_nearer, distance, nearest);
      keep(to_x_, plain(to_x));
      keep(to_y_, plain(to_y));
      keep(shares_[edge], P(0));
      keep(shares_[from], P(1) - along);
      keep(shares_[(edge + 2) % 3], along);
    }
    least = has_area ? min(min(barycentric[0], barycentric[1]), barycentric[2]) : Real(-1e15F);
    const Real size = blend.distance == RasterDistance::euclidean ? nearest : least * least;
    signed_distance = select(is_inside(), size, -size);
  }

  DVR_INLINE Mask<Real> is_inside() const { return plain(least) >= P(0); }
  DVR_INLINE Mask<Real> is_kept() const {
    return blend_.distance == RasterDistance::hard ? is_inside() : plain(signed_distance) > P(-blend_.cut_off);
  }

  /// Sets `covered` and `clear`.
  DVR_INLINE void soften() {
    const Real exponent = select(is_inside(), -signed_distance, signed_distance) * Real(blend_.per_sigma * log2_e);
    const Real odds = blend_.distance == RasterDistance::hard ? Real(0) : decay(exponent);
    const Real most = Real(1) / (Real(1) + odds), rest = odds * most;
    covered = select(is_inside(), most, rest);
    clear = select(is_inside(), rest, most);
  }

  /// Adds the derivative by `signed_distance`. It must be 0 in the lanes that do not count.
  DVR_INLINE void distance_backward(const Real& d_distance, Real (&d_barycentric)[3], TriangleGradient<Real>& d) const {
    if (blend_.distance == RasterDistance::hard) return;
    Real left = Real(2) * select(is_inside(), d_distance, -d_distance);
    DVR_UNROLL
    for (int corner = 0; corner < 3; ++corner) {
      if (blend_.distance == RasterDistance::euclidean) {
        d.x(corner) = mul_add(left * shares_[corner], to_x_, d.x(corner));
        d.y(corner) = mul_add(left * shares_[corner], to_y_, d.y(corner));
      } else {
        const auto is_least = barycentric[corner] <= least;
        d_barycentric[corner] = d_barycentric[corner] + select(is_least, left * least, Real(0));
        left = select(is_least, Real(0), left);
      }
    }
  }

  /// Moving a corner changes the barycentrics as moving the pixel the other way does, by that corner's share.
  DVR_INLINE void barycentric_backward(const Real (&d_barycentric)[3], TriangleGradient<Real>& d) const {
    Real d_x(0), d_y(0);
    DVR_UNROLL
    for (int edge = 0; edge < 3; ++edge) {
      d_x = mul_add(d_barycentric[edge], edge_y(edge), d_x);
      d_y = mul_add(d_barycentric[edge], -edge_x(edge), d_y);
    }
    DVR_UNROLL
    for (int corner = 0; corner < 3; ++corner) {
      const Real share = barycentric[corner] * Real(triangle_.per_area);
      d.x(corner) = mul_add(share, d_x, d.x(corner));
      d.y(corner) = mul_add(share, d_y, d.y(corner));
    }
  }

  DVR_INLINE static double scalar_value(double x) { return x; }
  DVR_INLINE static float scalar_value(float x) { return x; }
  DVR_INLINE static float scalar_value(const Seeded& x) { return x.value; }

 private:
  DVR_INLINE Real edge_x(int edge) const {
    return Real(triangle_.x[(edge + 2) % 3]) - Real(triangle_.x[(edge + 1) % 3]);
  }
  DVR_INLINE Real edge_y(int edge) const {
    return Real(triangle_.y[(edge + 2) % 3]) - Real(triangle_.y[(edge + 1) % 3]);
  }

  const RasterBlend& blend_;
  const ScreenTriangle<Number>& triangle_;
  P to_x_, to_y_;  ///< from the pixel to the nearest point of the outline
  P shares_[3];    ///< that point's barycentrics
};

/// A fragment's depth and colour, at its barycentrics clamped to [0, 1] and scaled to a sum of 1.
template <class Real>
struct FragmentColor {
  using P = Plain<Real>;

  Real shares[3], per_sum;
  Real depth;
  Rgba<Real> color;
  P texel;  ///< of its face

  template <class Number>
  DVR_INLINE FragmentColor(const ScreenTriangle<Number>& triangle, const Real (&barycentric)[3]) {
    DVR_UNROLL
    for (int corner = 0; corner < 3; ++corner) shares[corner] = saturate(barycentric[corner]);
    per_sum = Real(1) / max(shares[0] + shares[1] + shares[2], Real(1e-5F));
    Real per_depth(0);
    color = zero_rgba<Real>();
    DVR_UNROLL
    for (int corner = 0; corner < 3; ++corner) {
      const Triple<Number>& own = triangle.color[corner];
      shares[corner] = shares[corner] * per_sum;
      per_depth = mul_add(shares[corner], Real(triangle.per_depth[corner]), per_depth);
      color = mul_add(shares[corner], Rgba<Real>{Real(own.x), Real(own.y), Real(own.z), Real(0)}, color);
    }
    depth = Real(1) / select(abs(plain(per_depth)) > P(1e-18F), per_depth, Real(1e-18F));
  }

  /// A square of texels is folded along its diagonal onto the face.
  DVR_INLINE void take_texel(const Triple<float>* of_face, int side) {
    const P count(side), last(side - 1), u = plain(shares[0]) * count, v = plain(shares[1]) * count;
    const P column = min(floor(u), last), row = min(floor(v), last), upright = mul_add(row, count, column);
    // The cells along the face's long edge have no other half, whatever rounding says.
    const auto is_flipped = both(u + v - column - row > P(1), column + row < last);
    texel = select(is_flipped, P(side * side - 1) - upright, upright);
    const float* numbers = &of_face->x;
    const auto first = to_index(texel) * 3;
    color = {Real(load(numbers, first)), Real(load(numbers + 1, first)), Real(load(numbers + 2, first)), Real(0)};
  }

  DVR_INLINE void backward(const ScreenTriangle<float>& triangle, const Real (&barycentric)[3],
                           const Rgba<Real>& d_color, const Real& d_depth, Real (&d_barycentric)[3],
                           TriangleGradient<Real>& d) const {
    const Real d_per_depth = -d_depth * depth * depth;
    Real d_shares[3], d_mean(0);
    DVR_UNROLL
    for (int corner = 0; corner < 3; ++corner) {
      const Triple<float>& own = triangle.color[corner];
      d.per_depth(corner) = mul_add(shares[corner], d_per_depth, d.per_depth(corner));
      d.color(corner, 0) = mul_add(shares[corner], d_color.r, d.color(corner, 0));
      d.color(corner, 1) = mul_add(shares[corner], d_color.g, d.color(corner, 1));
      d.color(corner, 2) = mul_add(shares[corner], d_color.b, d.color(corner, 2));
      // What all three have in common drops out below, and would only cost digits.
      const Triple<float>& first = triangle.color[0];
      d_shares[corner] = dot_color(d_color, {Real(own.x - first.x), Real(own.y - first.y), Real(own.z - first.z)}) +
                         d_per_depth * Real(triangle.per_depth[corner] - triangle.per_depth[0]);
      d_mean = mul_add(shares[corner], d_shares[corner], d_mean);
    }
    DVR_UNROLL
    for (int corner = 0; corner < 3; ++corner) {
      const auto is_free = both(barycentric[corner] >= Real(0), barycentric[corner] <= Real(1));
      d_barycentric[corner] = select(is_free, (d_shares[corner] - d_mean) * per_sum, Real(0));
    }
  }
};

DVR_KERNELS_END
#endif
