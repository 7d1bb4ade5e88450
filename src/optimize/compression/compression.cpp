#include "optimize/compression/compression.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "neural/nodes.hpp"
#include "neural/trainer.hpp"
#include "optimize/loop.hpp"

namespace diffdvr {
namespace {

double learning_rate(const CompressionPlan& plan, int step) {
  const TrainingConfig& training = plan.training;
  if (training.decay) return training.adam.learning_rate * training.decay->share(step);
  return rate_at({.iterations = plan.iterations, .rate = training.adam.learning_rate, .last_share = 0.01}, step);
}

Rounding rounding_after(const CompressionPlan& plan, int step) {
  constexpr double first_settles = 0.6, last_settles = 0.97;
  const double done = (step + 1.0) / plan.iterations;
  const auto offset = static_cast<std::int64_t>(random_bits(step) % (draw_count / batch_alignment)) * batch_alignment;
  return {plan.levels.step, plan.levels.limit(),
          static_cast<float>((done - first_settles) / (last_settles - first_settles)), offset};
}

/// How far a point may lie from its node, so that the grid's finest level is trained between the nodes too.
Triple<float> spread_for(const Architecture& architecture, const Size3& size) {
  double finest = 1;
  for (const GridLevel& level : architecture.levels) finest = std::max<double>(finest, level.scale);
  const auto along = [&](int axis) {
    return static_cast<float>(std::max(0.0, 1 - last_node(size)[axis] / finest) / 2);
  };
  return {along(0), along(1), along(2)};
}

}  // namespace

Network fit_voxels(Device& device, const SourceVoxels& source, const CompressionPlan& plan,
                   const std::function<void(int, double)>& report) {
  constexpr int max_turns = 8, steps_per_report = 25;
  Trainer trainer(device, plan.network, plan.training);
  // Matrices of zeros give 0 everywhere, and have no gradient.
  if (source.is_constant()) device.clear(trainer.weights(), plan.network.architecture.matrix_weights() * sizeof(float));
  Model& model = trainer.model();
  model.use(trainer.weights());
  Buffer<std::uint16_t> values(device);
  VoxelPool pool{nodes_of(source.header().size), plan.stride, -1};
  pool.values = values.resize(pool.count());
  const std::int64_t turns = std::min<std::int64_t>(plan.stride, max_turns);
  const Triple<float> spread = spread_for(plan.network.architecture, source.header().size);
  for (int step = 0; step < plan.iterations; ++step) {
    if (const std::int64_t turn = step * turns / plan.iterations; std::exchange(pool.turn, turn) != turn)
      source.fill(pool, device, values.data());
    model.start(plan.batch);
    model.kernels().run(DrawVoxels{pool, step, spread, model.points(), trainer.targets()});
    trainer.fit_batch();
    trainer.update(learning_rate(plan, step), rounding_after(plan, step));
    if ((step + 1) % steps_per_report != 0 && step + 1 < plan.iterations) continue;
    const double loss = trainer.loss();
    if (!std::isfinite(loss))
      throw InputError("the loss is {} at step {}; lower the config's optimizer.learning_rate", loss, step);
    report(step + 1, loss);
  }
  return trainer.download();
}

}  // namespace diffdvr
