// A network as an unknown. Its weights and Adam's moments stay on the device.
#pragma once

#include "neural/trainer.hpp"
#include "optimize/unknowns/volume.hpp"

namespace diffdvr {

/// The scene's own network, which the rays sample.
class WeightsUnknown final : public Unknown {
 public:
  WeightsUnknown(Device& device, const Network& start)
      : trainer_(device, start), weights_(block_over(device, {std::ssize(start.weights)}, trainer_.weights())) {}

  std::string name() const override { return "weights"; }
  void apply(Update& update) const override { update.parameters[name()] = weights_; }
  void descend(const Update& update, const Gradients& gradients, double loss, const Tick& tick) override;
  void exchange(Archive& archive) override;
  void write_to(Scene& scene, std::span<View> views) const override;

 private:
  Trainer trainer_;
  Block weights_;
};

/// A new network, whose values at the nodes are the scene's densities. A view has many more samples than the box has
/// nodes, so the rays go through that grid, and the derivative by it goes on through the network.
class NeuralGridUnknown final : public Unknown {
 public:
  explicit NeuralGridUnknown(const Fit& fit);

  /// With the network in place of voxels, and densities as its physical values.
  PlacedVolume network() const;

  std::string name() const override { return "volume"; }
  void apply(Update& update) const override { update.parameters[name()] = values_; }
  double add_prior(Block& gradient) override;
  void descend(const Update& update, const Gradients& gradients, double loss, const Tick& tick) override;
  void exchange(Archive& archive) override;
  void write_to(Scene& scene, std::span<View> views) const override;

 private:
  void evaluate_nodes();

  Device& device_;
  std::shared_ptr<const PlacedVolume> box_;
  bool has_own_prior_;
  ReferenceStatistics references_;
  double least_, magnitude_;  ///< the densities of the outputs 0, and between 0 and 1
  Prior prior_;
  Trainer trainer_;
  Block values_;
  Buffer<double> sum_{device_};
};

}  // namespace diffdvr
