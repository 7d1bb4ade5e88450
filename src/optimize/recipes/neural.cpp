#include "optimize/recipes/neural.hpp"

namespace diffdvr {

NeuralRecipe::NeuralRecipe(Fit fit)
    : fit_(std::move(fit)),
      renderer_(fit_.device, with_volume(fit_.scene, fit_.scene.volume->regridded(fit_.scene.volume->size, 1)),
                Skipping::off) {}

Scene NeuralRecipe::result() {
  Scene found = fit_.scene;
  unknown_.write_to(found, {});
  return found;
}

}  // namespace diffdvr
