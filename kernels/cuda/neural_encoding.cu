// Encodings and their derivatives. A thread takes a point; of a grid, one slice, so that its level stays in the cache.
#include <cuda_fp16.h>

#include "kernels/cuda/items.cuh"
#include "kernels/cuda/neural.hpp"
#include "kernels/neural/fixed_encodings.hpp"
#include "kernels/neural/grid_encoding.hpp"

namespace diffdvr {
inline namespace scalar {

__device__ __forceinline__ float2 two_halves(unsigned bits) {
  return __half22float2(*reinterpret_cast<__half2*>(&bits));
}

__device__ __forceinline__ float2 fetch_row(const TableView& table, const GridSlice& slice, std::uint32_t row) {
  const std::uint32_t place = slice.weight(row);
  const bool is_pair = table.is_aligned && slice.has_two();
  if (table.is_half) {
    const __half* first = static_cast<const __half*>(table.weights) + place;
    if (is_pair) return two_halves(__ldg(reinterpret_cast<const unsigned*>(first)));
    return {__half2float(first[0]), slice.has_two() ? __half2float(first[1]) : 0};
  }
  const float* first = static_cast<const float*>(table.weights) + place;
  return is_pair ? __ldg(reinterpret_cast<const float2*>(first)) : float2{first[0], slice.has_two() ? first[1] : 0};
}

/// The cache looks up one address a cycle. Three times in four, the 16 bytes that hold one row hold the other too.
__device__ __forceinline__ Rgba<float> fetch_pair(const TableView& table, const GridSlice& slice, std::uint32_t first,
                                                  std::uint32_t second) {
  if (!table.is_half || !table.is_aligned || slice.features != 2) {
    const float2 a = fetch_row(table, slice, first), b = fetch_row(table, slice, second);
    return {a.x, a.y, b.x, b.y};
  }
  const unsigned* rows = static_cast<const unsigned*>(table.weights) + slice.level.first_weight / 2;
  const uint4 four = __ldg(reinterpret_cast<const uint4*>(rows) + first / 4);
  const auto pick = [&](std::uint32_t row) {
    return (row & 2) != 0 ? ((row & 1) != 0 ? four.w : four.z) : ((row & 1) != 0 ? four.y : four.x);
  };
  const bool is_apart = (first ^ second) >= 4;
  const unsigned other = is_apart ? __ldg(rows + second) : 0;
  const float2 a = two_halves(pick(first)), b = two_halves(is_apart ? other : pick(second));
  return {a.x, a.y, b.x, b.y};
}

}  // namespace scalar

namespace cuda {
namespace {

constexpr int point_threads = batch_alignment;

template <class Real>
__device__ __forceinline__ Points<Real> own_point() {
  return {static_cast<std::int64_t>(blockIdx.x) * point_threads + threadIdx.x};
}

template <class Real, int Axes>
__global__ void __launch_bounds__(point_threads) grid_kernel(const __grid_constant__ EncodingJob job) {
  encode_grid<Axes>(job, GridSlice(job, blockIdx.y), own_point<Real>());
}

template <class Real, int Axes>
__global__ void __launch_bounds__(point_threads) grid_backward_kernel(const __grid_constant__ EncodingJob job) {
  for (int slice = 0; slice < job.part.slices(); ++slice)
    grid_backward<Axes>(job, GridSlice(job, slice), own_point<Real>());
}

template <class Real, bool Backward>
__global__ void __launch_bounds__(point_threads) fixed_kernel(const __grid_constant__ EncodingJob job) {
  if constexpr (Backward) fixed_backward(job, own_point<Real>());
  if constexpr (!Backward) encode_fixed(job, own_point<Real>());
}

/// For each slice, a bound on any of its sums.
template <class Real, int Axes>
struct TableBounds {
  static constexpr int width = 1;

  EncodingJob job;
  double* sums;

  DVR_INLINE std::int64_t groups() const { return job.part.slices(); }
  DVR_INLINE std::int64_t count() const { return job.points.length; }

