#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "optimize/loop.hpp"
#include "optimize/pose.hpp"
#include "optimize/sweep.hpp"
#include "optimize/transfer.hpp"
#include "optimize/view_batches.hpp"
#include "optimize/viewpoint.hpp"
#include "render/on_device.hpp"
#include "render/references.hpp"
#include "render/scenes.hpp"
#include "scene/scene_file.hpp"
#include "support/scratch.hpp"

namespace diffdvr::test {
namespace {

using testing::ElementsAre, testing::HasSubstr;

LoadedScene solve(Problem& problem, const OptimizeSettings& settings = {}) {
  History history = plan(problem, settings);
  optimize(problem, history, [] {});
  return problem.result();
}

class Optimizers : public OnDevice {
 protected:
  static LoadedScene knot(std::vector<std::string> changes = {}) {
    changes.insert(changes.begin(), {"render.width=48", "render.height=48", "render.step=1"});
    return load_scene(read_scene("configs/knot.json", changes));
  }

  double psnr(const LoadedScene& found, const LoadedScene& truth) {
    Renderer renderer(device(), found);
    std::vector<View> views = photograph(device(), truth, {camera_view(truth.scene)});
    views[0].camera = found.scene.camera;
    return LossPass(renderer, {{.l2 = 1}}).measure(views).psnr();
  }

  LoadedScene fit_pose(const LoadedScene& start, const LoadedScene& truth) {
    std::vector<View> views = photograph(device(), truth, {camera_view(truth.scene)});
    views[0].camera = start.scene.camera;
    PoseProblem problem(device(), start, views, {{.l2 = 1}});
    return solve(problem);
  }

