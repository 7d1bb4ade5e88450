#include "loss/priors.hpp"

#include "loss/mesh_priors.hpp"
#include "render/parameters.hpp"

namespace diffdvr {
namespace {

bool has_priors(const Objective& weights, const std::string& name, const Block& block) {
  const bool has_entries = parameter_named(name).pass == AdjointPass::transfer && block.columns() >= 4;
  return CheckedObjective{weights}.has_prior() && (has_entries || block.shape.size() >= 3);
}

double add_prior_on_device(Device& device, const Objective& weights, const Block& values, const Block& gradient) {
  const Prior prior = prior_over(weights, values.shape);
  Buffer<double> sum(device);
  device.run(PriorSum{prior, values.on_device->data(), sum.resize(1)});
  device.run(PriorGradient{prior, values.on_device->data(), gradient.on_device->data()});
  return sum.download()[0];
}

}  // namespace

Prior prior_over(const Objective& weights, const Shape& shape) {
  const auto side = [&](std::size_t axis) { return static_cast<int>(axis < shape.size() ? shape[axis] : 1); };
  const bool is_grid = shape.size() >= 3;
  return {is_grid ? Triple<int>{side(2), side(1), side(0)} : Triple<int>{side(0), 1, 1}, is_grid ? side(3) : 4,
          static_cast<float>(weights.smoothness), static_cast<float>(weights.total_variation)};
}

double add_prior(const Objective& weights, const std::string& name, const Block& values, std::span<double> gradient) {
  if (!has_priors(weights, name, values)) return 0;
  const Prior prior = prior_over(weights, values.shape);
  const auto place = [&](std::int64_t i) { return i / prior.channels * values.columns() + i % prior.channels; };
  std::vector<double> packed(prior.count());
  for (std::int64_t i = 0; i < prior.count(); ++i) packed[i] = values.numbers[place(i)];
  double sum = 0;
  for (std::int64_t i = 0; i < prior.count(); ++i) {
    sum += prior.value(packed.data(), i);
    if (!gradient.empty()) gradient[place(i)] += prior.derivative(packed.data(), i);
  }
  return sum;
}

TotalGradient total_gradient(Loss& loss, ViewSpan views, const Wrt& wrt, Differentiation mode,
                             const Blocks& parameters) {
  Evaluation evaluation = loss.evaluate(views, parameters, wrt, mode);
  TotalGradient total{evaluation.losses.mean(), std::move(evaluation.gradients.blocks)};
  const Objective& weights = loss.objective().weights;
  for (auto& [name, gradient] : total.blocks) {
    if (name == "vertices" && (weights.laplacian != 0 || weights.flatten != 0)) {
      gradient.numbers = gradient.doubles();
      gradient.on_device.reset();
      const Block vertices = parameter_named(name).values(loss.renderer().with(views, parameters), views);
      total.loss += add_mesh_prior(weights, loss.renderer().scene(), name, vertices.doubles(), gradient.numbers);
    }
    if (!has_priors(weights, name, gradient)) continue;
    const Block values = parameter_named(name).values(loss.renderer().with(views, parameters), views);
    total.loss += values.on_device ? add_prior_on_device(loss.renderer().device(), weights, values, gradient)
                                   : add_prior(weights, name, values, gradient.numbers);
  }
  return total;
}

}  // namespace diffdvr