  __device__ __forceinline__ void add(std::int64_t index, std::int64_t point, double* sum) const {
    const GridSlice slice(job, static_cast<int>(index));
    const Points<Real> at{point};
    const FeaturePair<Real> d = d_pair(job, slice, at);
    if constexpr (std::is_same_v<Real, float>) {
      sum[0] += abs(d.first) + abs(d.second);  // the corners' shares add up to 1
    } else {
      const GridCell<Real, Axes> cell(job, slice.level, at);
      for (int side = 0; side < 2; ++side)
        table_terms(cell, d, side, [&](std::uint32_t /*row*/, float a, float b) { sum[0] += abs(a) + abs(b); });
    }
  }
};

/// Successive points often share a cell. Then the first of them takes the others' terms, which become 0.
template <int Count>
__device__ __forceinline__ void merge_runs(const std::uint32_t (&rows)[Count], long long (&counts)[Count]) {
  const unsigned lane = threadIdx.x % warp;
  bool follows = (__shfl_up_sync(~0U, rows[0], 2) == rows[0]) & (lane >= 2);
  if (__popc(__ballot_sync(~0U, follows)) < 8) return;
#pragma unroll
  for (int i = 1; i < Count; ++i) follows &= __shfl_up_sync(~0U, rows[i], 2) == rows[i];
  const unsigned followers = __ballot_sync(~0U, follows) >> lane >> 2;
  for (int distance = 2; distance < warp; distance *= 2) {
    const unsigned span = 0x5555'5555U & ((1U << distance) - 1);
    const bool takes = (followers & span) == span;
    if (!__any_sync(~0U, takes)) break;
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      const long long other = __shfl_down_sync(~0U, counts[i], distance);
      counts[i] += takes ? other : 0;
    }
  }
#pragma unroll
  for (int i = 0; i < Count; ++i) counts[i] = follows ? 0 : counts[i];
}

/// Two threads take a point, one for each side of the first axis. Their rows are mostly neighbours, which the cache
/// then adds to in one step.
template <class Real, int Axes>
__global__ void __launch_bounds__(2 * point_threads)
    table_kernel(const __grid_constant__ EncodingJob job, const __grid_constant__ TableSumsView sums) {
  constexpr int corners = 1 << (Axes - 1);
  const float root = sums.roots[blockIdx.y];
  const GridSlice slice(job, blockIdx.y);
  const Points<Real> at{static_cast<std::int64_t>(blockIdx.x) * point_threads + threadIdx.x / 2};
  const GridCell<Real, Axes> cell(job, slice.level, at);
  const auto add = [&](std::uint32_t place, long long count) {
    if (count != 0) atomicAdd(reinterpret_cast<unsigned long long*>(sums.counts + place), count);
  };
  std::uint32_t places[corners];
  float firsts[corners], seconds[corners];
  int corner = 0;
  table_terms(cell, d_pair(job, slice, at), threadIdx.x % 2, [&](std::uint32_t row, float first, float second) {
    places[corner] = slice.weight(row);
    firsts[corner] = first == 0 ? 0 : first * root * root;
    seconds[corner++] = second == 0 ? 0 : second * root * root;
  });
  if (!sums.is_packed) {
#pragma unroll
    for (int i = 0; i < corners; ++i) {
      add(places[i], __float2ll_rn(firsts[i]));
      if (slice.has_two()) add(places[i] + 1, __float2ll_rn(seconds[i]));
    }
    return;
  }
  long long counts[corners];
#pragma unroll
  for (int i = 0; i < corners; ++i) counts[i] = __float2int_rn(firsts[i]) + __float2int_rn(seconds[i]) * (1LL << 32);
  merge_runs(places, counts);
#pragma unroll
  for (int i = 0; i < corners; ++i) add(places[i] / 2, counts[i]);
}

/// From each slice's bound, the square root of the counts in 1. One bit is spare for the terms' rounding.
struct ChooseUnits {
  TableSumsView sums;
  int slices;

  DVR_INLINE std::int64_t count() const { return slices; }

  __device__ __forceinline__ void operator()(std::int64_t slice) const {
    sums.roots[slice] = static_cast<float>(rsqrt(sums.bounds[slice] * (sums.is_packed ? 0x1p-30 : 0x1p-61)));
  }
};

/// A thread takes a slice's row. If the terms were not finite, the whole slice becomes NaN.
__global__ void collect_kernel(const __grid_constant__ EncodingJob job, const __grid_constant__ TableSumsView sums,
                               float* d_table) {
  const GridSlice slice(job, blockIdx.y);
  const float root = 1 / sums.roots[blockIdx.y];
  if (root == 0) return;
  for (std::uint32_t row = blockIdx.x * blockDim.x + threadIdx.x; row < slice.level.rows;
       row += gridDim.x * blockDim.x) {
    const std::uint32_t place = slice.weight(row);
    std::int64_t* counts = sums.counts + (sums.is_packed ? place / 2 : place);
    const bool has_two_counts = slice.has_two() && !sums.is_packed;
    std::int64_t first = counts[0], second = has_two_counts ? counts[1] : 0;
    if (first == 0 && second == 0 && isfinite(root)) continue;
    const float2 before{d_table[place], slice.has_two() ? d_table[place + 1] : 0};
    counts[0] = 0;
    if (has_two_counts) counts[1] = 0;
    if (sums.is_packed) {
      second = (first - static_cast<int>(first)) >> 32;
      first = static_cast<int>(first);
    }
    d_table[place] = before.x + static_cast<float>(first) * root * (root + 0 * root);
    if (slice.has_two()) d_table[place + 1] = before.y + static_cast<float>(second) * root * (root + 0 * root);
  }
}

struct ToHalves {
  const float* floats;
  std::int64_t size;
  std::uint16_t* halves;

