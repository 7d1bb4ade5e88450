#include "core/error.hpp"
#include "device/cuda/cuda_advice.hpp"
#include "device/cuda/cuda_memory.hpp"
#include "device/cuda/cuda_model.hpp"
#include "device/cuda/nccl.hpp"
#include "device/devices.hpp"
#include "device/short_launches.hpp"
#include "kernels/cuda/arrays.hpp"
#include "kernels/cuda/bricks.hpp"
#include "kernels/cuda/launch.hpp"
#include "kernels/cuda/meshes.hpp"
#include "kernels/cuda/posed.hpp"
#include "kernels/cuda/tomography.hpp"

namespace diffdvr {
namespace {

using cuda::check;

/// The driver's is 0 if there is none.
cuda::Versions versions() {
  int driver = 0;
  return {cudaDriverGetVersion(&driver) == cudaSuccess ? driver : 0, CUDART_VERSION};
}

void require_kernels(const cudaDeviceProp& gpu) {
  if (const cudaError_t status = cuda::load_kernels(); status != cudaSuccess)
    throw MachineError("{}", cuda::why_no_kernels(status, 10 * gpu.major + gpu.minor, versions()));
}

std::shared_ptr<CUevent_st> record_event(cudaStream_t stream, unsigned flags = cudaEventDefault) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags));
  std::shared_ptr<CUevent_st> owner(event, cudaEventDestroy);
  check(cudaEventRecord(event, stream));
  return owner;
}

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(int index) : index_(index) {
    check(cudaGetDeviceProperties(&properties_, index));
    traits_.gpu = index;
    traits_.name = traits_.model = properties_.name;
    within(traits_.name, [&] {
      enter();
      require_kernels(properties_);
    });
  }

  const Traits& traits() const override { return traits_; }

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    enter();
    return cuda::allocate(bytes);
  }

  double free_bytes() override {
    enter();
    return static_cast<double>(cuda::free_bytes());
  }

  double room_for_voxels() override {
    constexpr double for_images = 1 << 30;
    const double free = free_bytes();
    return free - std::min(free / 8, for_images);
  }

  std::unique_ptr<DirectLink> open_link(const Communicator& ranks) override {
    enter();
    return cuda::open_nccl(ranks, properties_, index_, stream_);
  }

  void upload(void* on_device, const void* on_host, std::size_t bytes) override {
    enter();
    // From pageable memory this returns once the bytes are staged, without waiting for the kernels before it.
    check(cudaMemcpyAsync(on_device, on_host, bytes, cudaMemcpyHostToDevice, stream_));
  }

  void download(void* on_host, const void* on_device, std::size_t bytes) override {
    enter();
    check(cudaMemcpyAsync(on_host, on_device, bytes, cudaMemcpyDeviceToHost, stream_));
    check(cudaStreamSynchronize(stream_));
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    enter();
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream_));
  }

  void clear(void* on_device, std::size_t bytes) override {
    enter();
    check(cudaMemsetAsync(on_device, 0, bytes, stream_));
  }

  std::unique_ptr<StoredGrid> store(const GridView& voxels) override {
    enter();
    return cuda::store(voxels, index_, properties_, stream_);
  }

  std::unique_ptr<ModelKernels> prepare(const Architecture& architecture, Precision precision) override {
    return cuda::model_kernels(*this, properties_, stream_, architecture, precision);
  }

  void run(const ArrayTask& task) override {
    enter();
    cuda::run_array_task(task, scratch_, stream_);
    check(cudaGetLastError());
  }

  void draw(const MeshTask& task) override {
    enter();
    cuda::run_mesh_task(task, scratch_, stream_);
    check(cudaGetLastError());
  }

  void pose(const PoseTask& task) override {
    enter();
    cuda::run_pose_task(task, scratch_, stream_);
    check(cudaGetLastError());
  }

  void join(const BrickTask& task) override {
    enter();
    cuda::run_brick_task(task, scratch_, stream_);
    check(cudaGetLastError());
  }

  void reconstruct(const ScanTask& task) override {
    enter();
    cuda::run_scan_task(task, scratch_, stream_);
    check(cudaGetLastError());
  }

  void march(const FieldKernels& field, const RayTask& task) override {
    enter();
    field.launch(task);
    check(cudaGetLastError());
  }

  double milliseconds(const std::function<void()>& work) override {
    enter();
    const auto start = record_event(stream_);
    work();
    const auto stop = record_event(stream_);
    check(cudaEventSynchronize(stop.get()));
    float elapsed = 0;
    check(cudaEventElapsedTime(&elapsed, start.get(), stop.get()));
    return elapsed;
  }

  void on_stream(void* stream, const std::function<void()>& work) override {
    enter();
    stream_ = static_cast<cudaStream_t>(stream);
    if (last_work_) check(cudaStreamWaitEvent(stream_, last_work_.get()));
    // The stream is the caller's, and may be gone by the next call.
    const auto leave = [&] { last_work_ = record_event(std::exchange(stream_, nullptr), cudaEventDisableTiming); };
    try {
      work();
    } catch (...) {
      leave();
      throw;
    }
    leave();
  }

 private:
  /// Each thread has its own current GPU, and any thread may call.
  void enter() const { check(cudaSetDevice(index_)); }

  int index_;
  cudaStream_t stream_ = nullptr;
  std::shared_ptr<CUevent_st> last_work_;
  cudaDeviceProp properties_{};
  Buffer<double> partial_sums_{*this};
  cuda::Scratch scratch_ = [this](std::size_t count) { return partial_sums_.resize(count); };
  Traits traits_{.kind = "cuda", .batch_pixels = 1 << 24, .skip_block = 2, .skip_burst = 16};
};

}  // namespace

CudaSurvey survey_cuda() {
  const cuda::Versions found = versions();
  CudaSurvey survey{.runtime_version = cuda::version_text(found.runtime)};
  if (found.driver == 0) {  // every other call would blame an old one
    survey.problem = "no NVIDIA driver is installed";
    return survey;
  }
  survey.driver_version = cuda::version_text(found.driver);
  if (const cudaError_t status = cudaGetDeviceCount(&survey.gpu_count); status != cudaSuccess) {
    survey.gpu_count = 0;
    survey.problem = cuda::why_no_gpu(status, found);
  }
  return survey;
}

std::unique_ptr<Device> open_gpu(int index) {
  const CudaSurvey survey = survey_cuda();
  if (survey.gpu_count == 0) throw MachineError("{}", survey.problem);
  if (index >= survey.gpu_count) throw MachineError("there is no GPU {}; the last is {}", index, survey.gpu_count - 1);
  auto gpu = std::make_unique<CudaDevice>(index);
  int has_watchdog = 0;
  check(cudaDeviceGetAttribute(&has_watchdog, cudaDevAttrKernelExecTimeout, index));
  if (has_watchdog != 0) return std::make_unique<ShortLaunches>(std::move(gpu));
  return gpu;
}

}  // namespace diffdvr
