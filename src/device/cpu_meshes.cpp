// Runs the tasks of kernels/mesh/task.hpp on the CPU's threads.
#include <tbb/blocked_range.h>

#include "device/cpu_device.hpp"
#include "device/cpu_items.hpp"
#include "kernels/cpu/meshes.hpp"
#include "kernels/mesh/task.hpp"

namespace diffdvr {
namespace {

template <class Job>
void run_job(const Job& job) {
  for_each_tile(job.view_count, job.width, job.height, {}, [&](const Tile& tile) { cpu::run(job, tile); });
}

void run_job(const RasterAdjointJob& job) {
  using Units = tbb::blocked_range<std::int64_t>;
  tbb::parallel_for(Units(0, job.first_slot(job.view_count) * job.parts),
                    [&](const Units& units) { cpu::run(job, units.begin(), units.end()); });
}

}  // namespace

void run_on_cpu(const MeshTask& task) {
  if (const auto* job = std::get_if<MeshJob>(&task.any)) return std::visit([](auto& each) { run_job(each); }, *job);
  std::visit([](const auto& each) { cpu::run_items(each); }, std::get<MeshItems>(task.any));
}

}  // namespace diffdvr
