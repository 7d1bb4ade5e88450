// Locks for the rows of a grid's sums on a CPU, where an atomic add costs as much as a lock for dozens of plain ones.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <thread>

namespace diffdvr {

class RowLocks {
 public:
  /// It is held only briefly, so a thread that waits for it does not sleep.
  class alignas(64) Lock {
   public:
    void lock() {
      while (is_held_.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
    }
    void unlock() { is_held_.store(false, std::memory_order_release); }

   private:
    std::atomic<bool> is_held_ = false;
  };

  /// Neighbouring rows share one, which then stays in a core's cache.
  Lock& of(std::int64_t row) { return locks_[static_cast<std::uint64_t>(row) / 8 % locks_.size()]; }

 private:
  std::array<Lock, 1021> locks_;  ///< a prime, so that the planes of no usual grid start at the same one
};

}  // namespace diffdvr
