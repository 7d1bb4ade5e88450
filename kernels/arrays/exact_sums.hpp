// Sums of scattered terms that have no bound beforehand. A task runs twice: first it only finds its greatest term, and
// then it adds them as integers at that scale, so that their order cannot change a bit.
#pragma once

#include "kernels/arrays/greatest.hpp"
#include "kernels/march/integer_sums.hpp"
#include "kernels/math/vec.hpp"

namespace diffdvr {

struct ExactSums : ExactCounts {
  bool only_measures;

  DVR_INLINE bool is_wanted() const { return counts != nullptr; }

  DVR_INLINE void add(std::int64_t index, const Vec3<float>& term) const {
    const float size = abs(term.x) + abs(term.y) + abs(term.z);
    if (!is_wanted() || size == 0) return;
    if (only_measures) return raise_to(greatest, size < 3e38F ? size : float_infinity);
    add_exactly(*this, index, term.x, term.y, term.z);
  }
};

/// Adds the sums to floats. If a term was not finite, all become NaN.
struct CollectExactSums {
  ExactSums source;
  std::int64_t size;
  double factor;
  Triple<float>* totals;

  DVR_INLINE std::int64_t count() const { return size; }

  DVR_INLINE void operator()(std::int64_t index) const {
    const double unit = *source.greatest * factor / ExactCounts::of_greatest;
    const Vec3<float> sum = vec3<float>(totals[index]) + vec3<float>(vec3<double>(source.counts[index]) * unit);
    totals[index] = {sum.x, sum.y, sum.z};
  }
};

}  // namespace diffdvr
