// A transfer function whose texels lie on the device becomes its table there, so that the host need not wait for them.
#pragma once

#include <cstdint>

#include "kernels/arrays/greatest.hpp"
#include "kernels/math/rgba.hpp"
#include "kernels/optics/views.hpp"

namespace diffdvr {

/// Writes the rows of an `EvenTable`, and its bounds.
struct TexelTable {
  static constexpr int width = 2;

  const Rgba<float>* texels;
  std::int64_t size;
  float texels_per_value;
  float opaque;  ///< in the variation, no rise in absorption counts for more
  Rgba<float>* rows;
  TransferBounds* bounds;  ///< zero at first
  double* sums;            ///< its `variation`

  DVR_INLINE static std::int64_t groups() { return 1; }
  DVR_INLINE std::int64_t count() const { return size; }

  DVR_INLINE void add(std::int64_t /*group*/, std::int64_t index, double* variation) const {
    const Rgba<float> texel = texels[index], rise = texels[index + 1 < size ? index + 1 : index] - texel;
    Rgba<float>* segment = rows + index * TransferView<float>::rows_per_segment;
    segment[0] = texel;
    segment[1] = rise;
    raise_to(&bounds->value.color, color_size(texel));
    raise_to(&bounds->value.absorption, abs(texel.a));
    raise_to(&bounds->slope.color, color_size(rise) * texels_per_value);
    raise_to(&bounds->slope.absorption, abs(rise.a) * texels_per_value);
    variation[0] += color_size(rise);
    variation[1] += min(abs(rise.a), opaque);
  }

  DVR_INLINE static float color_size(const Rgba<float>& x) { return max(abs(x.r), max(abs(x.g), abs(x.b))); }
};

}  // namespace diffdvr
