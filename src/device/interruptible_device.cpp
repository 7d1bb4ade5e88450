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
  stop_if_interrupted();
}

void InterruptibleDevice::draw(const MeshTask& task) {
  launcher_.draw(task);
  stop_if_interrupted();
}

void InterruptibleDevice::stop_if_interrupted() const {
  if (communicator_.sum(cancellation_.is_interrupted() ? 1 : 0) > 0) throw Stopped();
}

void InterruptibleDevice::Launcher::march(const FieldKernels& field, const RayTask& task) {
  launch([&] { ForwardingDevice::march(field, task); });
}

void InterruptibleDevice::Launcher::draw(const MeshTask& task) {
  launch([&] { ForwardingDevice::draw(task); });
}

void InterruptibleDevice::Launcher::launch(const std::function<void()>& work) {
  if (traits().kind != "cpu") return work();
  cancellation_.run_interruptibly(work);
}

}  // namespace diffdvr
