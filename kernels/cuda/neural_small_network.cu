// A small network of ReLU layers, forward or forward and backward, in registers. A warp takes 16 points. The block's
// warps then share out the tiles of the derivative by the matrices, and keep those sums until the batch is done.
#include "kernels/cuda/neural.hpp"
#include "kernels/cuda/register_layer.cuh"
#include "kernels/neural/activation.hpp"

namespace diffdvr::cuda {
namespace {

constexpr int tile = NetworkLayout::tile, warp_size = 32, warps = SmallNetwork::block_points / tile;

using Sums = WarpTile<float>;

/// This warp's share of the derivative by a matrix of up to `Count` tiles.
template <int Count>
struct MatrixSums {
  Sums at[(Count + warps - 1) / warps] = {};

  template <class Action>
  __device__ __forceinline__ void each(int count, Action action) {
#pragma unroll
    for (int turn = 0; turn * warps < Count; ++turn) {
      if (const int index = turn * warps + static_cast<int>(threadIdx.x) / warp_size; index < count)
        action(index, at[turn]);
    }
  }

  /// Over the block's points, from rows in shared memory.
  __device__ __forceinline__ void add(const __half* d_sums, const __half* inputs, int stride, int height, int across) {
    each(height * across, [&](int index, Sums& sums) {
#pragma unroll
      for (int first = 0; first < SmallNetwork::block_points * stride; first += tile * stride) {
        multiply_add(sums, Halves::load<true>(d_sums + first + index / across * tile, stride),
                     Halves::load<true>(inputs + first + index % across * tile, stride));
      }
    });
  }

  __device__ __forceinline__ void store(Sums* totals, int count) {
    each(count, [&](int index, const Sums& sums) { totals[index * warp_size] = sums; });
  }
};

template <int Width, int Hidden, bool GoesBack>
class WarpNetwork {
 public:
  /// A point's row in shared memory: its features, each hidden layer's values, then the derivative by each layer's
  /// sums.
  static constexpr int stride = (3 + 2 * Hidden * Width) * tile + 8;

  __device__ __forceinline__ WarpNetwork(const NetworkLaunch& launch, __half* rows)
      : launch_(launch),
        job_(launch.job),
        depth_(launch.layout.mlp.inputs / tile),
        scale_(GoesBack ? gradient_scale(job_.max_d_output) : 1),
        rows_(rows) {}

  /// The whole block calls this.
  __device__ __forceinline__ void run(std::int64_t first_of_block) {
    first_ = first_of_block + threadIdx.x / warp_size * tile;
    RegisterLayer<1, 2> features;
#pragma unroll
    for (int i = 0; i < 16; ++i)
      features.at[0][i / 8].at[i % 8] = i / 8 < depth_ ? __ldcs(&in_batch(job_.features, i / 8, i % 8)) : 0.0F;
    const Halves* matrix = matrix_of(0, false);
    RegisterLayer<1, Width> hidden[Hidden];
    hidden[0] = features.next<Width>(matrix, depth_);
    if constexpr (Hidden == 2) hidden[1] = hidden[0].template next<Width>(matrix, Width);
    const auto d_last =
        hidden[Hidden - 1].template times<1>(matrix, Width, [&](const Sums& sums, int /*n*/) { return finish(sums); });
    if constexpr (GoesBack) {
      __syncthreads();
      share(features, 0);
      share(d_last, d_sums_column(Hidden));
      RegisterLayer<1, Width> d_sums = back_through(d_last, Hidden, hidden[Hidden - 1]);
      if constexpr (Hidden == 2) d_sums = back_through(d_sums, 1, hidden[0]);
      store_d_features(d_sums);
      if (job_.d_weights != nullptr) add_matrix_gradients();
    }
  }

  __device__ __forceinline__ void store_matrix_gradients() {
    const NetworkLayout& layout = launch_.layout;
    Sums* totals =
        reinterpret_cast<Sums*>(launch_.partial_sums) + layout.tile_count() * blockIdx.x * warp_size + own_lane();
    of_first_.store(totals, Width * depth_);
    if constexpr (Hidden == 2) of_middle_.store(totals + layout.first_tile(1) * warp_size, Width * Width);
    of_last_.store(totals + layout.first_tile(Hidden) * warp_size, Width);
  }

 private:
  __device__ __forceinline__ static int input_column(int layer) {
    return layer == 0 ? 0 : (2 + (layer - 1) * Width) * tile;
  }
  __device__ __forceinline__ static int d_sums_column(int layer) { return input_column(Hidden + 1 + layer); }

  __device__ __forceinline__ float& in_batch(const Columns& all, int n, int i) const {
    return all.at(n * tile + Sums::column(i), first_ + Sums::row(i));
  }

  __device__ __forceinline__ const Halves* matrix_of(int layer, bool is_transposed) const {
    const NetworkLayout& layout = launch_.layout;
    return static_cast<const Halves*>(launch_.tiles) + own_lane() +
           (layout.first_tile(layer) + (is_transposed ? layout.tile_count() : 0)) * warp_size;
  }

