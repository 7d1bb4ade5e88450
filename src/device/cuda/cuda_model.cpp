#include "device/cuda/cuda_model.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "kernels/cuda/neural.hpp"

namespace diffdvr::cuda {
namespace {

class CudaModel final : public ModelKernels {
 public:
  CudaModel(Device& device, const cudaDeviceProp& gpu, const cudaStream_t& stream, const Architecture& architecture,
            Precision precision)
      : device_(device), gpu_(gpu), stream_(stream), architecture_(architecture), precision_(precision) {
    if (!architecture.levels.empty()) levels_.assign(architecture.levels);
  }

  /// At most 2^20, for which the sums of 32 bits have room, and 2^26 features.
  std::int64_t batch_points() const override {
    return std::min<std::int64_t>(1 << 20, rounded_up((1 << 26) / std::max(architecture_.columns, 1), batch_alignment));
  }

  void use(const float* weights) override {
    enter();
    tables_ = weights + architecture_.matrix_weights();
    if (const std::int64_t size = architecture_.table_weights; is_half() && size > 0)
      to_halves(tables_, size, halves_.resize(rounded_up(size, 4)), stream_);
    if (architecture_.network) {
      const std::size_t bytes =
          std::size_t{2} * layout().tile_count() * NetworkLayout::tile_size * layout().number_bytes();
      tile_matrices(layout(), weights, tiles_.resize(bytes), stream_);
    }
    check(cudaGetLastError());
  }

  bool fuses_inference() const override { return is_half() && FusedLaunch::serves(architecture_); }

  void infer(const Columns& points, const Columns& outputs) override {
    enter();
    FusedLaunch launch{layout().mlp, tiles_.data(), reinterpret_cast<const unsigned*>(halves_.data()),
                       points,       outputs,       architecture_.parts[0].levels};
    std::ranges::copy(architecture_.levels, std::begin(launch.levels));
    cuda::infer(launch, stream_);
    check(cudaGetLastError());
  }

  void encode(EncodingJob job) override {
    cuda::encode(bound(job), stream_);
    check(cudaGetLastError());
  }

  void encoding_backward(EncodingJob job) override {
    cuda::encoding_backward(bound(job), stream_);
    check(cudaGetLastError());
  }

  void table_backward(EncodingJob job, float* d_table) override {
    const bool is_packed = is_half() && job.part.count > 1;
    const std::size_t size = job.part.weight_count / (is_packed ? 2 : 1);
    if (counts_.size() < size) counts_.zeros(size);
    const TableSumsView sums{counts_.data(), is_packed, bounds_.resize(job.part.slices()),
                             roots_.resize(job.part.slices())};
    cuda::table_backward(bound(job), sums, d_table, scratch_, stream_);
    check(cudaGetLastError());
  }

  /// The number of blocks depends on the GPU's model and the batch alone, and so does the order of the sums.
  void network(const NetworkJob& job) override {
    enter();
    run_network(SmallNetwork::serves(layout()) ? small_launch(job) : general_launch(job), stream_);
    check(cudaGetLastError());
  }

  void update(const UpdateJob& job) override {
    enter();
    cuda::update(job, stream_);
    check(cudaGetLastError());
  }

  int compact(const int* numbers, int size, int* kept) override {
    enter();
    cuda::compact(numbers, size, kept, kept_count_.resize(1), scratch_, stream_);
    check(cudaGetLastError());
    return kept_count_.download()[0];
  }

  void march(const RayTask& task, const TapeView& tape) override {
    enter();
    cuda::run(task, tape, stream_);
    check(cudaGetLastError());
  }

  void run(const NeuralTask& task) override {
    enter();
    run_neural_task(task, scratch_, stream_);
    check(cudaGetLastError());
  }

 private:
  void enter() const { check(cudaSetDevice(device_.traits().gpu.value())); }
  bool is_half() const { return precision_ == Precision::half; }
  NetworkLayout layout() const { return {architecture_.network.value(), precision_}; }

