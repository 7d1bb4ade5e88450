// Which kernel serves a job: one of its own for each hot combination, and a general one for the rest.
#pragma once

#include <cstddef>

#include "kernels/cuda/texture_grid.cuh"
#include "kernels/march.hpp"

namespace diffdvr::cuda {

template <class Number>
DVR_INLINE int row_count(const TransferView<Number>& transfer) {
  const bool peaks = transfer.kind == TransferKind::gaussians;
  return transfer.count * (peaks ? TransferView<Number>::rows_per_peak : TransferView<Number>::rows_per_segment);
}

template <class Number>
DVR_INLINE int bin_count(const TransferView<Number>& transfer) {
  return transfer.kind == TransferKind::uneven_table ? TransferView<Number>::last_bin + 1 : 0;
}

/// Trilinear and Beer-Lambert, with the transfer function in shared memory.
template <class Grid, class Transfer>
struct Hot {
  static std::size_t shared_bytes(const TransferView<float>& transfer) {
    return row_count(transfer) * sizeof(Rgba<float>) + bin_count(transfer) * sizeof(int);
  }

  /// The whole block calls this.
  __device__ __forceinline__ static Medium<Grid, Transfer> medium(const RenderJob<float>& job, Rgba<float>* shared) {
    TransferView<float> transfer = job.transfer;
    int* bins = reinterpret_cast<int*>(shared + row_count(transfer));
    for (int i = threadIdx.x; i < row_count(transfer); i += blockDim.x) shared[i] = transfer.rows[i];
    for (int i = threadIdx.x; i < bin_count(transfer); i += blockDim.x) bins[i] = transfer.bins[i];
    __syncthreads();
    transfer.rows = shared;
    transfer.bins = bins;
    return {{job.grid}, {transfer}, Filter::trilinear, Blending::beer_lambert};
  }
};

template <class Grid, template <class> class Transfer>
struct General {
  template <class Number>
  static std::size_t shared_bytes(const TransferView<Number>& /*transfer*/) {
    return 0;
  }

  template <class Number>
  __device__ __forceinline__ static Medium<Grid, Transfer<Number>> medium(const RenderJob<Number>& job,
                                                                          Rgba<float>* /*shared*/) {
    return {{job.grid}, {job.transfer}, job.grid.filter, job.march.blending};
  }
};

template <class Number, class Launch>
void with_general_variant(const RenderJob<Number>& job, Launch launch) {
  if (job.grid.layout == VoxelLayout::rgba) return launch(General<PlainGrid<Rgba<float>>, Preshaded>());
  launch(General<AnyGrid, AnyTransfer>());
}

template <class Grid, class Launch>
void with_hot_variant(TransferKind kind, Launch launch) {
  if (kind == TransferKind::even_table) return launch(Hot<Grid, EvenTable<float>>());
  if (kind == TransferKind::uneven_table) return launch(Hot<Grid, UnevenTable<float>>());
  launch(Hot<Grid, Gaussians<float>>());
}

/// Calls `launch` with a value of the variant's type.
template <class Launch>
void with_variant(const RenderJob<float>& job, Launch launch) {
  constexpr int most_shared_rows = 1600;  // 25 KiB: more would crowd out other blocks, and the texture cache
  if (job.grid.filter == Filter::trilinear && job.march.blending == Blending::beer_lambert &&
      row_count(job.transfer) <= most_shared_rows) {
    if (job.grid.layout == VoxelLayout::face_texture) return with_hot_variant<FaceGrid>(job.transfer.kind, launch);
    if (job.grid.layout == VoxelLayout::layered_texture) {
      return with_hot_variant<LayeredGrid>(job.transfer.kind, launch);
    }
  }
  with_general_variant(job, launch);
}

}  // namespace diffdvr::cuda
