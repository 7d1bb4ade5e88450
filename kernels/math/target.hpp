// What lets one header serve CUDA, plain C++ and every SIMD instruction set.
//
// Highway compiles a source file once for each instruction set, so a header of lane mathematics has a guard that
// toggles with HWY_TARGET_TOGGLE in place of `#pragma once`, and wraps its code in DVR_KERNELS_BEGIN and _END.
#pragma once

#ifdef __CUDACC__
#define DVR_INLINE __host__ __device__ __forceinline__
#define DVR_INLINE_LAMBDA
#elif defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(DIFFDVR_SANITIZE)  // which compiles huge functions slowly
#define DVR_INLINE inline __attribute__((always_inline))
#define DVR_INLINE_LAMBDA __attribute__((always_inline))
#else
#define DVR_INLINE inline
#define DVR_INLINE_LAMBDA
#endif

// For a function so long that a CPU gains nothing from a copy in each caller, and the compiler loses much time.
#if defined(__GNUC__) && !defined(__CUDACC__)
#define DVR_ONE_COPY __attribute__((noinline))
#else
#define DVR_ONE_COPY DVR_INLINE
#endif

// For one that few samples need, and whose registers a GPU should not set aside for the rest.
#ifdef __CUDACC__
#define DVR_RARE __host__ __device__ __noinline__
#else
#define DVR_RARE DVR_ONE_COPY
#endif

#ifdef __CUDA_ARCH__
#define DVR_UNROLL _Pragma("unroll")
#elif defined(__GNUC__) && !defined(__CUDACC__)
#define DVR_UNROLL _Pragma("GCC unroll 16")
#else
#define DVR_UNROLL
#endif

// clang-format off
#ifdef HWY_TARGET_INCLUDE
// Highway's pragmas come last in both, as g++ 14 can drop the rest of a macro after one that changes the target.
#define DVR_KERNELS_BEGIN namespace diffdvr::HWY_NAMESPACE { HWY_BEFORE_NAMESPACE();
#define DVR_KERNELS_END } HWY_AFTER_NAMESPACE();
#else
#define DVR_KERNELS_BEGIN namespace diffdvr { inline namespace scalar {
#define DVR_KERNELS_END } }
#endif
// clang-format on
