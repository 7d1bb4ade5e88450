// The medium that a job names, on the CPU.
#if defined(DIFFDVR_KERNELS_CPU_MEDIUM_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_CPU_MEDIUM_HPP
#undef DIFFDVR_KERNELS_CPU_MEDIUM_HPP
#else
#define DIFFDVR_KERNELS_CPU_MEDIUM_HPP
#endif

#include "kernels/march.hpp"

DVR_KERNELS_BEGIN

template <bool Shaded, class Number>
DVR_INLINE Medium<AnyPlainGrid, AnyTransfer<Number>, Shaded> density_medium(const RenderJob<Number>& job) {
  return {{job.grid}, {job.transfer}, job.grid.filter, job.march.optics};
}

/// Calls `action` with the medium of a job on densities. A choice made once a packet's sample costs a CPU next to
/// nothing, so one general path serves all that are not shaded, and one the rest.
template <class Number, class Action>
DVR_INLINE void with_density_medium(const RenderJob<Number>& job, Action action) {
  if (job.is_shaded()) return action(density_medium<true>(job));
  action(density_medium<false>(job));
}

/// The same for any job.
template <class Number, class Action>
DVR_INLINE void with_medium(const RenderJob<Number>& job, Action action) {
  if (job.grid.layout != GridLayout::rgba) return with_density_medium(job, action);
  action(
      Medium<PlainGrid<Rgba<float>>, Preshaded<Number>>{{job.grid}, {job.transfer}, job.grid.filter, job.march.optics});
}

DVR_KERNELS_END
#endif
