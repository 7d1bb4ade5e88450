#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "config/loaded_scene.hpp"
#include "config/scene_json.hpp"
#include "loss/entropy.hpp"
#include "loss/references.hpp"
#include "optimize/recipes/joint.hpp"
#include "optimize/recipes/pose.hpp"
#include "optimize/recipes/transfer.hpp"
#include "optimize/recipes/viewpoint.hpp"
#include "optimize/resample.hpp"
#include "render/fields/grid.hpp"
#include "render/on_device.hpp"
#include "render/scenes.hpp"
#include "support/scratch.hpp"
#include "support/states.hpp"

namespace diffdvr::test {
namespace {

using testing::ElementsAre, testing::HasSubstr;

Scene solve(Recipe& recipe, const OptimizeSettings& settings = {}) {
  History history = plan(recipe, settings);
  optimize(recipe, history, [] {});
  return recipe.result();
}

class Optimizers : public OnDevice {
 protected:
  static Scene knot(std::vector<std::string> changes = {}) {
    changes.insert(changes.begin(), {"render.width=48", "render.height=48", "render.step=1"});
    return load_scene(read_scene("configs/knot.json", changes)).scene;
  }

  double psnr(const Scene& found, const Scene& truth) {
    Renderer renderer(device(), found);
    std::vector<View> views = with_reference_images(device(), truth, {camera_view(truth)});
    views[0].camera = found.camera;
    return Loss(renderer, {{.l2 = 1}}).measure(views).psnr();
  }

  Scene fit_pose(const Scene& start, const Scene& truth, const OptimizeSettings& settings = {}) {
    std::vector<View> views = with_reference_images(device(), truth, {camera_view(truth)});
    views[0].camera = start.camera;
    PoseRecipe recipe({device(), start, views, {{.l2 = 1}}, settings});
    return solve(recipe);
  }

  std::vector<View> views_around(const Scene& truth, int count) {
    return with_reference_images(device(), truth, views_from(truth, fibonacci_cameras(truth.camera, count)));
  }

