#include "cluster/interruptible_device.hpp"

namespace diffdvr {

InterruptibleDevice::InterruptibleDevice(Device& own, Cancellation& cancellation, Team team)
    : ForwardingDevice(own), cancellation_(cancellation), team_(std::move(team)), launcher_(own, cancellation) {
  if (team_.size() > 1) shared_.emplace(launcher_, team_);
}

void InterruptibleDevice::run(const RayTask& task) {
  if (shared_) {
    shared_->run(task);
  } else {
    launcher_.run(task);
  }
  if (team_.sum(cancellation_.is_interrupted() ? 1 : 0) > 0) throw Stopped();
}

void InterruptibleDevice::Launcher::run(const RayTask& task) {
  if (traits().kind != "cpu") return ForwardingDevice::run(task);
  cancellation_.run_interruptibly([&] { ForwardingDevice::run(task); });
}

}  // namespace diffdvr
