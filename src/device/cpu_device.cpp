#include "device/cpu_device.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <fstream>
#include <new>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "device/cpu_items.hpp"
#include "device/cpu_model.hpp"
#include "kernels/cpu/launch.hpp"
#include "kernels/cpu/posed.hpp"
#include "kernels/cpu/stack.hpp"
#include "kernels/march/row_locks.hpp"

namespace diffdvr {
namespace {

std::string processor_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name") && line.find(": ") != std::string::npos) return line.substr(line.find(": ") + 2);
  }
  return "CPU";
}

class CpuGrid final : public StoredGrid {
 public:
  explicit CpuGrid(const GridView& view) : view_(view) {}

  void refill(const float* values) override { view_.voxels = values; }

  void launch(const RayTask& task) const override {
    const auto* by_voxels = std::get_if<FieldAdjointJob>(&task);
    if (by_voxels != nullptr && !by_voxels->is_posed()) return add_by_windows(*by_voxels);
    const auto run = [&](const auto& job) {
      for_each_tile(job, [&](const Tile& tile) {
        job.is_posed() ? cpu::run_posed(task, view_, tile) : cpu::run(job, view_, tile);
      });
    };
    std::visit(run, task);
  }

  GridView view() const override { return view_; }

  void launch_stack(const RayTask& task, const StackViews& stack) const override {
    const auto run = [&](const auto& job) {
      for_each_tile(job, [&](const Tile& tile) { cpu::run(job, stack.for_job(job.transfer), tile); });
    };
    std::visit(run, task);
  }

 private:
  void add_by_windows(FieldAdjointJob job) const {
    const auto locks = std::make_unique<RowLocks>();
    job.locks = locks.get();
    if (job.weighted.starts == nullptr)
      return for_each_tile(job, [&](const Tile& tile) { cpu::run(job, view_, tile); });
    for_each_tile(job.view_count, job.width, job.height, {},
                  [&](const Tile& tile) { cpu::weigh_rays(job, view_, tile); });
    const int blocks = WeightedRays::block_count(job.march.size);
    const int groups = (job.view_count - 1) / WeightedRays::max_views + 1;
    tbb::parallel_for(0, blocks * groups, [&](int unit) {
      if (job.share.has(unit)) cpu::back_project(job, view_, unit % blocks, unit / blocks * WeightedRays::max_views);
    });
  }

  GridView view_;
};

class CpuDevice final : public Device {
 public:
  const Traits& traits() const override { return traits_; }

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    constexpr std::align_val_t cache_line{64};
    if (bytes > 64 << 20) require_memory(static_cast<double>(bytes), "a buffer", "use smaller images or fewer voxels");
    return {::operator new(bytes, cache_line), [](void* memory) { ::operator delete(memory, cache_line); }};
  }

  double free_bytes() override { return available_memory(); }
  double room_for_voxels() override { return std::numeric_limits<double>::infinity(); }  // it reads them in place

  void upload(void* on_device, const void* on_host, std::size_t bytes) override { download(on_device, on_host, bytes); }

  void download(void* on_host, const void* on_device, std::size_t bytes) override {
    std::copy_n(static_cast<const std::byte*>(on_device), bytes, static_cast<std::byte*>(on_host));
  }

  void copy(void* to, const void* from, std::size_t bytes) override { download(to, from, bytes); }

  void clear(void* on_device, std::size_t bytes) override {
    std::fill_n(static_cast<std::byte*>(on_device), bytes, std::byte{0});
  }

  std::unique_ptr<StoredGrid> store(const GridView& voxels) override { return std::make_unique<CpuGrid>(voxels); }

  std::unique_ptr<ModelKernels> prepare(const Architecture& architecture, Precision /*precision*/) override {
    return cpu_model_kernels(architecture);
  }

  void march(const FieldKernels& field, const RayTask& task) override { field.launch(task); }

  void run(const ArrayTask& task) override {
    std::visit([](const auto& each) { cpu::run_items(each); }, task);
  }

  void draw(const MeshTask& task) override { run_on_cpu(task); }
  void pose(const PoseTask& task) override { run_on_cpu(task); }
  void join(const BrickTask& task) override { run_on_cpu(task); }
  void reconstruct(const ScanTask& task) override { run_on_cpu(task); }

  double milliseconds(const std::function<void()>& work) override {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }

  void on_stream(void* /*stream*/, const std::function<void()>& work) override { work(); }

 private:
  Traits traits_{.kind = "cpu",
                 .name = fmt::format("{} ({})", processor_name(), cpu::instruction_set()),
                 .model = cpu::instruction_set(),
                 .batch_pixels = 1 << 20,
                 .skip_block = 4,
                 .skip_burst = 8};
};

}  // namespace

std::unique_ptr<Device> open_cpu() { return std::make_unique<CpuDevice>(); }

void for_each_tile(int views, int width, int height, const TileShare& share,
                   const std::function<void(const Tile&)>& action) {
  const std::int64_t columns = tiles_along(width), rows = tiles_along(height);
  const auto take = [&](std::int64_t index) {
    if (!share.has(index) || tbb::is_current_task_group_canceling()) return;
    const Vec3<int> at = vec3<int>(Vec3<std::int64_t>{index % columns, index / columns % rows, index / columns / rows});
    action({at.z, at.x * Tile::side, at.y * Tile::side});
  };
  // Tiles differ much in their work, so any one of them may be stolen.
  tbb::parallel_for(std::int64_t{0}, columns * rows * views, take, tbb::simple_partitioner());
}

}  // namespace diffdvr
