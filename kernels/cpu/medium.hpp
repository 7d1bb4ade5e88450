// The medium that a job makes of a field, on the CPU. A choice made once for a packet's sample costs a CPU next to
// nothing, so one general path serves all jobs that are not shaded, and one the rest.
#if defined(DIFFDVR_KERNELS_CPU_MEDIUM_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_CPU_MEDIUM_HPP
#undef DIFFDVR_KERNELS_CPU_MEDIUM_HPP
#else
#define DIFFDVR_KERNELS_CPU_MEDIUM_HPP
#endif

#include "kernels/march/march.hpp"
#include "kernels/march/tile.hpp"

DVR_KERNELS_BEGIN

template <bool Shaded, class Number, class AnyField>
DVR_INLINE auto medium_of(const RenderJob<Number>& job, const AnyField& field) {
  using Transfer = std::conditional_t<ColorField<AnyField, float>, Preshaded<Number>, AnyTransfer<Number>>;
  return Medium<AnyField, Transfer, Shaded>{field, {job.transfer}, job.march.optics};
}

/// Calls `Kernel::run(job, medium, tile)`.
template <class Kernel, class Job, Field<float> AnyField>
void run_on_medium(const Job& job, const AnyField& field, const Tile& tile) {
  if constexpr (ShadableField<AnyField, float>) {
    if (job.is_shaded()) return Kernel::run(job, medium_of<true>(job, field), tile);
  }
  Kernel::run(job, medium_of<false>(job, field), tile);
}

DVR_KERNELS_END
#endif
