#include "render/scene_gradient.hpp"

#include "core/error.hpp"
#include "render/forward.hpp"

namespace diffdvr {
namespace {

Derivative by_cameras(const Gradient& gradient, std::span<const View> views) {
  const int columns = std::ranges::all_of(views, has_rigid_parameters, &View::camera) ? 6 : 7;
  Derivative derivative{{std::ssize(views), columns}};
  for (const auto& camera : gradient.cameras)
    derivative.values.insert(derivative.values.end(), camera.begin(), camera.begin() + columns);
  return derivative;
}

Derivative by_transfer(std::vector<double> gradient, const TransferFunction& function, const Objective& weights,
                       double& loss) {
  loss += add_transfer_prior(weights, function, gradient);
  const int columns = parameters_per_entry(function.type);
  return {{std::ssize(gradient) / columns, columns}, {gradient.begin(), gradient.end()}};
}

Derivative by_volume(Buffer<float>& gradient, const Renderer& renderer, const CheckedObjective& objective,
                     double& loss) {
  const PlacedVolume& volume = *renderer.loaded().volume;
  if (objective.has_prior()) {
    Buffer<float> voxels(renderer.device());
    Buffer<double> sum(renderer.device());
    const Prior prior = volume_prior(objective.weights, volume);
    renderer.device().run(PriorSum{prior, voxels.assign(std::get<Array<float>>(volume.voxels)), sum.resize(1)});
    renderer.device().run(PriorGradient{prior, voxels.data(), gradient.data()});
    loss += sum.download()[0];
  }
  return {array_shape(volume), gradient.download()};
}

}  // namespace

LoadedScene differentiable_scene(const LoadedScene& loaded, const Wrt& wrt) {
  LoadedScene marched = as_marched(loaded);
  if (wrt.transfer && marched.volume->channels == 4) {
    throw InputError("{}: a pre-shaded volume has no derivative by the transfer function{}", loaded.scene.path.string(),
                     loaded.volume->channels == 4 ? "" : "; turn volume.preshade off");
  }
  return wrt.volume ? with_float_voxels(std::move(marched)) : marched;
}

Prior transfer_prior(const Objective& weights, std::size_t entries) {
  return {{static_cast<int>(entries), 1, 1},
          4,
          static_cast<float>(weights.smoothness),
          static_cast<float>(weights.total_variation)};
}

Prior volume_prior(const Objective& weights, const PlacedVolume& volume) {
  return {plain_grid(volume, nullptr).size, volume.channels, static_cast<float>(weights.smoothness),
          static_cast<float>(weights.total_variation)};
}

double add_transfer_prior(const Objective& weights, const TransferFunction& function, std::span<double> gradient) {
  const Prior prior = transfer_prior(weights, function.entries.size());
  std::vector<double> samples;
  for (const TransferEntry& entry : function.entries)
    samples.insert(samples.end(), {entry.color.x, entry.color.y, entry.color.z, entry.absorption});
  double loss = 0;
  for (std::int64_t i = 0; i < prior.count(); ++i) {
    loss += prior.value(samples.data(), i);
    gradient[i / 4 * parameters_per_entry(function.type) + i % 4] += prior.derivative(samples.data(), i);
  }
  return loss;
}

SceneGradient scene_gradient(Renderer& renderer, const CheckedObjective& objective, std::span<const View> views,
                             const Wrt& wrt, Differentiation mode) {
  Adjoint adjoint(renderer, objective);
  const Gradient gradient =
      mode == Differentiation::adjoint ? adjoint.run(views, wrt) : forward_gradient(adjoint.pass(), views, wrt);
  SceneGradient result{gradient.losses.mean()};
  if (wrt.camera) result.by[Unknown::camera] = by_cameras(gradient, views);
  if (wrt.step) result.by[Unknown::step] = {{1}, {static_cast<float>(gradient.step)}};
  if (wrt.transfer) {
    result.by[Unknown::transfer] =
        by_transfer(gradient.transfer, renderer.loaded().transfer_function(), objective.weights, result.loss);
  }
  if (wrt.volume) result.by[Unknown::volume] = by_volume(adjoint.by_voxels(), renderer, objective, result.loss);
  return result;
}

}  // namespace diffdvr
