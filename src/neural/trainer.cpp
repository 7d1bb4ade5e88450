#include "neural/trainer.hpp"

#include <cmath>

namespace diffdvr {

Trainer::Trainer(Device& device, const Network& start, const TrainingConfig& config)
    : device_(device), model_(device, start.architecture, Precision::half), config_(start.config), training_(config) {
  for (Buffer<float>* each : {&weights_, &gradients_, &means_, &squares_, &steps_})
    each->zeros(rounded_up(start.weights.size(), batch_alignment));
  device.upload(weights(), start.weights.data(), start.weights.size() * sizeof(float));
  std::vector<float> draws(draw_count);
  for (std::size_t i = 0; i < draws.size(); ++i) draws[i] = random_share(i);
  draws_.assign(draws);
  model_.use(weights());
}

Network Trainer::download() const {
  Network network{config_, model_.architecture(), Array<float>(model_.architecture().weight_count())};
  device_.download(network.weights.data(), weights(), network.weights.size() * sizeof(float));
  return network;
}

Columns Trainer::targets() {
  const std::int64_t length = model_.points().length;
  return {targets_.resize(length * model_.architecture().outputs()), nullptr, length};
}

void Trainer::fit_batch() {
  model_.encode();
  model_.kernels().run(BatchLoss{training_.loss, model_.architecture().outputs(), model_.forward(), targets(),
                                 model_.d_outputs(), model_.max_d_output(), loss_.resize(1)});
  model_.backward(gradients(), false);
}

void Trainer::update(double learning_rate, const std::optional<Rounding>& rounding) {
  AdamSettings adam = training_.adam;
  adam.learning_rate = static_cast<float>(learning_rate);
  float* shown = rounding ? shown_.resize(weights_.size()) : weights();
  const auto log2_of = [](float beta) { return std::log2(std::max(beta, 1e-30F)); };
  model_.kernels().update({adam, log2_of(adam.beta1), log2_of(adam.beta2), std::ssize(weights_),
                           model_.architecture().matrix_weights(), weights(), gradients(), means_.data(),
                           squares_.data(), steps_.data(), rounding.value_or(Rounding()), draws_.data(), shown});
  model_.use(shown);
}

void Trainer::exchange(const std::function<void(Buffer<float>&)>& visit) {
  for (Buffer<float>* each : {&weights_, &means_, &squares_, &steps_}) visit(*each);
  model_.use(weights());
}

}  // namespace diffdvr