  Scene fit_transfer(const Scene& start, const Scene& truth, const OptimizeSettings& settings = {}) {
    TransferRecipe recipe({device(), start, views_around(truth, 6), {{.l2 = 1}}, settings});
    return solve(recipe);
  }
};
DIFFDVR_ON_EACH_DEVICE(Optimizers);

TEST_P(Optimizers, BestViewOfADiscIsFaceOn) {
  const SceneFile scene{.transfer_function = TransferFunction{.absorption = 20}, .render = {.width = 32, .height = 32}};
  const Vec3d normal = unit(Vec3d{1, 2, 2});
  const Scene disc = load(scene, make_volume({21, 21, 21}, VoxelType::u8, [&](const Vec3d& node) {
                            const Vec3d offset = node - Vec3d{10, 10, 10};
                            return saturate(9 - norm(offset)) * saturate(2 - std::abs(dot(offset, normal)));
                          }));
  ViewpointRecipe recipe({device(), disc, {}, {{.opacity_entropy = 1}}});
  const Camera best = solve(recipe).camera;
  EXPECT_GT(std::abs(dot(camera_frame(best).front, normal)), std::cos(15 * radians_per_degree));
  for (const auto& place : recipe.survey()) EXPECT_GE(recipe.entropy_of(best), place.entropy);
  EXPECT_EQ(best.distance, disc.camera.distance);
}

TEST_P(Optimizers, EntropyOfAnEvenImageIsOne) {
  const SceneFile scene{.camera = {.orthographic_height = 0.5}, .render = {.width = 20, .height = 12}};
  const Scene block = load(scene, make_volume({4, 4, 4}, VoxelType::u8, [](const Vec3d&) { return 1; }));
  Renderer renderer(device(), block);
  const std::vector<View> views{camera_view(block)};
  Loss loss(renderer, entropy_objective(scene, views));
  EXPECT_NEAR(entropies(loss, views)[0], 1, 1e-6);
}

TEST_P(Optimizers, PoseIsFoundFromTwentyDegreesAndFifteenPercent) {
  const Scene truth = knot();
  for (const Camera::Type type : {Camera::Type::orbit, Camera::Type::look_at}) {
    Scene start = truth;
    Camera& camera = start.camera;
    camera.yaw += 14;
    camera.pitch -= 11;
    camera.roll = 9;
    camera.distance = *camera.distance * 1.15;
    camera.target = camera.center = Vec3d{0.08, -0.1, 0.08};
    camera.position = camera_frame(camera).eye;
    camera.type = type;
    EXPECT_GT(psnr(fit_pose(start, truth), truth), 60);
  }
}

TEST_P(Optimizers, PoseMovesOnlyWhatIsFree) {
  const Scene truth = knot();
  Scene start = truth;
  start.camera.yaw += 10;
  start.camera.distance = *truth.camera.distance * 0.9;
  const Camera found = fit_pose(start, truth, {.free = {{Freedom::yaw, Freedom::distance}}}).camera,
               &wanted = truth.camera;
  EXPECT_NEAR(found.yaw, wanted.yaw, 0.01);
  EXPECT_NEAR(*found.distance, *wanted.distance, 1e-3);
  EXPECT_EQ(std::tie(found.pitch, found.roll, found.center), std::tie(wanted.pitch, wanted.roll, wanted.center));
}

TEST_P(Optimizers, TransferFunctionIsFoundAtAnyScale) {
  for (const double length : {1.0, 3000.0}) {
    Scene truth = knot({"camera.distance=null", fmt::format(R"(volume.box={{"min": [0, 0, 0], "size": {}}})", length)});
    for (TransferEntry& entry : truth.transfer_function.entries) entry.absorption /= length;
    EXPECT_GT(psnr(fit_transfer(truth, truth), truth), 55) << length;
  }
}

TEST_P(Optimizers, RefinedFunctionKeepsItsFormAndStaysValid) {
  for (const unsigned seed : {0, 1, 2, 3}) {
    Scene truth = random_scene(seed);
    truth.preshade = false;
    Scene start = truth;
    TransferFunction& function = start.transfer_function;
    function.absorption *= 2;
    for (TransferEntry& entry : function.entries)
      entry = {{0.5, 0.5, 0.5}, entry.absorption / 2, entry.density * 0.97, entry.width * 1.3};
    const Scene found = fit_transfer(start, truth, {.start = OptimizeSettings::Start::scene});
    EXPECT_GT(psnr(found, truth), std::max(50.0, psnr(start, truth) + 20)) << seed;
    const auto& entries = found.transfer_function.entries;
    EXPECT_EQ(std::pair(found.transfer_function.type, entries.size()),
              std::pair(function.type, function.entries.size()));
    EXPECT_TRUE(seed != 2 || std::ranges::is_sorted(entries, {}, &TransferEntry::density));
    for (const TransferEntry& entry : entries) EXPECT_TRUE(entry.absorption >= 0 && entry.width > 0);
  }
}

/// The knot, with cameras that are 2 degrees off, half its absorption, and a blurred volume.
class Joint : public Optimizers {
 protected:
  Fit spoiled(const Wrt& names) {
    Fit fit{device(), truth, views_around(truth, 8), {{.l2 = 1}}, {.start = OptimizeSettings::Start::scene}};
    for (std::size_t i = 0; names.contains("camera") && i < fit.views.size(); ++i)
      (i % 2 == 0 ? fit.views[i].camera.yaw : fit.views[i].camera.pitch) += i % 4 < 2 ? 2 : -2;
    for (TransferEntry& entry : fit.scene.transfer_function.entries) entry.absorption /= names.contains("tf") ? 2 : 1;
    if (!names.contains("volume")) return fit;
    const PlacedVolume coarse = resampled(*truth.volume, coarser(truth.volume->size, 1));
    fit.scene.volume = std::make_shared<PlacedVolume>(resampled(coarse, truth.volume->size));
    return fit;
  }

  double psnr_of(const Scene& scene, ViewSpan views) {
    Renderer renderer(device(), scene);
    return Loss(renderer, {{.l2 = 1}}).measure(views).psnr();
  }

