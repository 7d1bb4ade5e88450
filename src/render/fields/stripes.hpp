// Direct send: each rank joins one stripe of a batch's pixels, from all ranks' images. So what a rank sends does not
// grow with their number. See Neumann, "Communication Costs for Parallel Volume-Rendering Algorithms", 1994.
#pragma once

#include "device/mpi/communicator.hpp"

namespace diffdvr {

class Stripes {
 public:
  Stripes(const Communicator& ranks, std::int64_t pixels) : ranks_(ranks), pixels_(pixels) {}

  /// Of this rank's.
  std::int64_t first() const { return start(ranks_.rank()); }
  std::int64_t length() const { return length(ranks_.rank()); }

  /// From each rank's `whole` to the [rank, pixel] of each one's `stripes`.
  template <class T>
  Messages scatter(T* whole, T* stripes) const {
    Messages messages;
    for (int rank = 0; rank < ranks_.size(); ++rank) {
      add(messages.out, rank, whole + start(rank), length(rank));
      add(messages.in, rank, stripes + rank * length(), length());
    }
    return messages;
  }

  /// Gives all the stripe of `whole` that each has filled.
  template <class T>
  Messages share(T* whole) const {
    Messages messages;
    for (int rank = 0; rank < ranks_.size(); ++rank) {
      if (rank == ranks_.rank()) continue;
      add(messages.out, rank, whole + first(), length());
      add(messages.in, rank, whole + start(rank), length(rank));
    }
    return messages;
  }

 private:
  std::int64_t start(int rank) const { return pixels_ * rank / ranks_.size(); }
  std::int64_t length(int rank) const { return start(rank + 1) - start(rank); }

  template <class T>
  static void add(std::vector<DiffdvrMessage>& list, int rank, T* place, std::int64_t count) {
    if (count > 0) list.push_back({rank, place, count * std::int64_t{sizeof(T)}});
  }

  const Communicator& ranks_;
  std::int64_t pixels_;
};

}  // namespace diffdvr
