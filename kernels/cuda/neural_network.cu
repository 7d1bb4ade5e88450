// Any network in one kernel, forward or forward and backward. A warp takes a strip of 32 points through all layers,
// with its activations in shared memory as [neuron, point]. The idea is that of Mueller, Rousselle, Novak and Keller,
// "Real-time Neural Radiance Caching for Path Tracing", 2021.
#include "kernels/cuda/neural.hpp"
#include "kernels/cuda/register_layer.cuh"
#include "kernels/neural/activation.hpp"

namespace diffdvr::cuda {
namespace {

constexpr int tile = NetworkLayout::tile, strip = NetworkLayout::strip, row_length = NetworkLayout::row_length;
constexpr int warp_size = 32, max_warps = batch_alignment / strip;

using Sums = WarpTile<float>;

/// Where a number of the tiles belongs.
struct TiledPlace {
  int layer = 0, row, column;

  __device__ TiledPlace(const NetworkLayout& layout, int index, bool is_transposed) {
    const int tile_index = index / NetworkLayout::tile_size, lane = index / 8 % warp_size, i = index % 8;
    while (layer < layout.mlp.hidden_layers && layout.first_tile(layer + 1) <= tile_index) ++layer;
    const int own = tile_index - layout.first_tile(layer);
    const int across = is_transposed ? layout.row_tiles(layer) : layout.column_tiles(layer);
    const int outer = own / across * tile + Sums::row(i, lane), inner = own % across * tile + Sums::column(i, lane);
    row = is_transposed ? inner : outer;
    column = is_transposed ? outer : inner;
  }

  /// Among the weights; -1 in the padding.
  __device__ int weight(const Mlp& mlp) const {
    const bool is_inside = row < mlp.rows(layer) && column < mlp.columns(layer);
    return is_inside ? mlp.first_weight(layer) + row * mlp.columns(layer) + column : -1;
  }
};

template <class T>
__global__ void tile_kernel(const __grid_constant__ NetworkLayout layout, const float* weights, T* tiles) {
  const int index = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int weight = TiledPlace(layout, index, blockIdx.y == 1).weight(layout.mlp);
  tiles[blockIdx.y * gridDim.x * blockDim.x + index] = static_cast<T>(weight < 0 ? 0 : weights[weight]);
}

template <class T, bool GoesBack>
class StripNetwork {
 public:
  __device__ __forceinline__ StripNetwork(const NetworkLaunch& launch, T* shared)
      : launch_(launch),
        layout_(launch.layout),
        mlp_(layout_.mlp),
        job_(launch.job),
        warp_(static_cast<int>(threadIdx.x) / warp_size),
        warp_stride_((GoesBack ? 3 : 2) * layout_.strip_size()),
        in_(shared + warp_ * warp_stride_),
        out_(in_ + layout_.strip_size()),
        spare_(out_ + layout_.strip_size()),
        scale_(GoesBack ? gradient_scale(job_.max_d_output) : 1) {}

  /// The whole block calls this.
  __device__ __forceinline__ void run(std::int64_t first_of_block) {
    first_ = first_of_block + warp_ * strip;
    load_features(in_);
    for (int layer = 0; layer < mlp_.hidden_layers; ++layer) {
      multiply(layer, false, [&](int m, int n, const Sums& sums) {
        if constexpr (GoesBack) *kept(layer, m, n) = sums.as<T>();
        WarpTile<T> values;
        activate_each(mlp_.activation, sums.at, [&](int i, const Activated<float>& y) { values.at[i] = y.value; });
        values.store(tile_in(out_, m, n), row_length);
      });
      advance();
    }
    multiply(mlp_.hidden_layers, false, [&](int m, int n, const Sums& sums) { finish(m, n, sums); });
    advance();
    if constexpr (GoesBack) backward();
  }

 private:
  __device__ __forceinline__ static T* tile_in(T* numbers, int m, int n) {
    return numbers + (m * row_length + n) * tile;
  }

  __device__ __forceinline__ void advance() {
    __syncwarp();
    T* const used = in_;
    in_ = out_;
    out_ = used;
  }

  __device__ __forceinline__ WarpTile<T>* kept(int layer, int m, int n) const {
    T* own = static_cast<T*>(launch_.kept) + std::int64_t{layout_.kept_size()} * (blockIdx.x * launch_.warps + warp_);
    return reinterpret_cast<WarpTile<T>*>(own) + ((layer * layout_.row_tiles(0) + m) * 2 + n) * warp_size + own_lane();
  }

