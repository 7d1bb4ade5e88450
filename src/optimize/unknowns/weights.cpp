#include "optimize/unknowns/weights.hpp"

#include "neural/hash_grid.hpp"
#include "neural/initial_weights.hpp"
#include "neural/nodes.hpp"
#include "optimize/resample.hpp"
#include "scene/placed_network.hpp"

namespace diffdvr {
namespace {

void exchange_weights(Archive& archive, Trainer& trainer) {
  trainer.exchange([&](Buffer<float>& numbers) { archive.exchange_fixed(trainer.model().device(), numbers); });
}

/// Its output activation keeps the densities within their bounds.
Network first_network(const Fit& fit) {
  const Size3& size = fit.scene.volume->size;
  const HashGridShape shape{8, 32, 2, is_ramp(fit.scene.transfer_function) ? "Softplus" : "Sigmoid"};
  Network network = largest_hash_grid(size, shape, [&](const Network& each) {
    return each.architecture.table_weights <=
           std::max(product(size), std::min<std::int64_t>(2 * product(size), 1 << 16));
  });
  network.weights = initial_weights(network.architecture, fit.settings.seed);
  return network;
}

}  // namespace

void WeightsUnknown::descend(const Update& /*update*/, const Gradients& gradients, double /*loss*/, const Tick& tick) {
  trainer_.model().device().copy(trainer_.gradients(), gradients.blocks.at(name()).on_device->data(),
                                 weights_.size() * sizeof(float));
  trainer_.update(tick.rate);
}

void WeightsUnknown::exchange(Archive& archive) { exchange_weights(archive, trainer_); }

void WeightsUnknown::write_to(Scene& scene, std::span<View> /*views*/) const {
  scene.volume = std::make_shared<const PlacedVolume>(
      with_network(*scene.volume, std::make_shared<const Network>(trainer_.download())));
}

NeuralGridUnknown::NeuralGridUnknown(const Fit& fit)
    : device_(fit.device),
      box_(fit.scene.volume),
      has_own_prior_(fit.objective.has_prior()),
      references_(fit),
      least_(density_bounds(fit.scene).low),
      magnitude_(magnitude_of(fit.scene, uniform_volume(*box_, {2, 2, 2}, std::array{static_cast<float>(least_)}),
                              references_, density_bounds(fit.scene))),
      prior_(
          volume_prior(fit.objective, box_->shape(), prior_strength(fit, *box_, references_, fit.views), magnitude_)),
      trainer_(device_, first_network(fit)),
      values_{.shape = box_->shape(), .on_device = std::make_shared<Buffer<float>>(device_)} {
  values_.on_device->resize(values_.size());
  evaluate_nodes();
}

void NeuralGridUnknown::evaluate_nodes() {
  evaluate(trainer_.model(), {nodes_of(box_->size), 0, values_.size()}, values_.on_device->data(),
           static_cast<float>(magnitude_), static_cast<float>(least_));
}

/// Only the objective's own priors count in the loss.
double NeuralGridUnknown::add_prior(Block& gradient) {
  device_.run(PriorGradient{prior_, values_.on_device->data(), gradient.on_device->data()});
  if (!has_own_prior_) return 0;
  device_.run(PriorSum{prior_, values_.on_device->data(), sum_.resize(1)});
  return sum_.download()[0];
}

void NeuralGridUnknown::descend(const Update& /*update*/, const Gradients& gradients, double /*loss*/,
                                const Tick& tick) {
  Model& model = trainer_.model();
  const float* d_values = gradients.blocks.at(name()).on_device->data();
  const auto gain = static_cast<float>(static_cast<double>(values_.size()) * magnitude_ / references_.empty_loss);
  each_batch(model, {nodes_of(box_->size), 0, values_.size()}, [&](std::int64_t done, std::int64_t count) {
    model.encode();
    const Columns d_outputs = model.d_outputs();
    model.kernels().run(
        ToColumns{d_values + done, count, 1, d_outputs.values, d_outputs.length, model.max_d_output(), gain});
    model.backward(trainer_.gradients(), false);
  });
  trainer_.update(tick.rate);
  evaluate_nodes();
}

void NeuralGridUnknown::exchange(Archive& archive) {
  exchange_weights(archive, trainer_);
  if (archive.restores()) evaluate_nodes();
}

void NeuralGridUnknown::write_to(Scene& scene, std::span<View> /*views*/) const {
  Array<float> values(values_.size());
  device_.download(values.data(), values_.on_device->data(), values.size() * sizeof(float));
  scene = with_volume(scene, box_->with_voxels(std::move(values)));
}

PlacedVolume NeuralGridUnknown::network() const {
  PlacedVolume volume = box_->regridded(box_->size, 1);
  volume.range = {};
  volume.scale = magnitude_;
  volume.offset = least_;
  volume.length_unit = box_->length_unit;
  volume.is_anatomical = box_->is_anatomical;
  return with_network(std::move(volume), std::make_shared<const Network>(trainer_.download()));
}

}  // namespace diffdvr
