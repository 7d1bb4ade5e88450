// A scene's whole loss, priors included, and its derivatives as flat arrays.
#pragma once

#include <map>

#include "render/adjoint.hpp"

namespace diffdvr {

enum class Unknown : std::uint8_t { camera, step, transfer, volume };

struct Derivative {
  std::vector<std::int64_t> shape;
  std::vector<float> values;
};

struct SceneGradient {
  double loss = 0;
  std::map<Unknown, Derivative> by;
};

/// The scene as marched, and with float voxels if they are wanted. Throws if it has no such derivative.
LoadedScene differentiable_scene(const LoadedScene& loaded, const Wrt& wrt);

/// The objective's priors, over the entries of a transfer function: [entry, 4], or over the voxels.
Prior transfer_prior(const Objective& weights, std::size_t entries);
Prior volume_prior(const Objective& weights, const PlacedVolume& volume);

/// Returns the priors of the entries' colours and absorptions, and adds their derivative to that by
/// `transfer_parameters`.
double add_transfer_prior(const Objective& weights, const TransferFunction& function, std::span<double> gradient);

/// The renderer holds a `differentiable_scene`. The priors count for the transfer function and the volume where `wrt`
/// names them.
SceneGradient scene_gradient(Renderer& renderer, const CheckedObjective& objective, std::span<const View> views,
                             const Wrt& wrt, Differentiation mode);

}  // namespace diffdvr
