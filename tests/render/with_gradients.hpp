// What the tests of derivatives share.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include "loss/priors.hpp"
#include "loss/references.hpp"
#include "render/on_device.hpp"
#include "render/scenes.hpp"

namespace diffdvr::test {

inline const Wrt all_but_volume{"camera", "step", "tf"}, everything{"camera", "step", "tf", "volume"};

class WithGradients : public OnDevice {
 protected:
  /// The scene's camera, with a picture of another scene as its reference.
  std::vector<View> views_of(const Scene& loaded) {
    return with_reference_images(device(), random_scene(1001), {camera_view(loaded)});
  }

  TotalGradient gradient_of(const Scene& scene, const Wrt& wrt, Differentiation mode = Differentiation::adjoint) {
    return gradient_of(device(), scene, views_of(scene), wrt, mode);
  }

  TotalGradient gradient_of(Device& on, const Scene& scene, const std::vector<View>& views, Wrt wrt,
                            Differentiation mode = Differentiation::adjoint) const {
    if (scene.preshade) wrt.erase("tf");
    Renderer renderer(on, scene, wrt);
    Loss loss(renderer, checked_objective(scene, views));
    TotalGradient total = total_gradient(loss, views, wrt, mode);
    for (auto& [name, block] : total.blocks) block = {block.shape, block.doubles()};  // which outlive the device
    return total;
  }

  CheckedObjective checked_objective(const Scene& scene, ViewSpan views) const {
    return check_objective(objective, {.transfer_function = scene.transfer_function, .render = scene.render}, views);
  }

  Objective objective{.l2 = 1};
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
