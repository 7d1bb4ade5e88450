// Ending a job early. The caller owns a Cancellation and passes it down; the job looks at it between its steps, saves
// what it has, and throws Stopped.
#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <memory>

#include "device/mpi/communicator.hpp"

namespace diffdvr {

class Stopped : public std::exception {
 public:
  const char* what() const noexcept override { return "stopped by a signal; the same command with --resume goes on"; }
};

/// Any thread may call any member.
class Cancellation {
 public:
  Cancellation();
  ~Cancellation();

  /// Asks the job to stop after the image or the update in hand.
  void request() { requested_ = true; }
  /// Asks it to drop that one too.
  void interrupt();

  bool is_requested() const { return requested_; }
  bool is_interrupted() const { return interrupted_; }
  /// Whether a `Saving` exists. To end the process then would lose work.
  bool is_saving() const { return savers_ > 0; }

  /// Runs `work`, whose parallel loops end early once `interrupt` is called. Its results are then of no use.
  void run_interruptibly(const std::function<void()>& work);

  /// Throws `Stopped` in every rank if any has been asked to stop.
  void stop_together(const Communicator& communicator) const;

  class Saving {
   public:
    explicit Saving(Cancellation& cancellation) : savers_(cancellation.savers_) { ++savers_; }
    Saving(const Saving&) = delete;
    Saving& operator=(const Saving&) = delete;
    ~Saving() { --savers_; }

   private:
    std::atomic<int>& savers_;
  };

 private:
  struct Loops;

  std::atomic<bool> requested_ = false, interrupted_ = false;
  std::atomic<int> savers_ = 0;
  std::unique_ptr<Loops> loops_;
};

}  // namespace diffdvr
