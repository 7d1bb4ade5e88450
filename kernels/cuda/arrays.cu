#include "kernels/cuda/items.cuh"

namespace diffdvr::cuda {

void run_array_task(const ArrayTask& task, const Scratch& scratch, cudaStream_t stream) {
  std::visit([&](const auto& each) { run_items(each, scratch, stream); }, task);
}

}  // namespace diffdvr::cuda
