// What the tests of derivatives share.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include "render/on_device.hpp"
#include "render/references.hpp"
#include "render/scene_gradient.hpp"
#include "render/scenes.hpp"

namespace diffdvr::test {

inline constexpr Wrt all_but_volume{.camera = true, .step = true, .transfer = true};
inline constexpr Wrt everything{.camera = true, .step = true, .transfer = true, .volume = true};

class WithGradients : public OnDevice {
 protected:
  /// The scene's camera, with a picture of another scene as its reference.
  std::vector<View> views_of(const LoadedScene& loaded) {
    return photograph(device(), random_scene(1001), {camera_view(loaded.scene)});
  }

  SceneGradient gradient_of(const LoadedScene& loaded, Wrt wrt, Differentiation mode = Differentiation::adjoint) {
    return gradient_of(device(), loaded, views_of(loaded), wrt, mode);
  }

  static SceneGradient gradient_of(Device& on, const LoadedScene& loaded, const std::vector<View>& views, Wrt wrt,
                                   Differentiation mode = Differentiation::adjoint) {
    wrt.transfer = wrt.transfer && as_marched(loaded).volume->channels == 1;
    Renderer renderer(on, differentiable_scene(loaded, wrt), wrt.skipping());
    return scene_gradient(renderer, check_objective(objective_or_default(loaded.scene, views), loaded.scene, views),
                          views, wrt, mode);
  }
};

inline double length(const std::vector<float>& values) {
  return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0, std::plus(),
                                      [](double a, double b) { return a * b; }));
}

inline double distance(std::vector<float> a, const std::vector<float>& b) {
  std::ranges::transform(a, b, a.begin(), std::minus());
  return length(a);
}

}  // namespace diffdvr::test
