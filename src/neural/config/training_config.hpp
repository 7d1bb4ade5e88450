// The `loss` and the `optimizer` of a tiny-cuda-nn config.
#pragma once

#include "kernels/neural/batch_loss.hpp"
#include "kernels/neural/update_job.hpp"
#include "neural/config/config_section.hpp"

namespace diffdvr {

struct ExponentialDecay {
  float base;
  int start, interval, end;

  /// Of the learning rate, when so many steps are done.
  double share(int steps) const;
};

/// What a config leaves out suits a hash grid that stands for a volume.
struct TrainingConfig {
  PointLoss loss = PointLoss::l2;
  AdamSettings adam{.learning_rate = 0.01F, .beta2 = 0.99F, .epsilon = 1e-15F, .matrix_l2 = 0};
  std::optional<ExponentialDecay> decay;
};

TrainingConfig read_training_config(const Json& config, std::vector<std::string>& warnings);

}  // namespace diffdvr
