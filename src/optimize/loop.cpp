#include "optimize/loop.hpp"

#include <cmath>
#include <numbers>

#include "core/error.hpp"

namespace diffdvr {
namespace {

double rate_at(const Stage& stage, int index) {
  const double left = (1 + std::cos(std::numbers::pi * index / stage.iterations)) / 2;
  return stage.rate * (stage.last_share + (1 - stage.last_share) * left);
}

}  // namespace

int History::planned_updates() const {
  int total = 0;
  for (const Stage& stage : stages) total += stage.iterations;
  return total;
}

std::string History::csv() const {
  std::string text = "iteration,stage,loss,learning_rate\n";
  for (std::size_t i = 0; i < rows.size(); ++i) {
    text += fmt::format("{},{},{:.9g},{:.6g}\n", i, stages[rows[i].stage].name, rows[i].loss, rows[i].rate);
  }
  return text;
}

History plan(const Problem& problem, const OptimizeSettings& settings) {
  History history{problem.stages()};
  const std::int64_t usual = history.planned_updates(), wanted = settings.iterations.value_or(usual);
  const double first_rate = history.stages.front().rate;
  std::int64_t before = 0;
  for (Stage& stage : history.stages) {
    const std::int64_t after = before + stage.iterations;
    stage.iterations = static_cast<int>(after * wanted / usual - before * wanted / usual);
    stage.rate *= settings.learning_rate.value_or(first_rate) / first_rate;
    before = after;
  }
  return history;
}

void optimize(Problem& problem, History& history, const std::function<void()>& after_update) {
  int first = 0;
  for (std::size_t number = 0; number < history.stages.size(); ++number) {
    const Stage& stage = history.stages[number];
    if (number == history.begun) problem.begin(history.begun++);
    for (int index = static_cast<int>(history.rows.size()) - first; index < stage.iterations; ++index) {
      const Tick tick{static_cast<int>(history.rows.size()), index, rate_at(stage, index)};
      const double loss = problem.update(tick);
      if (!std::isfinite(loss)) {
        throw InputError(
            "the loss is {} at update {}; lower optimize.learning_rate, or look for absurd values in the "
            "scene and its reference",
            loss, tick.update);
      }
      history.rows.push_back({number, loss, tick.rate});
      after_update();
    }
    first += stage.iterations;
  }
}

}  // namespace diffdvr