  NetworkLaunch small_launch(const NetworkJob& job) {
    const std::int64_t resident = std::int64_t{gpu_.multiProcessorCount} * SmallNetwork::resident_blocks;
    std::int64_t blocks = job.features.length / SmallNetwork::block_points;
    if (job.d_weights != nullptr) blocks = std::min(blocks, resident);
    NetworkLaunch launch{.layout = layout(), .job = job, .blocks = static_cast<int>(blocks), .tiles = tiles_.data()};
    if (job.d_weights != nullptr)
      launch.partial_sums = matrix_sums_.resize(blocks * layout().tile_count() * NetworkLayout::tile_size);
    return launch;
  }

  NetworkLaunch general_launch(const NetworkJob& job) {
    const bool goes_back = job.d_outputs.values != nullptr;
    const int warp_bytes = layout().warp_bytes(goes_back), max_bytes = static_cast<int>(gpu_.sharedMemPerBlockOptin);
    if (warp_bytes > max_bytes) {
      throw MachineError(
          "the network's widest layer needs {} KiB of shared memory, and this GPU has {}; narrow it, or use the CPU",
          warp_bytes >> 10, max_bytes >> 10);
    }
    const int warps = 4 * warp_bytes <= max_bytes ? 4 : 2 * warp_bytes <= max_bytes ? 2 : 1;
    const std::int64_t resident =
        gpu_.multiProcessorCount *
        std::clamp<std::int64_t>(gpu_.sharedMemPerMultiprocessor / (warps * warp_bytes + 1024), 1, 8);
    const std::int64_t size = std::int64_t{layout().tile_count()} * NetworkLayout::tile_size;
    const std::int64_t affordable = goes_back ? std::max<std::int64_t>((64 << 20) / size, 1) : resident;
    const auto blocks =
        static_cast<int>(std::min({job.features.length / (warps * NetworkLayout::strip), resident, affordable}));
    NetworkLaunch launch{layout(), job, blocks, warps, max_bytes, tiles_.data()};
    if (goes_back)
      launch.kept = kept_.resize(std::size_t{1} * blocks * warps * layout().kept_size() * layout().number_bytes());
    if (job.d_weights != nullptr) launch.partial_sums = matrix_sums_.zeros(blocks * size);
    return launch;
  }

  const EncodingJob& bound(EncodingJob& job) const {
    enter();
    const EncodingPart& part = job.part;
    job.levels = levels_.data() + part.first_level;
    job.table = {tables_ + part.first_weight, is_half()};
    if (is_half()) job.table.weights = halves_.data() + part.first_weight;
    const auto has_whole_lines = [](const GridLevel& level) { return level.rows % 8 == 0; };
    job.table.is_aligned =
        reinterpret_cast<std::uintptr_t>(job.table.weights) % 16 == 0 &&
        std::ranges::all_of(std::span(architecture_.levels).subspan(part.first_level, part.levels), has_whole_lines);
    return job;
  }

  Device& device_;
  const cudaDeviceProp& gpu_;
  const cudaStream_t& stream_;
  const Architecture& architecture_;
  Precision precision_;
  const float* tables_ = nullptr;
  Buffer<GridLevel> levels_{device_};
  Buffer<std::uint16_t> halves_{device_};
  Buffer<std::byte> tiles_{device_}, kept_{device_};
  Buffer<float> matrix_sums_{device_}, roots_{device_};
  Buffer<std::int64_t> counts_{device_};
  Buffer<int> kept_count_{device_};
  Buffer<double> bounds_{device_}, partial_sums_{device_};
  Scratch scratch_ = [this](std::size_t count) { return partial_sums_.resize(count); };
};

}  // namespace

std::unique_ptr<ModelKernels> model_kernels(Device& device, const cudaDeviceProp& gpu, const cudaStream_t& stream,
                                            const Architecture& architecture, Precision precision) {
  return std::make_unique<CudaModel>(device, gpu, stream, architecture, precision);
}

}  // namespace diffdvr::cuda
