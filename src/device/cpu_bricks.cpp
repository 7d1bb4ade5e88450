// Runs the tasks of kernels/arrays/bricks.hpp on the CPU's threads.
#include "device/cpu_device.hpp"
#include "device/cpu_items.hpp"
#include "kernels/arrays/bricks.hpp"

namespace diffdvr {

void run_on_cpu(const BrickTask& task) {
  std::visit([](const auto& each) { cpu::run_items(each); }, task.any);
}

}  // namespace diffdvr
