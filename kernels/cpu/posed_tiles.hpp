// The CPU's kernels for any field in a pose: `run_posed_tile(job, field, tile)` does one tile on the calling thread.
#if defined(DIFFDVR_KERNELS_CPU_POSED_TILES_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_CPU_POSED_TILES_HPP
#undef DIFFDVR_KERNELS_CPU_POSED_TILES_HPP
#else
#define DIFFDVR_KERNELS_CPU_POSED_TILES_HPP
#endif

#include "kernels/cpu/tiles.hpp"
#include "kernels/fields/posed.hpp"

DVR_KERNELS_BEGIN

/// A tile is a slot of the `PoseSums`.
struct PoseAdjointTile {
  template <class AnyMedium>
  DVR_ONE_COPY static void run(const RayAdjointJob& job, const AnyMedium& medium, const Tile& tile) {
    const PoseSums& sums = job.pose_sums;
    std::vector<Rgba<Floats>> rows(sums.bones == nullptr ? 0 : 3 * job.pose.skinning.bones, zero_rgba<Floats>());
    RayAdjointTile::run(job, medium, tile, PoseTerms<Floats>{job.pose, sums, rows.empty() ? nullptr : rows.data(), 1});
    const auto total = [](const Floats& x) DVR_INLINE_LAMBDA { return hn::GetLane(hn::SumOfLanes(FloatTag(), x.raw)); };
    for (std::int64_t row = 0; row < std::ssize(rows); ++row) {
      sums.bones[row * sums.slots + number_of(tile, job.width, job.height)] = {total(rows[row].r), total(rows[row].g),
                                                                               total(rows[row].b), total(rows[row].a)};
    }
  }
};

template <class Job, class AnyField>
void run_posed_tile(const Job& job, const AnyField& field, const Tile& tile) {
  const Posed posed{field, job.pose};
  if constexpr (std::is_same_v<Job, RayAdjointJob>) {
    run_on_medium<PoseAdjointTile>(job, posed, tile);
  } else {
    run_tile(job, posed, tile);
  }
}

DVR_KERNELS_END
#endif
