// The tasks beside a neural model's own kernels.
#include <cub/device/device_select.cuh>

#include "kernels/cuda/items.cuh"
#include "kernels/cuda/neural.hpp"
#include "kernels/neural/weight_update.hpp"

namespace diffdvr::cuda {
namespace {

/// Memory sets its speed, so a thread fetches four of each number at once.
struct FourWeights {
  struct alignas(16) Four {
    float at[4];
  };

  UpdateJob job;

  DVR_INLINE std::int64_t count() const { return job.size / 4; }

  __device__ __forceinline__ void operator()(std::int64_t group) const {
    const std::int64_t first = 4 * group;
    const auto get = [](const float* place) { return *reinterpret_cast<const Four*>(place); };
    const auto put = [&](float* all, const Four& four) { *reinterpret_cast<Four*>(all + first) = four; };
    const Four gradients = get(job.gradients + first);
    Four values = get(job.weights + first), means = get(job.means + first), squares = get(job.squares + first);
    Four steps = get(job.steps + first), settling = {}, noise = {}, shown;
    if (job.rounds()) {
      settling = get(job.settling_draws(first));
      noise = get(job.noise_draws(first));
    }
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      Weights<float> each{values.at[i], gradients.at[i], means.at[i], squares.at[i],
                          steps.at[i],  settling.at[i],  noise.at[i], first + i < job.matrix_weights};
      shown.at[i] = each.update(job);
      values.at[i] = each.value;
      means.at[i] = each.mean;
      squares.at[i] = each.square;
      steps.at[i] = each.steps;
    }
    put(job.weights, values);
    put(job.gradients, {});
    put(job.means, means);
    put(job.squares, squares);
    put(job.steps, steps);
    if (job.rounds()) put(job.shown, shown);
  }
};

struct IsWanted {
  __device__ __forceinline__ bool operator()(int place) const { return place >= 0; }
};

}  // namespace

void run_neural_task(const NeuralTask& task, const Scratch& scratch, cudaStream_t stream) {
  std::visit([&](const auto& each) { run_items(each, scratch, stream); }, task);
}

void update(const UpdateJob& job, cudaStream_t stream) { run_items(FourWeights{job}, {}, stream); }

void compact(const int* numbers, int size, int* kept, int* count, const Scratch& scratch, cudaStream_t stream) {
  std::size_t bytes = 0;
  cub::DeviceSelect::If(nullptr, bytes, numbers, kept, count, size, IsWanted(), stream);
  cub::DeviceSelect::If(scratch(bytes / sizeof(double) + 1), bytes, numbers, kept, count, size, IsWanted(), stream);
}

}  // namespace diffdvr::cuda
