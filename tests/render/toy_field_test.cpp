// All that it takes to add a field: this one is a formula.
#include <gmock/gmock.h>

#include "loss/gradient_check.hpp"
#include "render/fields/cpu_field.hpp"
#include "render/scenes.hpp"

namespace diffdvr::test {
namespace {

/// height - |position - center|^2 / 100, in a box of 33 nodes a side
struct Dome {
  std::array<float, 4> parameters{15, 16, 17.5, 0.81};  ///< the center, and the height

  template <class Real>
  struct Sample {
    Real value;
    Vec3<Real> slope;

    Vec3<Real> d_position(const Real& d_value) const { return slope * d_value; }
    void backward(const Mask<Real>& mask, const Real& d_value, const DirectSums& sums) const {
      for (int axis = 0; axis < 3; ++axis) sums.add(mask, axis, -slope[axis] * d_value);
      sums.add(mask, 3, d_value);
    }
  };

  template <class Real>
  Sample<Real> sample(const Vec3<Real>& position) const {
    const Vec3<Real> offset = position - Vec3<Real>{Real(parameters[0]), Real(parameters[1]), Real(parameters[2])};
    return {Real(parameters[3]) - dot(offset, offset) / Real(100), offset / Real(-50)};
  }

  Range bounds(const Region& region) const {
    Vec3d nearest;
    for (int i = 0; i < 3; ++i) nearest[i] = std::clamp<double>(parameters[i], region.first[i], region.last[i]);
    return {-32, sample(nearest).value};
  }

  static float max_slope() { return 1; }
};

class ToyField : public testing::Test {
 protected:
  std::unique_ptr<Device> cpu = open_cpu();
  Scene scene = load({.transfer_function = TransferFunction{.absorption = 3},
                      .camera = {.yaw = 25, .pitch = 10, .distance = 2, .center = Vec3d{-1, 0, 1.5} / 32},
                      .render = {.width = 21, .height = 21, .step = 0.1}},
                     make_volume({33, 33, 33}, VoxelType::f32, [](const Vec3d&) { return 0; }));
  Renderer renderer{*cpu, scene, std::make_unique<CpuField<Dome>>(*cpu, Dome(), *scene.volume)};
  std::vector<View> views{camera_view(scene)};
};

TEST_F(ToyField, HasTheImageOfItsFormula) {
  const double depth = 3 * (4.0 / 3 * 0.81 * 9) / 32;  // of a parabola that is 0.81 high and 18 nodes wide
  EXPECT_NEAR(renderer.render(views[0]).at(10, 10)[3], 1 - std::exp(-depth), 1e-4);
  EXPECT_NE(renderer.with(views).prepare({views}).skip_map.cubes, nullptr);
}

TEST_F(ToyField, HasEveryDerivative) {
  views[0].camera.center = Vec3d{0.3, -0.3, 0.2};  // so that the image's edge cuts it, and a shift counts
  Loss loss(renderer, {{.opacity_entropy = 1}});
  for (const auto& [name, gradient] : total_gradient(loss, views, {"camera", "step", "tf", "volume"}).blocks) {
    const std::vector<DirectionCheck> checks = check_derivative(loss, views, name, gradient);
    EXPECT_TRUE(std::ranges::all_of(checks, &DirectionCheck::passes)) << name;
    EXPECT_TRUE(name == "step" || checks.back().is_sharp()) << name;
  }
}

TEST_F(ToyField, CanBePosed) {
  const Image at_rest = renderer.render(views[0]);
  scene.deformation = {{{.translation = {0.1, 0.2, -0.3}}},
                       std::make_shared<const Skinning>(Skinning{{1, 1, 1}, 1, {1}})};
  views[0].camera.center = views[0].camera.center.value() + scene.deformation->bones[0].translation;
  Renderer posed(*cpu, scene, std::make_unique<CpuField<Dome>>(*cpu, Dome(), *scene.volume));
  EXPECT_THAT(posed.render(views[0]).pixels, testing::Pointwise(testing::FloatNear(1e-4), at_rest.pixels));
}

}  // namespace
}  // namespace diffdvr::test
