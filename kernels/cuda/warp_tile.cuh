// A matrix of 16 x 16 in a warp's registers, and the product of two on the tensor cores.
#pragma once

#include <cuda_fp16.h>

namespace diffdvr::cuda {

#if __CUDA_ARCH__ >= 750
template <class T>
inline constexpr bool has_tensor_cores = sizeof(T) == 2;
#else
template <class T>
inline constexpr bool has_tensor_cores = false;
#endif

__device__ __forceinline__ int own_lane() { return static_cast<int>(threadIdx.x % 32); }

/// Each lane holds eight numbers, in the places that PTX's mma.m16n8k16 gives them.
template <class T>
struct alignas(16) WarpTile {
  T at[8];

  __device__ __forceinline__ static int row(int i, int lane = own_lane()) { return lane / 4 + (i & 2) * 4; }
  __device__ __forceinline__ static int column(int i, int lane = own_lane()) {
    return lane % 4 * 2 + (i & 1) + (i & 4) * 2;
  }

  /// From rows in shared memory; or with `Transposed`, from columns.
  template <bool Transposed>
  __device__ __forceinline__ static WarpTile load(const T* first, int stride) {
    WarpTile tile;
    if constexpr (has_tensor_cores<T>) {
      const int lane = own_lane(), low = lane & 8, high = (lane & 16) / 2;
      const T* line = first + (lane % 8 + (Transposed ? high : low)) * stride + (Transposed ? low : high);
      const auto address = static_cast<unsigned>(__cvta_generic_to_shared(line));
      auto* words = reinterpret_cast<unsigned*>(tile.at);
      if constexpr (Transposed) {
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                     : "r"(address)
                     : "memory");
      } else {
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                     : "r"(address)
                     : "memory");
      }
    } else {
#pragma unroll
      for (int i = 0; i < 8; ++i)
        tile.at[i] = first[Transposed ? column(i) * stride + row(i) : row(i) * stride + column(i)];
    }
    return tile;
  }

  /// To rows in shared memory.
  __device__ __forceinline__ void store(T* first, int stride) const {
    struct alignas(2 * sizeof(T)) Two {
      T first, second;
    };
#pragma unroll
    for (int i = 0; i < 8; i += 2) *reinterpret_cast<Two*>(first + row(i) * stride + column(i)) = {at[i], at[i + 1]};
  }

  template <class Other>
  __device__ __forceinline__ WarpTile<Other> as() const {
    WarpTile<Other> tile;
#pragma unroll
    for (int i = 0; i < 8; ++i) tile.at[i] = static_cast<Other>(at[i]);
    return tile;
  }
};

/// sums[m, n] += the sum over k of a[m, k] b[n, k]. Floats, and GPUs before Turing, go without the tensor cores.
template <class T>
__device__ __forceinline__ void multiply_add(WarpTile<float>& sums, const WarpTile<T>& a, const WarpTile<T>& b) {
  if constexpr (has_tensor_cores<T>) {
    const auto *x = reinterpret_cast<const unsigned*>(a.at), *y = reinterpret_cast<const unsigned*>(b.at);
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      float* c = sums.at + 4 * half;
#if __CUDA_ARCH__ >= 800
      asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
          "{%0, %1, %2, %3};"
          : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
          : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[half]), "r"(y[half + 2]));
#else
#pragma unroll
      for (int k = 0; k < 4; k += 2) {
        asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
            : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
            : "r"(x[k]), "r"(x[k + 1]), "r"(y[half + k]));
      }
#endif
    }
  } else {
    const WarpTile<float> left = a.template as<float>(), right = b.template as<float>();
    for (int quarter = 0; quarter < 4; ++quarter) {  // each lane of a row holds four of its k
#pragma unroll
      for (int own = 0; own < 4; ++own) {
        const int k = own % 2 + own / 2 * 4;
#pragma unroll
        for (int i = 0; i < 8; ++i) {
          const float from_left = __shfl_sync(~0U, left.at[k + (i & 2)], own_lane() / 4 * 4 + quarter);
          const float from_right = __shfl_sync(~0U, right.at[k + (i & 4) / 2], sums.column(i) % 8 * 4 + quarter);
          sums.at[i] = fmaf(from_left, from_right, sums.at[i]);
        }
      }
    }
  }
}

}  // namespace diffdvr::cuda
