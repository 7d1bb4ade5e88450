// Runs the tasks of kernels/pose/task.hpp on the CPU's threads.
#include "device/cpu_device.hpp"
#include "device/cpu_items.hpp"
#include "kernels/cpu/posed.hpp"
#include "kernels/pose/task.hpp"

namespace diffdvr {

void run_on_cpu(const PoseTask& task) {
  if (const auto* items = std::get_if<PoseItems>(&task.any))
    return std::visit([](const auto& each) { cpu::run_items(each); }, *items);
  const auto& job = std::get<UnposeJob>(task.any);
  cpu::each_chunk(1, job.size,
                  [&](std::int64_t /*group*/, std::int64_t first, std::int64_t end, std::int64_t /*unit*/) {
                    cpu::run(job, first, end);
                  });
}

}  // namespace diffdvr
