// Everything that a device can be asked to do with a pose, other than to march through it.
#pragma once

#include <variant>

#include "kernels/pose/binning.hpp"
#include "kernels/pose/implicit.hpp"
#include "kernels/pose/unpose.hpp"
#include "kernels/task.hpp"

namespace diffdvr {

/// Runs twice, as `ListPieces` does.
struct OrderPoints {
  PosedPoints job;
  BinsView bins;
  int* counts;
  int* order;  ///< null the first time

  DVR_INLINE std::int64_t count() const { return job.size; }

  DVR_INLINE void operator()(std::int64_t point) const {
    const Bin<float> bin(bins, mapped(job.world_to_position, vec3<float>(job.points[point])));
    const int turn = fetch_add(counts + bin.index, 1);
    if (order != nullptr) order[turn] = static_cast<int>(point);
  }
};

/// From the derivative by the roots to those by the points and the pose. An item is a slot of the sums.
struct UnposeAdjoint {
  PosedPoints job;
  PoseView<float> pose;
  PoseSums pose_sums;
  const Triple<float>* d_roots;
  Triple<float>* d_points;

  DVR_INLINE std::int64_t count() const { return pose_sums.slots; }

  DVR_INLINE void operator()(std::int64_t slot) const {
    const PoseTerms<float> terms{pose, pose_sums, pose_sums.bones == nullptr ? nullptr : pose_sums.bones + slot,
                                 pose_sums.slots};
    for (std::int64_t point = slot; point < job.size; point += pose_sums.slots) {
      const Vec3<float> position = mapped(job.world_to_position, vec3<float>(job.points[point]));
      Vec3<float> d_position;
      for (std::int64_t root = point * job.roots_each; root < (point + 1) * job.roots_each; ++root) {
        if (job.found[root] == 0) continue;
        const Vec3<float> place = into_box(pose.lattice, mapped(job.world_to_place, vec3<float>(job.roots[root])));
        const Pull<float> pull =
            pull_back(pose.lattice, place, position, back_through(job.place_to_world, vec3<float>(d_roots[root])));
        d_position = d_position + pull.d_position;
        if (pose_sums.is_wanted()) terms.add(pull);
      }
      d_points[point] = as_numbers(back_through(job.world_to_position, d_position));
    }
  }

  DVR_INLINE static Vec3<float> back_through(const BoneMap<float>& map, const Vec3<float>& d) {
    return Matrix3<float>{{first_three(map.rows[0]), first_three(map.rows[1]), first_three(map.rows[2])}}
        .transposed_times(d);
  }
};

/// For each row of each bone's map, the total of its slots.
struct BoneTotals {
  static constexpr int width = 4;

  PoseSums source;
  int bones;
  const float* unit;  ///< what a term of 1 is worth
  double* sums;

  DVR_INLINE std::int64_t groups() const { return std::int64_t{3} * bones; }
  DVR_INLINE std::int64_t count() const { return source.slots; }

  DVR_INLINE void add(std::int64_t row, std::int64_t slot, double* sum) const {
    const Rgba<double> term = rgba<double>(source.bones[row * source.slots + slot]) * double{*unit};
    sum[0] += term.r;
    sum[1] += term.g;
    sum[2] += term.b;
    sum[3] += term.a;
  }
};

/// Adds the weights' counts to floats.
struct CollectSkinning {
  PoseSums source;
  std::int64_t size;
  const float* unit;
  double factor;
  float* totals;

  DVR_INLINE std::int64_t count() const { return size; }

  DVR_INLINE void operator()(std::int64_t index) const {
    const double worth = factor * *unit * *source.greatest / PoseSums::of_greatest;
    totals[index] += static_cast<float>(static_cast<double>(source.skinning[index]) * worth);
  }
};

/// These work through an array, as those of kernels/task.hpp do.
using PoseItems = std::variant<BlendNodes, CutPieces, SumExtents, ListPieces, Allot, GuessRoots, FindClearBlocks,
                               OrderPoints, UnposeAdjoint, BoneTotals, CollectSkinning>;

/// A struct, so that a device's header need not include all this.
struct PoseTask {
  template <class Task>
  PoseTask(const Task& task) : any(task) {}  // NOLINT(google-explicit-constructor): it stands for any of them

  std::variant<UnposeJob, PoseItems> any;
};

}  // namespace diffdvr
