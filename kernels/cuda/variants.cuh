// Which compiled kernel serves a job: one of its own for a hot combination, and a general one for the rest.
//
// A variant tells whether it `serves` a job, and makes the job's medium on the GPU.
#pragma once

#include "kernels/cuda/tile_threads.cuh"
#include "kernels/march/march.hpp"

namespace diffdvr::cuda {

/// With the transfer function at the start of the block's shared memory.
template <class FieldType, template <class> class Transfer, Optics Kept = Optics::beer_lambert, bool Shaded = false>
struct Hot {
  using AnyField = FieldType;
  using View = typename AnyField::View;
  static constexpr int max_rows = 1500;  ///< 23 KiB: more would crowd out other blocks, and the texture cache
  /// Left to choose, the compiler gives a lit render so many registers that only two blocks fit, which is slower.
  static constexpr int min_render_blocks = Shaded ? 3 : 0;

  static bool serves(const RenderJob<float>& job, const View& view) {
    return AnyField::serves(view) && Transfer<float>::serves(job.transfer.kind) && job.march.optics == Kept &&
           job.is_shaded() == Shaded && job.transfer.row_count() <= max_rows && job.march.brick.whole_depth == 0;
  }

  DVR_INLINE static int bin_count(const TransferView<float>& transfer) {
    return transfer.kind == TransferKind::uneven_table ? static_cast<int>(transfer.last_bin) + 1 : 0;
  }

  DVR_INLINE static int shared_bytes(const TransferView<float>& transfer) {
    return transfer.row_count() * sizeof(Rgba<float>) + bin_count(transfer) * sizeof(int);
  }

  /// The whole block calls this.
  __device__ __forceinline__ static Medium<AnyField, Transfer<float>, Shaded> medium(const RenderJob<float>& job,
                                                                                     const View& view) {
    TransferView<float> transfer = job.transfer;
    Rgba<float>* rows = shared_memory<Rgba<float>>(0);
    int* bins = reinterpret_cast<int*>(rows + transfer.row_count());
    for (int i = threadIdx.x; i < transfer.row_count(); i += tile_threads) rows[i] = transfer.rows[i];
    for (int i = threadIdx.x; i < bin_count(transfer); i += tile_threads) bins[i] = transfer.bins[i];
    __syncthreads();
    transfer.rows = rows;
    transfer.bins = bins;
    return {{view}, {transfer}, Kept, true};
  }
};

template <class FieldType, template <class> class Transfer, bool Shaded = false>
struct General {
  using AnyField = FieldType;
  using View = typename AnyField::View;
  static constexpr int min_render_blocks = 0;

  template <class Number>
  static bool serves(const RenderJob<Number>& job, const View& view) {
    return AnyField::serves(view) && job.is_shaded() == Shaded;
  }

  template <class Number>
  DVR_INLINE static int shared_bytes(const TransferView<Number>& /*transfer*/) {
    return 0;
  }

  template <class Number>
  __device__ __forceinline__ static Medium<AnyField, Transfer<Number>, Shaded> medium(const RenderJob<Number>& job,
                                                                                      const View& view) {
    return {{view}, {job.transfer}, job.march.optics};
  }
};

/// A list of variants, and of further lists.
template <class... Each>
struct Variants {};

/// Launches the kernel in the first variant that serves the job. Returns false if none does.
template <class Kernel, class Variant, class Job, class View>
bool launch_first(Variant /*variant*/, const Job& job, const View& view, cudaStream_t stream) {
  if (!Variant::serves(job, view)) return false;
  Kernel::template launch<Variant>(job, view, stream);
  return true;
}

template <class Kernel, class... Each, class Job, class View>
bool launch_first(Variants<Each...> /*list*/, const Job& job, const View& view, cudaStream_t stream) {
  return (launch_first<Kernel>(Each(), job, view, stream) || ...);
}

}  // namespace diffdvr::cuda
