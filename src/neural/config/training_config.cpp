#include "neural/config/training_config.hpp"

#include <array>
#include <cmath>

namespace diffdvr {
namespace {

AdamSettings read_adam(ConfigSection& section) {
  constexpr double below_one = 0.999999;
  const AdamSettings usual;
  return {.learning_rate = section.number("learning_rate", usual.learning_rate, 0, 1e3),
          .beta1 = section.number("beta1", usual.beta1, 0, below_one),
          .beta2 = section.number("beta2", usual.beta2, 0, below_one),
          .epsilon = section.number("epsilon", usual.epsilon, 1e-30, 1e3),
          .matrix_l2 = section.number("l2_reg", usual.matrix_l2, 0, 1e3),
          .table_l2 = section.number("non_matrix_l2_reg", usual.table_l2, 0, 1e3),
          .table_rate_factor = section.number("non_matrix_learning_rate_factor", usual.table_rate_factor, 0, 1e6)};
}

void read_optimizer(ConfigSection section, TrainingConfig& training) {
  constexpr std::array<std::string_view, 3> kinds{"Adam", "ExponentialDecay", "EMA"};
  constexpr int most = 2'000'000'000;
  const std::size_t kind = section.choice("otype", kinds, 0);
  if (kind == 0) training.adam = read_adam(section);
  if (kind == 1) {
    training.decay = {section.number("decay_base", 0.1F, 0, 1), section.whole("decay_start", 10'000, 0, most),
                      section.whole("decay_interval", 10'000, 1, most),
                      section.whole("decay_end", 10'000'000, 0, most)};
  }
  if (kind == 2) {
    section.warn("otype", "EMA is passed over, as a mean of the weights would not lie on the stored levels");
    section.pass_over("decay");
    section.pass_over("full_precision");
  }
  if (kind != 0) read_optimizer(section.section("nested"), training);
  section.finish();
}

}  // namespace

double ExponentialDecay::share(int steps) const {
  const int last = std::min(steps, end);
  const int cuts = last < start ? 0 : (last - start) / interval + 1;
  return std::pow(base, cuts);
}

TrainingConfig read_training_config(const Json& config, std::vector<std::string>& warnings) {
  constexpr std::array<std::string_view, 6> losses{"L2", "L1", "RelativeL2", "RelativeL1", "MAPE", "SMAPE"};
  TrainingConfig training;
  ConfigSection top(config, "", warnings);
  if (top.has("loss")) {
    ConfigSection loss = top.section("loss");
    training.loss = static_cast<PointLoss>(loss.choice("otype", losses, 2));
    loss.finish();
  }
  if (top.has("optimizer")) read_optimizer(top.section("optimizer"), training);
  return training;
}

}  // namespace diffdvr
