#include "device/cpu_model.hpp"

#include <tbb/task_group.h>

#include "device/cpu_device.hpp"
#include "device/cpu_items.hpp"
#include "kernels/cpu/neural.hpp"

namespace diffdvr {
namespace {

class CpuModel final : public ModelKernels {
 public:
  explicit CpuModel(const Architecture& architecture) : architecture_(architecture) {}

  /// It is no power of two, whose columns would all compete for the same lines of the cache.
  std::int64_t batch_points() const override { return 129 * batch_alignment; }

  void use(const float* weights) override { weights_ = weights; }

  void encode(EncodingJob job) override {
    bind(job);
    in_groups(job.points.length, usual_group,
              [&](std::int64_t first, std::int64_t end) { cpu::encode(job, first, end); });
  }

  void encoding_backward(EncodingJob job) override {
    bind(job);
    in_groups(job.points.length, usual_group,
              [&](std::int64_t first, std::int64_t end) { cpu::encoding_backward(job, first, end); });
  }

  void table_backward(EncodingJob job, float* d_table) override {
    bind(job);
    tbb::parallel_for(0, job.part.slices(), [&](int slice) { cpu::table_backward(job, slice, d_table); });
  }

  /// Each group of points sums its own derivative by the matrices. Larger matrices take larger groups, to save memory.
  void network(const NetworkJob& job) override {
    const Mlp& mlp = architecture_.network.value();
    const std::int64_t size = mlp.weight_count(), group = usual_group * (1 + (size >> 18));
    const std::int64_t groups = job.d_weights == nullptr ? 0 : (job.features.length + group - 1) / group;
    partial_sums_.assign(groups * size, 0);
    in_groups(job.features.length, group, [&](std::int64_t first, std::int64_t end) {
      NetworkJob own = job;
      if (groups > 0) own.d_weights = &partial_sums_[first / group * size];
      cpu::network(mlp, weights_, own, first, end);
    });
    for (std::int64_t each = 0; each < groups; ++each)
      std::transform(job.d_weights, job.d_weights + size, &partial_sums_[each * size], job.d_weights, std::plus());
  }

  void update(const UpdateJob& job) override {
    in_groups(job.size, 64 * batch_alignment,
              [&](std::int64_t first, std::int64_t end) { cpu::update(job, first, end); });
  }

  /// Once the caller is interrupted, the tasks before this have left their numbers unset.
  int compact(const int* numbers, int size, int* kept) override {
    if (tbb::is_current_task_group_canceling()) return 0;
    return static_cast<int>(std::copy_if(numbers, numbers + size, kept, [](int number) { return number >= 0; }) - kept);
  }

  void march(const RayTask& task, const TapeView& tape) override {
    std::visit([&](const auto& job) { for_each_tile(job, [&](const Tile& tile) { cpu::run(task, tape, tile); }); },
               task);
  }

  void run(const NeuralTask& task) override {
    std::visit([](const auto& each) { cpu::run_items(each); }, task);
  }

 private:
  static constexpr std::int64_t usual_group = 4 * batch_alignment;

  template <class Action>
  static void in_groups(std::int64_t length, std::int64_t group, Action action) {
    tbb::parallel_for(std::int64_t{0}, length, group,
                      [&](std::int64_t first) { action(first, std::min(first + group, length)); });
  }

  void bind(EncodingJob& job) const {
    job.levels = architecture_.levels.data() + job.part.first_level;
    job.table = {weights_ + architecture_.matrix_weights() + job.part.first_weight};
  }

  const Architecture& architecture_;
  const float* weights_ = nullptr;
  std::vector<float> partial_sums_;
};

}  // namespace

std::unique_ptr<ModelKernels> cpu_model_kernels(const Architecture& architecture) {
  return std::make_unique<CpuModel>(architecture);
}

}  // namespace diffdvr