  /// Stores the outputs; or to go back, gives the derivative by their sums.
  __device__ __forceinline__ Halves finish(const Sums& sums) const {
    Activated<float> results[8];
    activate_each(launch_.layout.mlp.output_activation, sums.at,
                  [&](int i, const Activated<float>& y) { results[i] = y; });
    Halves d_sums = {};
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      if (Sums::column(i) >= launch_.layout.mlp.outputs) continue;
      if constexpr (GoesBack) d_sums.at[i] = in_batch(job_.d_outputs, 0, i) * scale_ * results[i].slope;
      if constexpr (!GoesBack) in_batch(job_.outputs, 0, i) = results[i].value;
    }
    return d_sums;
  }

  template <int Count>
  __device__ __forceinline__ void share(const RegisterLayer<1, Count>& layer, int column) const {
#pragma unroll
    for (int n = 0; n < Count; ++n)
      layer.at[0][n].store(rows_ + threadIdx.x / warp_size * tile * stride + column + n * tile, stride);
  }

  /// From the derivative by a layer's sums to that by the sums of the one before, which gave `inputs`.
  template <int Count>
  __device__ __forceinline__ RegisterLayer<1, Width> back_through(const RegisterLayer<1, Count>& d_sums, int layer,
                                                                  const RegisterLayer<1, Width>& inputs) const {
    const Halves* matrix = matrix_of(layer, true);
    const auto before = d_sums.template times<Width>(matrix, Count, [&](const Sums& d_values, int n) {
      Halves gated;
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const __half2 slopes = __hgt2(reinterpret_cast<const __half2*>(inputs.at[0][n].at)[i], __float2half2_rn(0));
        reinterpret_cast<__half2*>(gated.at)[i] =
            __hmul2(slopes, __floats2half2_rn(d_values.at[2 * i], d_values.at[2 * i + 1]));
      }
      return gated;
    });
    share(inputs, input_column(layer));
    share(before, d_sums_column(layer - 1));
    return before;
  }

  __device__ __forceinline__ void store_d_features(const RegisterLayer<1, Width>& d_sums) const {
    const Halves* matrix = matrix_of(0, true);
    const float unscale = 1 / scale_;
    for (int n = 0; n < depth_; ++n) {
      Sums d_features[1] = {};
      d_sums.multiply(matrix, Width, d_features);
#pragma unroll
      for (int i = 0; i < 8; ++i) in_batch(job_.d_features, n, i) = d_features[0].at[i] * unscale;
    }
  }

  __device__ __forceinline__ void add_matrix_gradients() {
    __syncthreads();
    of_first_.add(rows_ + d_sums_column(0), rows_, stride, Width, depth_);
    if constexpr (Hidden == 2) of_middle_.add(rows_ + d_sums_column(1), rows_ + input_column(1), stride, Width, Width);
    of_last_.add(rows_ + d_sums_column(Hidden), rows_ + input_column(Hidden), stride, 1, Width);
  }

  const NetworkLaunch& launch_;
  const NetworkJob& job_;
  int depth_;
  float scale_;
  __half* rows_;
  std::int64_t first_ = 0;
  MatrixSums<2 * Width> of_first_;
  MatrixSums<Width * Width> of_middle_;
  MatrixSums<Width> of_last_;
};

template <int Width, int Hidden, bool GoesBack>
__global__ void __launch_bounds__(warps* warp_size, SmallNetwork::resident_blocks)
    small_network_kernel(const __grid_constant__ NetworkLaunch launch) {
  using Network = WarpNetwork<Width, Hidden, GoesBack>;
  constexpr int points = SmallNetwork::block_points;
  __shared__ __align__(16) __half rows[GoesBack ? points * Network::stride : 1];
  Network network(launch, rows);
  for (std::int64_t first = blockIdx.x * points; first < launch.job.features.length; first += gridDim.x * points)
    network.run(first);
  if (GoesBack && launch.job.d_weights != nullptr) network.store_matrix_gradients();
}

template <int Width>
auto kernel_for(const NetworkLaunch& launch) {
  const bool has_two = launch.layout.mlp.hidden_layers == 2;
  if (launch.job.d_outputs.values == nullptr)
    return has_two ? small_network_kernel<Width, 2, false> : small_network_kernel<Width, 1, false>;
  return has_two ? small_network_kernel<Width, 2, true> : small_network_kernel<Width, 1, true>;
}

}  // namespace

void SmallNetwork::run(const NetworkLaunch& launch, cudaStream_t stream) {
  const int neurons = launch.layout.mlp.neurons;
  const auto kernel = neurons == 16   ? kernel_for<1>(launch)
                      : neurons == 32 ? kernel_for<2>(launch)
                                      : kernel_for<4>(launch);
  kernel<<<launch.blocks, warps * warp_size, 0, stream>>>(launch);
}

}  // namespace diffdvr::cuda
