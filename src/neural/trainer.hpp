// A model whose weights move. They and Adam's moments stay on the device.
#pragma once

#include <array>

#include "neural/config/training_config.hpp"
#include "neural/model.hpp"
#include "neural/network.hpp"

namespace diffdvr {

class Trainer : Pinned {
 public:
  Trainer(Device& device, const Network& start, const TrainingConfig& config = {});

  /// It uses the weights as they are now.
  Model& model() { return model_; }
  float* weights() const { return weights_.data(); }
  Network download() const;

  /// The derivative by the weights. It is zero after each update.
  float* gradients() const { return gradients_.data(); }

  /// For the batch that the model has started: fill in its points and these, then `fit_batch` adds to the gradients.
  Columns targets();
  void fit_batch();
  /// Of the last batch. It waits for the device.
  double loss() const { return loss_.download()[0]; }

  void update(double learning_rate, const std::optional<Rounding>& rounding = {});

  /// Calls `visit` with each array that `update` changes, and then uses what they hold.
  void exchange(const std::function<void(Buffer<float>&)>& visit);

 private:
  Device& device_;
  Model model_;
  std::string config_;
  TrainingConfig training_;
  Buffer<float> weights_{device_}, gradients_{device_}, means_{device_}, squares_{device_}, steps_{device_};
  Buffer<float> shown_{device_}, draws_{device_}, targets_{device_};
  Buffer<double> loss_{device_};
};

}  // namespace diffdvr
