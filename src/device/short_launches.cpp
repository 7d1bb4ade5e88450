#include "device/short_launches.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/march/tile.hpp"

namespace diffdvr {
namespace {

/// About how many plain samples one sample of such a job costs. Consumer GPUs have few units for doubles.
double cost_of(const RenderJob<float>& /*job*/) { return 1; }
double cost_of(const RenderJob<Seeded>& /*job*/) { return 3; }
double cost_of(const AdjointJob& /*job*/) { return 8; }
double cost_of(const HeldRenderJob& /*job*/) { return 32; }

template <class Job>
double work_of_a_tile(const Job& job) {
  const double peaks = job.transfer.kind == TransferKind::gaussians ? job.transfer.count : 0;
  const double fetches = job.is_shaded() ? 7 : job.transfer.kind == TransferKind::preshaded ? 4 : 1;
  return Tile::side * Tile::side * job.march.max_steps * cost_of(job) *
         (fetches + peaks / 4 + (job.is_posed() ? 10 : 0));
}

}  // namespace

void ShortLaunches::march(const FieldKernels& field, const RayTask& task) {
  const auto run_in_parts = [&](auto job) {
    const TileShare whole = job.share;
    const double tiles =
        std::ceil(1.0 * job.view_count * tiles_along(job.width) * tiles_along(job.height) / whole.count);
    const auto parts = static_cast<int>(std::clamp(std::ceil(tiles * work_of_a_tile(job) / budget_), 1.0, tiles));
    for (int part = 0; part < parts; ++part) {
      job.share = {whole.index + part * whole.count, parts * whole.count};
      inner_->march(field, job);
    }
  };
  std::visit(run_in_parts, task);
}

}  // namespace diffdvr