  __device__ __forceinline__ float& in_batch(const Columns& all, int m, int n, int i) const {
    return all.at(m * tile + Sums::row(i), first_ + n * tile + Sums::column(i));
  }

  __device__ __forceinline__ void load_features(T* numbers) const {
    for (int first_row = 0; first_row < mlp_.inputs; first_row += tile) {
      float features[tile];
#pragma unroll
      for (int row = 0; row < tile; ++row)
        features[row] = __ldcs(&job_.features.at(first_row + row, first_ + own_lane()));
#pragma unroll
      for (int row = 0; row < tile; ++row) numbers[(first_row + row) * row_length + own_lane()] = features[row];
    }
    __syncwarp();
  }

  /// Calls `take(m, n, sums)` for each tile of the layer's matrix, or its transpose, times `in_`.
  template <class Take>
  __device__ __forceinline__ void multiply(int layer, bool is_transposed, Take take) const {
    const int height = is_transposed ? layout_.column_tiles(layer) : layout_.row_tiles(layer);
    const int depth = is_transposed ? layout_.row_tiles(layer) : layout_.column_tiles(layer);
    const auto* matrix = static_cast<const WarpTile<T>*>(launch_.tiles) + own_lane() +
                         (layout_.first_tile(layer) + (is_transposed ? layout_.tile_count() : 0)) * warp_size;
    for (int m = 0; m < height; ++m) {
      Sums sums[2] = {};
#pragma unroll 2
      for (int k = 0; k < depth; ++k, matrix += warp_size) {
        const WarpTile<T> weights = *matrix;
#pragma unroll
        for (int n = 0; n < 2; ++n)
          multiply_add(sums[n], weights, WarpTile<T>::template load<true>(tile_in(in_, k, n), row_length));
      }
#pragma unroll
      for (int n = 0; n < 2; ++n) take(m, n, sums[n]);
    }
  }

  /// Stores the outputs; or to go back, the derivative by their sums.
  __device__ __forceinline__ void finish(int m, int n, const Sums& sums) const {
    WarpTile<T> d_sums;
    Activated<float> results[8];
    activate_each(mlp_.output_activation, sums.at, [&](int i, const Activated<float>& y) { results[i] = y; });
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      const bool is_output = m * tile + Sums::row(i) < mlp_.outputs;
      if constexpr (GoesBack)
        d_sums.at[i] = is_output ? in_batch(job_.d_outputs, m, n, i) * scale_ * results[i].slope : 0;
      if (!GoesBack && is_output) in_batch(job_.outputs, m, n, i) = results[i].value;
    }
    if constexpr (GoesBack) d_sums.store(tile_in(out_, m, n), row_length);
  }

  /// `in_` holds the derivative by a layer's sums, and `spare_` is given its inputs.
  __device__ __forceinline__ void backward() {
    for (int layer = mlp_.hidden_layers; layer > 0; --layer) {
      multiply(layer, true, [&](int m, int n, const Sums& d_values) {
        const Sums sums = kept(layer - 1, m, n)->template as<float>();
        WarpTile<T> values, d_sums;
        activate_each(mlp_.activation, sums.at, [&](int i, const Activated<float>& y) {
          values.at[i] = y.value;
          d_sums.at[i] = d_values.at[i] * y.slope;
        });
        values.store(tile_in(spare_, m, n), row_length);
        d_sums.store(tile_in(out_, m, n), row_length);
      });
      add_matrix_gradient(layer);
      advance();
    }
    multiply(0, true, [&](int m, int n, const Sums& d_features) {
      const float unscale = 1 / scale_;
#pragma unroll
      for (int i = 0; i < 8; i += 2) {
        *reinterpret_cast<float2*>(&in_batch(job_.d_features, m, n, i)) = {d_features.at[i] * unscale,
                                                                           d_features.at[i + 1] * unscale};
      }
    });
    load_features(spare_);
    add_matrix_gradient(0);
    __syncwarp();
  }

