#include "workflows/editing/viewer_device.hpp"

#include <stdexcept>

#include "device/interruptible_device.hpp"

namespace diffdvr {
namespace {

class SharedGrid final : public StoredGrid {
 public:
  explicit SharedGrid(std::shared_ptr<StoredGrid> grid) : grid_(std::move(grid)) {}

  void launch(const RayTask& task) const override { grid_->launch(task); }
  double sampled_per_stored() const override { return grid_->sampled_per_stored(); }
  void refill(const float* /*values*/) override { throw std::logic_error("a shared grid cannot be refilled"); }
  GridView view() const override { return grid_->view(); }
  void launch_stack(const RayTask& task, const StackViews& stack) const override { grid_->launch_stack(task, stack); }

 private:
  std::shared_ptr<StoredGrid> grid_;
};

}  // namespace

ViewerDevice::ViewerDevice(Device& own) : ForwardingDevice(own), own_(own), traits_(own.traits()) {
  // The host makes a skip map for each edit, and a fine one takes far longer than a GPU's picture.
  if (traits_.gpu) traits_.skip_block = 8;
}

std::unique_ptr<StoredGrid> ViewerDevice::store(const GridView& voxels) {
  if (voxels.voxels == nullptr) return own_.store(voxels);
  std::erase_if(grids_, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<StoredGrid>& known = grids_[{voxels.voxels, voxels.filter}];
  std::shared_ptr<StoredGrid> grid = known.lock();
  if (!grid) known = grid = own_.store(voxels);
  return std::make_unique<SharedGrid>(std::move(grid));
}

void ViewerDevice::march(const FieldKernels& field, const RayTask& task) {
  InterruptibleDevice(own_, *cancellation_).march(field, task);
}

void ViewerDevice::draw(const MeshTask& task) { InterruptibleDevice(own_, *cancellation_).draw(task); }

}  // namespace diffdvr
