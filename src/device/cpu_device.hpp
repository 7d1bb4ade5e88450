// The CPU as a device. Its kernels run on the threads of the caller's TBB arena.
#pragma once

#include <functional>
#include <memory>

#include "device/device.hpp"
#include "kernels/march/tile.hpp"

namespace diffdvr {

std::unique_ptr<Device> open_cpu();
void run_on_cpu(const BrickTask& task);
void run_on_cpu(const MeshTask& task);
void run_on_cpu(const PoseTask& task);
void run_on_cpu(const ScanTask& task);

/// Calls `action` in parallel for the tiles of the share, in `views` images of this size.
void for_each_tile(int views, int width, int height, const TileShare& share,
                   const std::function<void(const Tile&)>& action);

template <class Number>
void for_each_tile(const RenderJob<Number>& job, const std::function<void(const Tile&)>& action) {
  for_each_tile(job.view_count, job.width, job.height, job.share, action);
}

}  // namespace diffdvr
