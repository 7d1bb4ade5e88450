// Devices that a Cancellation can stop in the middle of a long render or update.
#pragma once

#include "device/cancellation.hpp"
#include "device/mpi/shared_device.hpp"

namespace diffdvr {

/// Marches on `own`, shared among the communicator's ranks if there are several. Once any rank is interrupted, marching
/// throws `Stopped` in all. A CPU drops its launch for that; a GPU finishes it.
class InterruptibleDevice final : public ForwardingDevice {
 public:
  InterruptibleDevice(Device& own, Cancellation& cancellation, Communicator communicator = {});

  void march(const FieldKernels& field, const RayTask& task) override;
  /// Every rank does all of it.
  void draw(const MeshTask& task) override;

  RankLink* link() override { return shared_ ? shared_->link() : nullptr; }

 private:
  /// Leaves its output unfinished if it is interrupted. It does not throw, as the other ranks wait for this one's sums.
  class Launcher final : public ForwardingDevice {
   public:
    Launcher(Device& own, Cancellation& cancellation) : ForwardingDevice(own), cancellation_(cancellation) {}

    void march(const FieldKernels& field, const RayTask& task) override;
    void draw(const MeshTask& task) override;

   private:
    void launch(const std::function<void()>& work);

    Cancellation& cancellation_;
  };

  void stop_if_interrupted() const;

  const Cancellation& cancellation_;
  Communicator communicator_;
  Launcher launcher_;
  std::optional<SharedDevice> shared_;
};

}  // namespace diffdvr
