#include "device/cuda/cuda_advice.hpp"

#include <gmock/gmock.h>

namespace diffdvr::cuda {
namespace {

using testing::AllOf, testing::HasSubstr, testing::Not;

constexpr Versions cuda_12{12090, 12090}, cuda_13{13000, 13000};
constexpr cudaError_t no_image = cudaErrorNoKernelImageForDevice;

TEST(CudaAdvice, NamesOnlyABuildThatCanBeMade) {
  EXPECT_THAT(why_no_kernels(no_image, 75, cuda_13),
              AllOf(HasSubstr("CUDAARCHS=75"), HasSubstr("--fresh"), Not(HasSubstr("CUDA 12"))));
  EXPECT_THAT(why_no_kernels(no_image, 70, cuda_13), AllOf(HasSubstr("CUDA 12"), HasSubstr("CUDAARCHS=70")));
  EXPECT_THAT(why_no_kernels(no_image, 70, cuda_12), AllOf(Not(HasSubstr("CUDA 12")), HasSubstr("CUDAARCHS=70")));
  EXPECT_THAT(why_no_kernels(no_image, 61, cuda_12), AllOf(HasSubstr("has 6.1"), Not(HasSubstr("CUDAARCHS"))));
}

TEST(CudaAdvice, ShowsTheTrueError) {
  EXPECT_THAT(why_no_kernels(cudaErrorUnsupportedPtxVersion, 86, {12020, 12090}),
              AllOf(HasSubstr("cudaErrorUnsupportedPtxVersion"), HasSubstr("12.2"), HasSubstr("update the driver")));
  for (const cudaError_t status : {cudaErrorMemoryAllocation, cudaErrorECCUncorrectable}) {
    EXPECT_THAT(why_no_kernels(status, 90, cuda_13),
                AllOf(HasSubstr(cudaGetErrorString(status)), Not(HasSubstr("CUDAARCHS"))));
  }
}

TEST(CudaAdvice, OffersAnOlderToolkitOnlyIfTheDriverTakesIt) {
  EXPECT_THAT(why_no_gpu(cudaErrorInsufficientDriver, {12040, 13000}), HasSubstr("build with CUDA 12"));
  EXPECT_THAT(why_no_gpu(cudaErrorInsufficientDriver, {11040, 13000}), testing::EndsWith("update the driver"));
}

}  // namespace
}  // namespace diffdvr::cuda