  Scene truth = with_float_voxels(knot({"volume.downsample=2", "render.step=0.4"}));
};
DIFFDVR_ON_EACH_DEVICE(Joint);

TEST_P(Joint, FindsCamerasAndFunctionTogether) {
  const Fit fit = spoiled({"camera", "tf"});
  JointRecipe recipe(fit, {"camera", "tf"});
  const Scene refined = solve(recipe);
  const std::vector<View> found = recipe.views(), wanted = views_around(truth, 8);
  EXPECT_GT(psnr_of(refined, found), 55);
  for (std::size_t i = 0; i < found.size(); ++i)
    EXPECT_LT(norm(camera_frame(found[i].camera).front - camera_frame(wanted[i].camera).front),
              0.1 * radians_per_degree);
}

TEST_P(Joint, AllUnknownsTogetherFitBetterThanAnyLeftOut) {
  const Wrt all{"camera", "tf", "volume"};
  const Fit fit = spoiled(all);
  const auto fitted = [&](const Wrt& names) {
    JointRecipe recipe(fit, names);
    const Scene found = solve(recipe, {.iterations = 200});
    return psnr_of(found, recipe.views());
  };
  const double together = fitted(all);
  EXPECT_GT(together, psnr_of(fit.scene, fit.views) + 12);
  EXPECT_GT(together, fitted({"camera", "tf"}));
  EXPECT_GT(together, fitted({"tf", "volume"}));
}

TEST_P(Joint, ResumesToTheSameBits) {
  const Wrt all{"camera", "step", "tf", "volume"};
  const Fit fit = spoiled(all);
  JointRecipe whole(fit, all), resumed(fit, all);
  History history = plan(whole, {.iterations = 6}), later = history;
  std::string halfway;
  optimize(whole, history, [&] {
    if (history.rows.size() == 3) halfway = state_of(whole, history);
  });
  restore_from(resumed, later, halfway);
  optimize(resumed, later, [] {});
  EXPECT_EQ(state_of(resumed, later), state_of(whole, history));
  EXPECT_NE(whole.result().render.step, fit.scene.render.step);
}

/// It has no unknowns, and makes its losses up.
class Countdown final : public Recipe {
 public:
  std::vector<Stage> stages() const override { return {{"a", 10, 2, 0.5}, {"b", 30, 1}}; }
  void begin(std::size_t stage) override { begun.push_back(stage); }
  Loss& loss() override { return loss_; }
  std::vector<Unknown*> unknowns() override { return {}; }
  Update update_at(const Tick& /*tick*/) override { return {{camera_view(renderer_.scene())}}; }
  double observe(const Update& /*update*/, const Losses& /*losses*/) override { return std::sqrt(left_--); }
  Scene result() override { return {}; }

  std::vector<std::size_t> begun;

 private:
  std::unique_ptr<Device> cpu_ = open_cpu();
  Renderer renderer_{*cpu_, random_scene(0)};
  Loss loss_{renderer_, {{.opacity_entropy = 1}}};
  double left_ = 7;
};

TEST(Loop, StretchesTheStagesAndDecaysTheRate) {
  Countdown recipe;
  History history = plan(recipe, {.iterations = 2, .learning_rate = 8});
  optimize(recipe, history, [] {});
  EXPECT_THAT(recipe.begun, ElementsAre(0, 1));
  EXPECT_EQ(history.csv(), "iteration,stage,loss,learning_rate\n0,b,2.64575131,4\n1,b,2.44948974,2\n");
}

TEST(Loop, StopsWhenTheLossIsNoLongerFinite) {
  Countdown recipe;
  EXPECT_THAT(refusal([&] { solve(recipe); }), HasSubstr("nan at update 8"));
}

TEST(Variables, NoUpdateLeavesOneUnusable) {
  const Tick tick{.update = 3, .in_stage = 1, .rate = 0.1};
  for (const double mean : {std::nan(""), 1e300}) {
    Variable variable{.mean = mean};
    EXPECT_THAT(refusal([&] { variable.descend(1, tick); }), HasSubstr("at update 3"));
  }
  Variable in_data_units{.value = 1e40, .scale = 1e39};
  in_data_units.descend(1, tick);
  EXPECT_LT(in_data_units.value, 1e40);
}

TEST(ViewBatches, EachPassTakesEveryViewOnceInAnOrderOfItsOwn) {
  std::vector<View> views(12);
  for (int i = 0; i < 12; ++i) views[i].width = i;
  const auto widths = [&](int update) {
    std::set<int> found;
    for (const View& view : shuffled_batch(views, 4, 0, update).views) found.insert(view.width);
    return found;
  };
  std::set<int> all;
  for (const int update : {3, 4, 5}) all.merge(widths(update));
  EXPECT_EQ(all.size(), 12);
  EXPECT_NE(widths(0), widths(3));
}

}  // namespace
}  // namespace diffdvr::test
