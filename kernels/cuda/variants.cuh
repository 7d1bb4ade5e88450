// Which kernel serves a job: one of its own for each hot combination, and a general one for the rest.
#pragma once

#include "kernels/cuda/texture_grid.cuh"
#include "kernels/cuda/tile_threads.cuh"
#include "kernels/march.hpp"

namespace diffdvr::cuda {

/// Trilinear, with the transfer function at the start of the block's shared memory.
template <class Grid, class Transfer, Optics Kept, bool Shaded = false>
struct Hot {
  DVR_INLINE static int bin_count(const TransferView<float>& transfer) {
    return transfer.kind == TransferKind::uneven_table ? static_cast<int>(transfer.last_bin) + 1 : 0;
  }

  DVR_INLINE static int shared_bytes(const TransferView<float>& transfer) {
    return transfer.row_count() * sizeof(Rgba<float>) + bin_count(transfer) * sizeof(int);
  }

  /// The whole block calls this.
  __device__ __forceinline__ static Medium<Grid, Transfer, Shaded> medium(const RenderJob<float>& job) {
    TransferView<float> transfer = job.transfer;
    Rgba<float>* rows = shared_memory<Rgba<float>>(0);
    int* bins = reinterpret_cast<int*>(rows + transfer.row_count());
    for (int i = threadIdx.x; i < transfer.row_count(); i += tile_threads) rows[i] = transfer.rows[i];
    for (int i = threadIdx.x; i < bin_count(transfer); i += tile_threads) bins[i] = transfer.bins[i];
    __syncthreads();
    transfer.rows = rows;
    transfer.bins = bins;
    return {{job.grid}, {transfer}, Filter::trilinear, Kept};
  }
};

template <class Grid, template <class> class Transfer, bool Shaded = false>
struct General {
  template <class Number>
  DVR_INLINE static int shared_bytes(const TransferView<Number>& /*transfer*/) {
    return 0;
  }

  template <class Number>
  __device__ __forceinline__ static Medium<Grid, Transfer<Number>, Shaded> medium(const RenderJob<Number>& job) {
    return {{job.grid}, {job.transfer}, job.grid.filter, job.march.optics};
  }
};

/// Calls `launch` with a value of the variant's type, for a job on densities.
template <class Number, class Launch>
void with_general_densities(const RenderJob<Number>& job, Launch launch) {
  if (job.is_shaded()) return launch(General<AnyGrid, AnyTransfer, true>());
  launch(General<AnyGrid, AnyTransfer>());
}

/// The same for any job.
template <class Number, class Launch>
void with_general_variant(const RenderJob<Number>& job, Launch launch) {
  if (job.transfer.kind == TransferKind::preshaded) return launch(General<AnyColorGrid, Preshaded>());
  with_general_densities(job, launch);
}

template <class Grid, Optics Kept, class Launch>
void with_transfer_kind(TransferKind kind, Launch launch) {
  if constexpr (std::is_same_v<Grid, ColorGrid>) {
    launch(Hot<Grid, Preshaded<float>, Kept>());
  } else {
    if (kind == TransferKind::even_table) return launch(Hot<Grid, EvenTable<float>, Kept>());
    if (kind == TransferKind::uneven_table) return launch(Hot<Grid, UnevenTable<float>, Kept>());
    if (kind == TransferKind::ramp) return launch(Hot<Grid, Ramp<float>, Kept>());
    launch(Hot<Grid, Gaussians<float>, Kept>());
  }
}

/// The same for a job on one of `Grids`. Returns false if no hot variant serves it.
template <class... Grids, class Launch>
bool with_hot_variant(const RenderJob<float>& job, Launch launch) {
  constexpr int most_shared_rows = 1500;  // 23 KiB: more would crowd out other blocks, and the texture cache
  if (job.grid.filter != Filter::trilinear || job.march.optics == Optics::alpha) return false;
  if (job.transfer.row_count() > most_shared_rows) return false;
  const auto launch_on = [&]<class Grid>(Grid*) {
    if (job.grid.layout != Grid::layout) return false;
    if (job.is_shaded()) {  // next to the gradient's fetches, a choice of transfer function costs little
      if constexpr (!std::is_same_v<Grid, ColorGrid>)
        launch(Hot<Grid, AnyTransfer<float>, Optics::beer_lambert, true>());
    } else if (job.march.optics == Optics::depth_only) {
      with_transfer_kind<Grid, Optics::depth_only>(job.transfer.kind, launch);
    } else {
      with_transfer_kind<Grid, Optics::beer_lambert>(job.transfer.kind, launch);
    }
    return true;
  };
  return (launch_on(static_cast<Grids*>(nullptr)) || ...);
}

template <class Launch>
void with_variant(const RenderJob<float>& job, Launch launch) {
  if (!with_hot_variant<FaceGrid, LayeredGrid, ColorGrid>(job, launch)) with_general_variant(job, launch);
}

}  // namespace diffdvr::cuda
