// The march through a tape, compiled for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/tape_tiles.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/neural.hpp"
#include "kernels/cpu/tiles.hpp"
#include "kernels/fields/tape.hpp"

DVR_KERNELS_BEGIN

void tape_tile(const RayTask& task, const TapeView& tape, const Tile& tile) {
  const auto run = [&]<class Job>(const Job& job) {
    if constexpr (!std::is_same_v<Job, HeldRenderJob>) {
      const int first_ray = TapeView::first_ray(job.share, number_of(tile, job.width, job.height));
      if (tape.has_colors) return run_tile(job, TapeField<Rgba>{tape, first_ray}, tile);
      run_tile(job, TapeField<Density>{tape, first_ray}, tile);
    }
  };
  std::visit(run, task);
}

DVR_KERNELS_END

#if HWY_ONCE
namespace diffdvr {

HWY_EXPORT(tape_tile);

void cpu::run(const RayTask& task, const TapeView& tape, const Tile& tile) {
  HWY_DYNAMIC_DISPATCH(tape_tile)(task, tape, tile);
}

}  // namespace diffdvr
#endif
