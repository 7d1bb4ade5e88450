// MPI's ranks as one device.
#pragma once

#include "core/array.hpp"
#include "device/device.hpp"
#include "device/mpi/communicator.hpp"

namespace diffdvr {

/// The devices of a communicator as one. Every rank holds all the data and runs the same code, but marches only its
/// share of the tiles; then the ranks add up what the rays left. Those sums are exact, so every rank has the bits of
/// one process.
class SharedDevice final : public ForwardingDevice {
 public:
  /// Throws if the ranks' devices differ in kind or model, as their results then would.
  SharedDevice(Device& own, const Communicator& communicator);

  void march(const FieldKernels& field, const RayTask& task) override;

  /// What this rank has handed to the sums so far.
  std::int64_t bytes_summed() const { return bytes_summed_; }

 private:
  void sum(void* on_device, std::size_t bytes);

  const Communicator& communicator_;
  Array<std::int64_t> on_host_;
  std::int64_t bytes_summed_ = 0;
};

}  // namespace diffdvr
