// The derivative by a grid's voxels, block by block, compiled for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/grid_back_projection.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <vector>

#include "kernels/cpu/grid_tiles.hpp"
#include "kernels/cpu/launch.hpp"
#include "kernels/cpu/window.hpp"
#include "kernels/fields/back_projection.hpp"

DVR_KERNELS_BEGIN

void weigh_tile(const FieldAdjointJob& job, const GridView& grid, const Tile& tile) {
  const auto medium = medium_of<false>(job, GridField<PlainDensities>{grid});
  for (int index = 0; index < PixelPacket::per_tile; ++index) {
    const PixelPacket packet(tile, index);
    if (!packet.is_inside(job, 0)) continue;
    const auto [start, stride] =
        weighted_ray(replay_of<false>(job, packet), medium, packet.load(job, job.pixels).a, job.march.mode);
    packet.store(job, job.weighted.starts, start.r, start.g, start.b, start.a);
    packet.store(job, job.weighted.strides, stride.r, stride.g, stride.b, stride.a);
  }
}

template <class AnyMedium>
BlockSlope slope_in(const FieldAdjointJob& job, const AnyMedium& medium, const CellBlock& block) {
  Floats low(3e38F), high(-3e38F);
  for (int first = 0; first < CellBlock::probes; first += lane_count) {
    const Floats index = min(to_floats(counting_from(first)), Floats(CellBlock::probes - 1));
    for (const Floats& value : medium.field.sample(block.probe(index, job.march.size)).corners.at) {
      low = min(value, low);
      high = max(value, high);
    }
  }
  return {medium.transfer, job.transfer.kind, std::ranges::min(per_lane(low).at), std::ranges::max(per_lane(high).at)};
}

float greatest_weight(const FieldAdjointJob& job, int view, const BlockShadow& shadow) {
  float weight = 0;
  for (int row = shadow.row; row < shadow.row + shadow.rows; ++row) {
    const Rgba<float>* strides =
        job.weighted.strides + view * job.area() + std::int64_t{row} * job.width + shadow.column;
    for (int column = 0; column < shadow.columns; ++column) weight = max(abs(strides[column].a), weight);
  }
  return weight;
}

void project_block(const FieldAdjointJob& job, const GridView& grid, int number, int first_view) {
  const auto medium = medium_of<false>(job, GridField<PlainDensities>{grid});
  const CellBlock block(job.march.size, number);
  const int view_count = std::min(job.view_count - first_view, WeightedRays::max_views);
  BlockShadow shadows[WeightedRays::max_views];
  float weight = 0;
  for (int view = 0; view < view_count; ++view) {
    shadows[view] = block.shadow(job, first_view + view);
    weight = max(greatest_weight(job, first_view + view, shadows[view]), weight);
  }
  if (weight == 0) return;
  const BlockSlope slope = slope_in(job, medium, block);
  if (slope.is_zero()) return;

  std::vector<int> counts = zero_counts<BlockWindow>();
  const BlockWindow window(job, block, weight, counts.data());
  const auto take = [&](int view, int first, int end) DVR_INLINE_LAMBDA {
    const std::int64_t before = (first_view + view) * job.area();
    for (; first < end; first += lane_count) {
      const Floats index = to_floats(counting_from(first));
      const Ints pixel = shadows[view].pixel(index, job.width);
      const WeightedRay<Floats> ray{load(job.weighted.starts + before, pixel),
                                    load(job.weighted.strides + before, pixel)};
      window.add_ray(index < Floats(end), ray, medium, slope);
    }
  };
  for_each_run(shadows, view_count, take, [&]() DVR_INLINE_LAMBDA { flush(window, counts.data(), *job.locks); });
}

DVR_KERNELS_END

#if HWY_ONCE
namespace diffdvr {

HWY_EXPORT(weigh_tile);
HWY_EXPORT(project_block);

void cpu::weigh_rays(const FieldAdjointJob& job, const GridView& grid, const Tile& tile) {
  HWY_DYNAMIC_DISPATCH(weigh_tile)(job, grid, tile);
}

void cpu::back_project(const FieldAdjointJob& job, const GridView& grid, int block, int first_view) {
  HWY_DYNAMIC_DISPATCH(project_block)(job, grid, block, first_view);
}

}  // namespace diffdvr
#endif
