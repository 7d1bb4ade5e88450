#pragma once

#include <memory>

#include "scene/placed_volume.hpp"

namespace diffdvr {

/// A resolved scene with its voxels: all that a Renderer needs.
struct LoadedScene {
  Scene scene;
  std::shared_ptr<const PlacedVolume> volume;

  const TransferFunction& transfer_function() const { return scene.transfer_function.value(); }
};

/// Throws if the kernels cannot march through this volume at this step.
LoadedScene load_scene(const Scene& scene, PlacedVolume volume);
LoadedScene load_scene(const Scene& scene);

/// What is really marched through: under `volume.preshade`, the colours with a `preshaded` transfer function.
LoadedScene as_marched(LoadedScene loaded);

/// With 8- and 16-bit voxels widened to densities.
LoadedScene with_float_voxels(LoadedScene loaded);

}  // namespace diffdvr
