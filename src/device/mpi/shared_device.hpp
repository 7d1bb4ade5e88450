// MPI's ranks as one device.
#pragma once

#include "device/mpi/rank_link.hpp"

namespace diffdvr {

/// The devices of a communicator as one. Every rank holds all the data and runs the same code, but marches only its
/// share of the tiles; then the ranks add up what the rays left. Those sums are exact, so every rank has the bits of
/// one process. The rays through a brick are its own rank's alone.
class SharedDevice final : public ForwardingDevice {
 public:
  /// Throws if the ranks' devices differ in kind or model, as their results then would.
  SharedDevice(Device& own, const Communicator& communicator);

  void march(const FieldKernels& field, const RayTask& task) override;

  RankLink* link() override { return &link_; }

 private:
  RankLink link_;
};

}  // namespace diffdvr
