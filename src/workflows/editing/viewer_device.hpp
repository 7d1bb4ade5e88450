// The device as the editor's viewer uses it, to make one renderer after another for scenes that differ little.
#pragma once

#include <map>

#include "device/cancellation.hpp"
#include "device/device.hpp"

namespace diffdvr {

/// Voxels that a living renderer has on the device are not uploaded again. No grid may be refilled.
class ViewerDevice final : public ForwardingDevice {
 public:
  explicit ViewerDevice(Device& own);

  const Traits& traits() const override { return traits_; }
  std::unique_ptr<StoredGrid> store(const GridView& voxels) override;

  /// From here on, marching throws `Stopped` once this is interrupted.
  void answer_to(std::shared_ptr<Cancellation> cancellation) { cancellation_ = std::move(cancellation); }
  void march(const FieldKernels& field, const RayTask& task) override;
  void draw(const MeshTask& task) override;

 private:
  Device& own_;
  Traits traits_;
  std::shared_ptr<Cancellation> cancellation_ = std::make_shared<Cancellation>();
  /// Voxels outlive their grid, so while that lives no others can have their address.
  std::map<std::pair<const void*, Filter>, std::weak_ptr<StoredGrid>> grids_;
};

}  // namespace diffdvr
