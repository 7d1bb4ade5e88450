// The GPU's kernels for neural models. Each is queued on the stream; the caller checks for errors.
#pragma once

#include "kernels/cuda/arrays.hpp"
#include "kernels/neural/model_kernels.hpp"

namespace diffdvr::cuda {

void run_neural_task(const NeuralTask& task, const Scratch& scratch, cudaStream_t stream);
void update(const UpdateJob& job, cudaStream_t stream);
void compact(const int* numbers, int size, int* kept, int* count, const Scratch& scratch, cudaStream_t stream);
void run(const RayTask& task, const TapeView& tape, cudaStream_t stream);

void to_halves(const float* floats, std::int64_t size, std::uint16_t* halves, cudaStream_t stream);
void encode(const EncodingJob& job, cudaStream_t stream);
void encoding_backward(const EncodingJob& job, cudaStream_t stream);

/// The derivative by a table is summed as integers. A slice's unit comes from the sum of its terms' magnitudes.
struct TableSumsView {
  std::int64_t* counts;  ///< zero before and after
  bool is_packed;        ///< each holds the two sums of a slice's row, in 32 bits each; else one
  double* bounds;        ///< for each slice
  float* roots;          ///< likewise: the square root of the counts in 1, which itself may overflow
};

void table_backward(const EncodingJob& job, const TableSumsView& sums, float* d_table, const Scratch& scratch,
                    cudaStream_t stream);

/// The fused network's layout. Its matrices are cut into tiles of 16 x 16, each in the order of a warp's registers.
struct NetworkLayout {
  static constexpr int tile = 16, tile_size = tile * tile;
  static constexpr int strip = 32;       ///< points of one warp
  static constexpr int row_length = 40;  ///< of a strip in shared memory: the padding spreads its rows over the banks

  Mlp mlp;
  Precision precision;

  DVR_INLINE static int tiles_of(int count) { return (count + tile - 1) / tile; }
  DVR_INLINE int row_tiles(int layer) const { return tiles_of(mlp.rows(layer)); }
  DVR_INLINE int column_tiles(int layer) const { return tiles_of(mlp.columns(layer)); }
  DVR_INLINE int first_tile(int layer) const {
    return layer == 0 ? 0 : row_tiles(0) * (column_tiles(0) + (layer - 1) * row_tiles(0));
  }
  DVR_INLINE int tile_count() const {
    return first_tile(mlp.hidden_layers) + row_tiles(mlp.hidden_layers) * column_tiles(mlp.hidden_layers);
  }
  /// The numbers of one layer's strip.
  DVR_INLINE int strip_size() const {
    const int inner = mlp.inputs > mlp.rows(0) ? mlp.inputs : mlp.rows(0);
    return tiles_of(inner > mlp.outputs ? inner : mlp.outputs) * tile * row_length;
  }
  /// What a warp keeps of its hidden layers for the way back.
  DVR_INLINE int kept_size() const { return mlp.hidden_layers * row_tiles(0) * tile * strip; }

  int number_bytes() const { return precision == Precision::half ? 2 : 4; }
  int warp_bytes(bool goes_back) const { return (goes_back ? 3 : 2) * strip_size() * number_bytes(); }
};

struct NetworkLaunch {
  NetworkLayout layout;
  NetworkJob job;
  int blocks, warps;     ///< blocks take the batch's strips in turn
  int max_shared_bytes;  ///< that the GPU allows a block
  void* tiles;           ///< of the matrices, then of their transposes
  void* kept;            ///< for each warp
  float* partial_sums;   ///< of the derivative by the matrices, in tiles, for each block
};

void tile_matrices(const NetworkLayout& layout, const float* weights, void* tiles, cudaStream_t stream);
void run_network(const NetworkLaunch& launch, cudaStream_t stream);

inline bool fits_in_registers(const Mlp& mlp) {
  return mlp.inputs <= 32 && (mlp.neurons == 16 || mlp.neurons == 32 || mlp.neurons == 64) && mlp.hidden_layers >= 1 &&
         mlp.activation == Activation::relu && mlp.outputs <= 8;
}

/// What `run_network` takes for such a one. It needs no `kept`, and sets its partial sums in place of adding to them.
struct SmallNetwork {
  static constexpr int block_points = 64, resident_blocks = 3;

  static bool serves(const NetworkLayout& layout) {
    return layout.precision == Precision::half && fits_in_registers(layout.mlp) && layout.mlp.hidden_layers <= 2;
  }
  static void run(const NetworkLaunch& launch, cudaStream_t stream);
};

/// From points to outputs in one kernel, in halves.
struct FusedLaunch {
  static constexpr int max_levels = 16;

  static bool serves(const Architecture& architecture);

  Mlp mlp;
  const void* tiles;
  const unsigned* table;  ///< a row's two halves in each
  Columns points, outputs;
  int level_count;
  GridLevel levels[max_levels];
};

void infer(const FusedLaunch& launch, cudaStream_t stream);

}  // namespace diffdvr::cuda
