#include "kernels/arrays/bricks.hpp"
#include "kernels/cuda/bricks.hpp"
#include "kernels/cuda/items.cuh"

namespace diffdvr::cuda {

void run_brick_task(const BrickTask& task, const Scratch& scratch, cudaStream_t stream) {
  std::visit([&](const auto& each) { run_items(each, scratch, stream); }, task.any);
}

}  // namespace diffdvr::cuda
