// From a volume of colours to densities that look like it, in rounds in which neighbours come to agree.
#pragma once

#include "kernels/arrays/prior.hpp"
#include "kernels/math/rgba.hpp"

namespace diffdvr {

struct DensityRound {
  Prior grid;  ///< of one channel
  const Rgba<float>* colors;
  float per_absorption, color_weight;
  float fading;  ///< a little below 1, so that transparent space far from anything tends to air
  const float* densities;
  float* chosen;

  DVR_INLINE std::int64_t count() const { return grid.count(); }

  /// A colour counts as far as it absorbs.
  DVR_INLINE Rgba<float> look(const Rgba<float>& color) const {
    const float opacity = sqrt(max(color.a * per_absorption, 0.0F)), shown = opacity * color_weight;
    return {color.r * shown, color.g * shown, color.b * shown, opacity};
  }

  /// What its neighbours ask of a voxel.
  DVR_INLINE float around(std::int64_t index) const {
    float sum = 0, neighbors = 0;
    grid.each_neighbor(index, [&](std::int64_t offset, float /*weight*/) DVR_INLINE_LAMBDA {
      sum += densities[index + offset];
      ++neighbors;
    });
    return fading * sum / neighbors;
  }
};

/// Gives each voxel the density that looks most like its colour and lies nearest to its neighbours'.
struct ChooseDensities : DensityRound {
  const Rgba<float>* candidates;  ///< the `look` of evenly spaced densities, each of which stands for those around it
  int candidate_count;
  float agreement;  ///< the weight of the neighbours

  DVR_INLINE void operator()(std::int64_t index) const {
    const Rgba<float> wanted = look(colors[index]);
    const float mean = around(index), spacing = 1 / static_cast<float>(candidate_count - 1);
    float least = 3e38F, best = 0;
    for (int candidate = 0; candidate < candidate_count; ++candidate) {
      const Rgba<float> error = candidates[candidate] - wanted;
      const float density = static_cast<float>(candidate) * spacing;
      const float cost = dot(error, error) + agreement * (density - mean) * (density - mean);
      best = cost < least ? density : best;
      least = min(cost, least);
    }
    chosen[index] = min(max(mean, best - spacing / 2), best + spacing / 2);
  }
};

/// Lets the densities of voxels that absorb seep into those that do not, whose colour says nothing. The gap between two
/// shells so gets a density between theirs, which no choice made voxel by voxel would find.
struct SpreadDensities : DensityRound {
  const float* sources;
  float hold;  ///< the weight of a source that absorbs fully, against 1 for the neighbours

  DVR_INLINE void operator()(std::int64_t index) const {
    const float absorption = colors[index].a * per_absorption, weight = hold * absorption * absorption;
    chosen[index] = (weight * sources[index] + around(index)) / (weight + 1);
  }
};

}  // namespace diffdvr
