// `gradient --check`: right derivatives pass it, and slightly wrong ones fail.
#include <fmt/format.h>

#include "render/gradient_check.hpp"
#include "render/with_gradients.hpp"

namespace diffdvr::test {
namespace {

class Check : public WithGradients {
 protected:
  std::vector<DirectionCheck> checks_of(const LoadedScene& loaded, Unknown unknown, const Derivative& derivative) {
    const std::vector<View> views = views_of(loaded);
    Renderer renderer(device(), differentiable_scene(loaded, {.volume = true}), Skipping::off);
    const auto objective = check_objective(objective_or_default(loaded.scene, views), loaded.scene, views);
    return check_derivative(renderer, objective, views, unknown, derivative);
  }

  void expect_checks_pass(const LoadedScene& loaded, const std::string& label) {
    for (const auto& [unknown, derivative] : gradient_of(loaded, everything).by) {
      for (const DirectionCheck& check : checks_of(loaded, unknown, derivative)) {
        EXPECT_TRUE(check.passes()) << label << ", unknown " << static_cast<int>(unknown) << ", column "
                                    << check.column.value_or(-1) << ": " << check.derivative << " against "
                                    << check.difference << " within " << check.tolerance;
      }
    }
  }

  bool passes(const LoadedScene& loaded, Unknown unknown, const Derivative& derivative) {
    return std::ranges::all_of(checks_of(loaded, unknown, derivative), &DirectionCheck::passes);
  }
};
DIFFDVR_ON_EACH_DEVICE(Check);

TEST_P(Check, EveryTermPassesTheCheck) {
  const std::vector<Objective> objectives{{.l1 = 1},
                                          {.dssim = 1},
                                          {.ncc = 1},
                                          {.opacity_entropy = 1},
                                          {.color_entropy = 1},
                                          {.l2 = 1, .smoothness = 0.01},
                                          {.l2 = 1, .total_variation = 0.1},
                                          {1, 2, 3, 4, 5, 6}};
  for (unsigned i = 0; i < objectives.size(); ++i) {
    LoadedScene loaded = random_scene(3 + 4 * i);
    loaded.scene.objective = objectives[i];
    expect_checks_pass(loaded, fmt::format("objective {}", i));
  }
}

TEST_P(Check, FullLastStepAndNearestFilterPassTheCheck) {
  for (unsigned seed = 60; seed < 68; ++seed) {
    LoadedScene loaded = random_scene(seed);
    loaded.scene.render.last_step = seed < 66 ? LastStep::full : LastStep::partial;
    loaded.scene.volume.filter = seed >= 64 ? Filter::nearest : Filter::trilinear;
    expect_checks_pass(loaded, fmt::format("seed {}", seed));
  }
}

TEST_P(Check, ShadedAndClippedScenesPassTheCheck) {
  for (unsigned seed = 70; seed < 82; ++seed) {
    LoadedScene loaded = random_lit_scene(seed);
    loaded.scene.render.last_step = seed % 4 == 1 ? LastStep::full : LastStep::partial;
    loaded.scene.volume.filter = seed % 5 == 1 ? Filter::nearest : Filter::trilinear;
    expect_checks_pass(loaded, fmt::format("seed {}", seed));
  }
}

TEST_P(Check, TinyStepLongTableAndNearJumpLoseNoPrecision) {
  LoadedScene fine = random_scene(2);
  fine.scene.render.step = 0.002;
  LoadedScene long_table = random_scene(1), steep = random_scene(6);
  auto& texels = long_table.scene.transfer_function->entries;
  for (std::size_t i = 0; texels.size() < 3000; ++i)
    texels.push_back({{0.2, 0.5, 0.5 + std::sin(static_cast<double>(i) / 99) / 2}, 4});
  auto& points = steep.scene.transfer_function->entries;
  points.insert(points.end(), {{{1, 1, 1}, 0, 1.5}, {{}, 1e4, 1.5 + 1e-5}});
  expect_checks_pass(long_table, "long table");
  expect_checks_pass(steep, "near jump");
  const auto adjoint = gradient_of(fine, {.transfer = true}),
             forward = gradient_of(fine, {.transfer = true}, Differentiation::forward);
  const auto& expected = forward.by.at(Unknown::transfer).values;
  EXPECT_LE(distance(adjoint.by.at(Unknown::transfer).values, expected), 1e-3 * length(expected));
}

TEST_P(Check, CamerasOnKinksPass) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    Scene scene{.transfer_function = random_scene(seed).scene.transfer_function,
                .camera = {.yaw = 45.0 * (seed % 3)},
                .render = {.width = 33, .height = 33}};
    if (seed % 2 == 1) scene.camera.orthographic_height = 33.0 / 32;  // each ray lies in the faces of cells
    const auto waves = [](const Vec3d& node) { return 0.5 + 0.4 * std::sin(dot(node, Vec3d{0.3, 0.5, 0.2})); };
    expect_checks_pass(load(scene, make_volume({17, 17, 17}, VoxelType::f32, waves)), fmt::format("seed {}", seed));
  }
}

TEST_P(Check, FailsADerivativeThatIsOffByTwoPercent) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    const LoadedScene loaded = seed < 4 ? random_scene(seed) : random_lit_scene(seed);
    for (auto [unknown, derivative] : gradient_of(loaded, everything).by) {
      for (float& value : derivative.values) value *= seed % 2 == 0 ? 1.02F : 0.98F;
      EXPECT_FALSE(passes(loaded, unknown, derivative)) << "seed " << seed << ", unknown " << static_cast<int>(unknown);
    }
  }
}

TEST_P(Check, FailsOneColumnThatIsOffByTwoPercentOrMissing) {
  const LoadedScene loaded = random_scene(2);
  for (const auto& [unknown, right] : gradient_of(loaded, all_but_volume).by) {
    const auto columns = static_cast<std::size_t>(right.shape.back());
    for (std::size_t column = 0; column < columns; ++column) {
      for (const float factor : {1.02F, 0.0F}) {
        Derivative wrong = right;
        for (std::size_t i = column; i < wrong.values.size(); i += columns) wrong.values[i] *= factor;
        EXPECT_FALSE(passes(loaded, unknown, wrong)) << static_cast<int>(unknown) << ", column " << column;
      }
    }
  }
}

}  // namespace
}  // namespace diffdvr::test
