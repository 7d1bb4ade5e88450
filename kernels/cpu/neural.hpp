// The CPU's kernels for neural models. Each does the points from `first` up to `end` on the calling thread, with the
// best instruction set that the CPU has. Both are multiples of `batch_alignment`.
#pragma once

#include "kernels/march/adjoint_job.hpp"
#include "kernels/neural/update_job.hpp"
#include "kernels/tape/view.hpp"

namespace diffdvr::cpu {

void encode(const EncodingJob& job, std::int64_t first, std::int64_t end);
void encoding_backward(const EncodingJob& job, std::int64_t first, std::int64_t end);
/// For all points. Slices share no weights, so threads can take one each and sum in a fixed order.
void table_backward(const EncodingJob& job, int slice, float* d_table);

void network(const Mlp& mlp, const float* weights, const NetworkJob& job, std::int64_t first, std::int64_t end);
/// Of weights, not points.
void update(const UpdateJob& job, std::int64_t first, std::int64_t end);

void run(const RayTask& task, const TapeView& tape, const Tile& tile);

}  // namespace diffdvr::cpu
