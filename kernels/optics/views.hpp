// What a kernel is told of the transfer function, the light and the blending.
//
// `Number` is the type of everything that a derivative can be taken by: float, `Seeded` in forward mode, or double.
#pragma once

#include <cstdint>

#include "kernels/math/target.hpp"
#include "kernels/math/types.hpp"

namespace diffdvr {

enum class TransferKind : std::uint8_t {
  even_table,    ///< piecewise linear between evenly spaced knots
  uneven_table,  ///< piecewise linear between any knots
  ramp,          ///< one sloped segment
  gaussians,
  preshaded,
};

/// Takes a field's values, not densities: the host folds that conversion in. transfer.hpp lays out the rows.
template <class Number>
struct TransferView {
  static constexpr int rows_per_segment = 3, rows_per_peak = 2;

  TransferKind kind;
  int count;  ///< of segments or peaks
  const Rgba<Number>* rows;
  /// offset + scale * value runs from 0 at a table's first knot to 1 at its last.
  Unseeded<Number> scale, offset;
  const int* bins;  ///< of an uneven table: the first segment that reaches into each even part of that range
  float last_bin;

  DVR_INLINE int row_count() const {
    return count * (kind == TransferKind::gaussians ? rows_per_peak : rows_per_segment);
  }
  /// For the sums of its derivative.
  DVR_INLINE int slot_count() const {
    return kind == TransferKind::even_table ? count + 1 : count * (kind == TransferKind::gaussians ? 3 : 2);
  }
};

struct TransferBounds {
  PerChannel value, slope;  ///< the greatest magnitudes; slopes are by the field's value
  double variation[2];      ///< all the rises and falls added up: of colour, and of absorption
};

/// What a ray has to keep track of.
enum class Optics : std::uint8_t {
  beer_lambert,
  alpha,
  depth_only,  ///< for X-rays, or Beer-Lambert opacity without colour
};

struct ShadingView {
  bool is_on;
  float ambient, diffuse, specular;
  int shininess;
  float min_cosine;     ///< below it the highlight is too faint to show, and its powers would be subnormal and slow
  float headlight;      ///< 1 for a light at the eye, else 0
  Triple<float> light;  ///< toward a distant one, else zero
  /// The rows of two maps. The first takes the gradient of the field's values, and gives it in units of the
  /// slope at which shading has half its strength.
  Triple<float> gradient_to_world[3], index_to_world[3];
};

}  // namespace diffdvr
