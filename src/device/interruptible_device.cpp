#include "device/interruptible_device.hpp"

namespace diffdvr {

InterruptibleDevice::InterruptibleDevice(Device& own, Cancellation& cancellation, Communicator communicator)
    : ForwardingDevice(own), cancellation_(cancellation), communicator_(communicator), launcher_(own, cancellation) {
  if (communicator_.size() > 1) shared_.emplace(launcher_, communicator_);
}

void InterruptibleDevice::march(const FieldKernels& field, const RayTask& task) {
  if (shared_) {
    shared_->march(field, task);
  } else {
    launcher_.march(field, task);
  }
  if (communicator_.sum(cancellation_.is_interrupted() ? 1 : 0) > 0) throw Stopped();
}

void InterruptibleDevice::Launcher::march(const FieldKernels& field, const RayTask& task) {
  if (traits().kind != "cpu") return ForwardingDevice::march(field, task);
  cancellation_.run_interruptibly([&] { ForwardingDevice::march(field, task); });
}

}  // namespace diffdvr
