// Moves arrays between the ranks' devices.
#pragma once

#include "core/array.hpp"
#include "device/device.hpp"
#include "device/mpi/communicator.hpp"

namespace diffdvr {

/// From GPU to GPU, in order with their other work.
class DirectLink : Pinned {
 public:
  virtual ~DirectLink() = default;
  virtual void sum(std::int64_t* values, std::size_t count) = 0;
  virtual void exchange(const Messages& messages) = 0;
};

/// It does as a `Communicator`, for memory on the device: directly if that can be, and else through the host.
class RankLink : Pinned {
 public:
  RankLink(Device& own, const Communicator& ranks) : device_(own), ranks_(ranks), direct_(own.open_link(ranks)) {}

  const Communicator& ranks() const { return ranks_; }
  bool is_direct() const { return direct_ != nullptr; }
  /// What this rank has handed to sums, and sent to others, so far.
  std::int64_t bytes_summed() const { return bytes_summed_; }
  std::int64_t bytes_sent() const { return bytes_sent_; }

  void sum(std::int64_t* values, std::size_t count);
  void exchange(const Messages& messages);

 private:
  Device& device_;
  Communicator ranks_;
  std::unique_ptr<DirectLink> direct_;
  Array<std::int64_t> on_host_;
  std::int64_t bytes_summed_ = 0, bytes_sent_ = 0;
};

/// Those that act as this one device.
inline Communicator ranks_of(Device& device) {
  return device.link() != nullptr ? device.link()->ranks() : Communicator();
}

}  // namespace diffdvr