  /// Each warp takes some tiles of the matrix, and sums them over the whole block's points.
  __device__ __forceinline__ void add_matrix_gradient(int layer) const {
    if (job_.d_weights == nullptr) return;
    __syncthreads();
    const int across = layout_.column_tiles(layer);
    Sums* totals = reinterpret_cast<Sums*>(launch_.partial_sums) + own_lane() +
                   (std::int64_t{layout_.tile_count()} * blockIdx.x + layout_.first_tile(layer)) * warp_size;
    for (int index = warp_; index < layout_.row_tiles(layer) * across; index += launch_.warps) {
      const Sums before = totals[index * warp_size];
      Sums sums = {};
      for (int other = 0; other < launch_.warps; ++other) {
        const int offset = (other - warp_) * warp_stride_;
#pragma unroll
        for (int n = 0; n < 2; ++n) {
          multiply_add(sums, WarpTile<T>::template load<false>(tile_in(in_ + offset, index / across, n), row_length),
                       WarpTile<T>::template load<false>(tile_in(spare_ + offset, index % across, n), row_length));
        }
      }
#pragma unroll
      for (int i = 0; i < 8; ++i) sums.at[i] += before.at[i];
      totals[index * warp_size] = sums;
    }
    __syncthreads();
  }

  const NetworkLaunch& launch_;
  const NetworkLayout& layout_;
  const Mlp& mlp_;
  const NetworkJob& job_;
  int warp_, warp_stride_;
  T *in_, *out_, *spare_;
  float scale_;
  std::int64_t first_ = 0;
};

template <class T, bool GoesBack>
__global__ void __launch_bounds__(max_warps* warp_size) network_kernel(const __grid_constant__ NetworkLaunch launch) {
  extern __shared__ __align__(16) char shared[];
  StripNetwork<T, GoesBack> network(launch, reinterpret_cast<T*>(shared));
  const std::int64_t points = launch.warps * strip;
  for (std::int64_t first = blockIdx.x * points; first < launch.job.features.length; first += gridDim.x * points)
    network.run(first);
}

/// Eight threads sum one number over the blocks, in a fixed order.
__global__ void total_kernel(const __grid_constant__ NetworkLaunch launch) {
  const int index = static_cast<int>(blockIdx.x * warp_size + threadIdx.x);
  const std::int64_t size = std::int64_t{launch.layout.tile_count()} * NetworkLayout::tile_size;
  __shared__ float parts[8][warp_size];
  float sum = 0;
#pragma unroll 8
  for (int block = static_cast<int>(threadIdx.y); block < launch.blocks; block += 8)
    sum += launch.partial_sums[block * size + index];
  parts[threadIdx.y][threadIdx.x] = sum;
  __syncthreads();
  const int weight = TiledPlace(launch.layout, index, false).weight(launch.layout.mlp);
  if (threadIdx.y != 0 || weight < 0) return;
  for (int part = 1; part < 8; ++part) sum += parts[part][threadIdx.x];
  launch.job.d_weights[weight] += sum / gradient_scale(launch.job.max_d_output);
}

template <class T>
void run_as(const NetworkLaunch& launch, cudaStream_t stream) {
  const bool goes_back = launch.job.d_outputs.values != nullptr;
  const auto kernel = goes_back ? network_kernel<T, true> : network_kernel<T, false>;
  const int bytes = launch.warps * launch.layout.warp_bytes(goes_back);
  if (bytes > 48 << 10)
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, launch.max_shared_bytes);
  kernel<<<launch.blocks, launch.warps * warp_size, bytes, stream>>>(launch);
}

}  // namespace

void tile_matrices(const NetworkLayout& layout, const float* weights, void* tiles, cudaStream_t stream) {
  const dim3 blocks(layout.tile_count(), 2);
  if (layout.precision == Precision::half) {
    tile_kernel<<<blocks, NetworkLayout::tile_size, 0, stream>>>(layout, weights, static_cast<__half*>(tiles));
  } else {
    tile_kernel<<<blocks, NetworkLayout::tile_size, 0, stream>>>(layout, weights, static_cast<float*>(tiles));
  }
}

void run_network(const NetworkLaunch& launch, cudaStream_t stream) {
  const bool is_half = launch.layout.precision == Precision::half;
  (SmallNetwork::serves(launch.layout) ? SmallNetwork::run : is_half ? run_as<__half> : run_as<float>)(launch, stream);
  if (launch.job.d_weights == nullptr) return;
  total_kernel<<<launch.layout.tile_count() * NetworkLayout::tile_size / warp_size, dim3(warp_size, 8), 0, stream>>>(
      launch);
}

}  // namespace diffdvr::cuda
