#include "kernels/cuda/launch.hpp"
#include "kernels/cuda/tile_replay.cuh"
#include "kernels/integer_sums.hpp"

namespace diffdvr::cuda {
namespace {

template <class Variant, int Copies>
__global__ void __launch_bounds__(tile_threads) transfer_kernel(const __grid_constant__ TransferAdjointJob job) {
  if (!is_mine(job.share)) return;
  const auto medium = Variant::medium(job);
  auto replay = replay_of(job, medium, ThreadPixel());
  int* counts = shared_memory<int>(Variant::shared_bytes(job.transfer));
  const int count = 4 * job.transfer.slot_count();
  const TableSums sums{counts, Copies, {job.sums, start_sums(counts, count * Copies, replay.most())}, job.sums.counts};
  const int copy = static_cast<int>(threadIdx.x) & (Copies - 1);
  while (__syncthreads_or(replay.has_samples_before(replay.ray.steps))) {
    replay.to_transfer(medium, replay.next + TransferAdjointJob::samples_a_round,
                       [&](bool, int slot, float weight, const Rgba<float>& by_sample) {
                         sums.add(true, copy, slot, weight, by_sample, medium.optics);
                       });
    __syncthreads();
    for (int index = threadIdx.x; index < count; index += tile_threads) sums.flush(index);
  }
}

template <int Copies>
auto launcher(const TransferAdjointJob& job) {
  return [&job]<class Variant>(Variant) {
    const int sums = job.transfer.slot_count() * 4 * Copies * sizeof(int);
    launch_tiles(transfer_kernel<Variant, Copies>, Variant::shared_bytes(job.transfer) + sums, job);
  };
}

}  // namespace

void run(const TransferAdjointJob& job) {
  constexpr int room = 2304;  // for slots times copies, in 36 KiB
  const int slots = job.transfer.slot_count();
  if (16 * slots <= room && with_hot_variant<FaceGrid, LayeredGrid>(job, launcher<16>(job))) return;
  if (4 * slots <= room) return with_general_densities(job, launcher<4>(job));
  with_general_densities(job, launcher<0>(job));
}

}  // namespace diffdvr::cuda