  DVR_INLINE std::int64_t count() const { return (size + 3) / 4; }

  __device__ __forceinline__ void operator()(std::int64_t group) const {
    const auto half = [&](int i) {
      return 4 * group + i < size ? __half_as_ushort(__float2half(floats[4 * group + i])) : 0;
    };
    reinterpret_cast<uint2*>(halves)[group] = {static_cast<unsigned>(half(0) | half(1) << 16),
                                               static_cast<unsigned>(half(2) | half(3) << 16)};
  }
};

unsigned point_blocks(const EncodingJob& job) { return job.points.length / point_threads; }

/// Calls `action` with the job's lane type.
template <class Action>
void with_lanes(const EncodingJob& job, Action action) {
  if (job.points.tangents != nullptr) return action(Dual<float>());
  action(0.0F);
}

template <class Real>
struct GridLaunch {
  const EncodingJob& job;
  cudaStream_t stream;

  template <int Axes>
  void encode() const {
    grid_kernel<Real, Axes><<<dim3(point_blocks(job), job.part.slices()), point_threads, 0, stream>>>(job);
  }

  template <int Axes>
  void backward() const {
    grid_backward_kernel<Real, Axes><<<point_blocks(job), point_threads, 0, stream>>>(job);
  }

  template <int Axes>
  void add_terms(const TableSumsView& sums, const Scratch& scratch) const {
    run_items(TableBounds<Real, Axes>{job, sums.bounds}, scratch, stream);
    run_items(ChooseUnits{sums, job.part.slices()}, scratch, stream);
    table_kernel<Real, Axes><<<dim3(point_blocks(job), job.part.slices()), 2 * point_threads, 0, stream>>>(job, sums);
  }
};

}  // namespace

void to_halves(const float* floats, std::int64_t size, std::uint16_t* halves, cudaStream_t stream) {
  run_items(ToHalves{floats, size, halves}, {}, stream);
}

void encode(const EncodingJob& job, cudaStream_t stream) {
  const bool is_grid = job.part.kind == EncodingPart::Kind::grid;
  with_lanes(job, [&]<class Real>(Real) {
    const GridLaunch<Real> launch{job, stream};
    if (is_grid) with_axes(job.part, [&](auto axes) { launch.template encode<decltype(axes)::value>(); });
    if (!is_grid || job.part.padding > 0)
      fixed_kernel<Real, false><<<point_blocks(job), point_threads, 0, stream>>>(job);
  });
}

void encoding_backward(const EncodingJob& job, cudaStream_t stream) {
  const bool is_grid = job.part.kind == EncodingPart::Kind::grid;
  with_lanes(job, [&]<class Real>(Real) {
    const GridLaunch<Real> launch{job, stream};
    if (is_grid) with_axes(job.part, [&](auto axes) { launch.template backward<decltype(axes)::value>(); });
    if (!is_grid) fixed_kernel<Real, true><<<point_blocks(job), point_threads, 0, stream>>>(job);
  });
}

void table_backward(const EncodingJob& job, const TableSumsView& sums, float* d_table, const Scratch& scratch,
                    cudaStream_t stream) {
  with_lanes(job, [&]<class Real>(Real) {
    const GridLaunch<Real> launch{job, stream};
    with_axes(job.part, [&](auto axes) { launch.template add_terms<decltype(axes)::value>(sums, scratch); });
  });
  const unsigned blocks = blocks_for(job.part.weight_count / job.part.columns, 2 * threads);
  collect_kernel<<<dim3(blocks, job.part.slices()), threads, 0, stream>>>(job, sums, d_table);
}

}  // namespace cuda
}  // namespace diffdvr