  LoadedScene fit_transfer(const LoadedScene& start, LoadedScene truth) {
    truth.scene.views = Views{.count = 6};
    TransferProblem problem(device(), start, photograph(device(), truth, scene_views(truth.scene)), {{.l2 = 1}});
    return solve(problem);
  }
};
DIFFDVR_ON_EACH_DEVICE(Optimizers);

TEST_P(Optimizers, BestViewOfADiscIsFaceOn) {
  const Scene scene{.transfer_function = TransferFunction{.absorption = 20}, .render = {.width = 32, .height = 32}};
  const Vec3d normal = unit(Vec3d{1, 2, 2});
  const LoadedScene disc = load(scene, make_volume({21, 21, 21}, VoxelType::u8, [&](const Vec3d& node) {
                                  const Vec3d offset = node - Vec3d{10, 10, 10};
                                  return saturate(9 - norm(offset)) * saturate(2 - std::abs(dot(offset, normal)));
                                }));
  ViewpointProblem problem(device(), disc);
  const Camera best = solve(problem).scene.camera;
  EXPECT_GT(std::abs(dot(camera_frame(best).front, normal)), std::cos(15 * radians_per_degree));
  for (const auto& place : problem.survey()) EXPECT_GE(problem.entropy_of(best), place.entropy);
  EXPECT_EQ(best.distance, disc.scene.camera.distance);
}

TEST_P(Optimizers, EntropyOfAnEvenImageIsOne) {
  const Scene scene{.camera = {.orthographic_height = 0.5}, .render = {.width = 20, .height = 12}};
  const LoadedScene block = load(scene, make_volume({4, 4, 4}, VoxelType::u8, [](const Vec3d&) { return 1; }));
  Renderer renderer(device(), block);
  const std::vector<View> views = scene_views(block.scene);
  LossPass pass(renderer, entropy_objective(block.scene, views));
  EXPECT_NEAR(entropies(pass, views)[0], 1, 1e-6);
}

TEST_P(Optimizers, PoseIsFoundFromTwentyDegreesAndFifteenPercent) {
  const LoadedScene truth = knot();
  for (const Camera::Type type : {Camera::Type::orbit, Camera::Type::look_at}) {
    LoadedScene start = truth;
    Camera& camera = start.scene.camera;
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
  const LoadedScene truth = knot();
  LoadedScene start = knot({R"(optimize.free=["yaw", "distance"])"});
  start.scene.camera.yaw += 10;
  start.scene.camera.distance = *truth.scene.camera.distance * 0.9;
  const Camera found = fit_pose(start, truth).scene.camera, &wanted = truth.scene.camera;
  EXPECT_NEAR(found.yaw, wanted.yaw, 0.01);
  EXPECT_NEAR(*found.distance, *wanted.distance, 1e-3);
  EXPECT_EQ(std::tie(found.pitch, found.roll, found.center), std::tie(wanted.pitch, wanted.roll, wanted.center));
}

TEST_P(Optimizers, TransferFunctionIsFoundAtAnyScale) {
  for (const double length : {1.0, 3000.0}) {
    LoadedScene truth =
        knot({"camera.distance=null", fmt::format(R"(volume.box={{"min": [0, 0, 0], "size": {}}})", length)});
    for (TransferEntry& entry : truth.scene.transfer_function->entries) entry.absorption /= length;
    EXPECT_GT(psnr(fit_transfer(truth, truth), truth), 55) << length;
  }
}

TEST_P(Optimizers, RefinedFunctionKeepsItsFormAndStaysValid) {
  for (const unsigned seed : {0, 1, 2, 3}) {
    LoadedScene truth = random_scene(seed);
    truth.scene.volume.preshade = false;
    LoadedScene start = truth;
    start.scene.optimize = {.start = OptimizeSettings::Start::scene};
    TransferFunction& function = *start.scene.transfer_function;
    function.absorption *= 2;
    for (TransferEntry& entry : function.entries)
      entry = {{0.5, 0.5, 0.5}, entry.absorption / 2, entry.density * 0.97, entry.width * 1.3};
    const LoadedScene found = fit_transfer(start, truth);
    EXPECT_GT(psnr(found, truth), std::max(50.0, psnr(start, truth) + 20)) << seed;
    const auto& entries = found.transfer_function().entries;
    EXPECT_EQ(std::pair(found.transfer_function().type, entries.size()),
              std::pair(function.type, function.entries.size()));
    EXPECT_TRUE(seed != 2 || std::ranges::is_sorted(entries, {}, &TransferEntry::density));
    for (const TransferEntry& entry : entries) EXPECT_TRUE(entry.absorption >= 0 && entry.width > 0);
  }
}

class Countdown final : public Problem {
 public:
  std::vector<Stage> stages() const override { return {{"a", 10, 2, 0.5}, {"b", 30, 1}}; }
  void begin(std::size_t stage) override { begun.push_back(stage); }
  double update(const Tick& tick) override { return std::sqrt(7.0 - tick.update); }
  void exchange(Archive& /*archive*/) override {}
  LoadedScene result() override { return {}; }

  std::vector<std::size_t> begun;
};

TEST(Loop, StretchesTheStagesAndDecaysTheRate) {
  Countdown problem;
  History history = plan(problem, {.iterations = 2, .learning_rate = 8});
  optimize(problem, history, [] {});
  EXPECT_THAT(problem.begun, ElementsAre(0, 1));
  EXPECT_EQ(history.csv(), "iteration,stage,loss,learning_rate\n0,b,2.64575131,4\n1,b,2.44948974,2\n");
}

TEST(Loop, StopsWhenTheLossIsNoLongerFinite) {
  Countdown problem;
  EXPECT_THAT(refusal([&] { solve(problem); }), HasSubstr("nan at update 8"));
}

TEST(Variables, NoUpdateLeavesOneUnusable) {
  const Tick tick{.update = 3, .in_stage = 1, .rate = 0.1};
  for (const double mean : {std::nan(""), 1e300}) {
    Variable variable{.mean = mean};
    EXPECT_THAT(refusal([&] { variable.descend(1, tick); }), HasSubstr("at update 3"));
  }
  Variable in_data_units{.value = 1e40, .reach = 1e39};
  in_data_units.descend(1, tick);
  EXPECT_LT(in_data_units.value, 1e40);
}

TEST(ViewBatches, EachPassTakesEveryViewOnceInAnOrderOfItsOwn) {
  std::vector<View> views(12);
  for (int i = 0; i < 12; ++i) views[i].width = i;
  const auto widths = [&](int update) {
    std::set<int> found;
    for (const View& view : views_of_update(views, 4, 0, update)) found.insert(view.width);
    return found;
  };
  std::set<int> all;
  for (const int update : {3, 4, 5}) all.merge(widths(update));
  EXPECT_EQ(all.size(), 12);
  EXPECT_NE(widths(0), widths(3));
}

}  // namespace
}  // namespace diffdvr::test
