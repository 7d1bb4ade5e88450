// What a first-time user meets on the way from a scene to a fit: references, weights and the best view.
#include <gmock/gmock.h>

#include "cli/program.hpp"
#include "io/image/image_file.hpp"

namespace diffdvr::test {
namespace {

using nlohmann::json;
using testing::HasSubstr, testing::Not;

using Fitting = Program;

TEST_F(Fitting, ABackgroundThatTheSceneLacksIsNamed) {
  write_scene("a.json");
  succeed("render a.json -o white.png --set render.background=[1,1,1]");
  succeed("render a.json -o clear.png");
  const auto log = [&](const std::string& more) {
    return run("gradient a.json --wrt step -o o --set reference.image=" + more).err;
  };
  EXPECT_THAT(log("white.png"), HasSubstr("set render.background to [1, 1, 1]"));
  EXPECT_THAT(log("white.png --set render.background=[0,0,0]"), HasSubstr("set render.background to [1, 1, 1]"));
  EXPECT_THAT(log("white.png --set render.background=[1,1,1]"), Not(HasSubstr("warning")));
  EXPECT_THAT(log("white.png --set render.mode=transmission"), Not(HasSubstr("warning")));
  EXPECT_THAT(log("clear.png"), Not(HasSubstr("warning")));
}

TEST_F(Fitting, ADynamicMaskLeavesOutWhatIsNotBlack) {
  write_scene("a.json", R"({"reference": {"views": "transforms.json"}})");
  // The camera looks away, and the image is empty but for one white pixel.
  folder.write(
      "transforms.json",
      R"({"fl_x": 9, "frames": [{"file_path": "a", "transform_matrix": [[1,0,0,0], [0,1,0,0], [0,0,1,-9]]}]})");
  Image image(4, 4);
  std::ranges::fill(image.pixels, 0.0F);
  std::fill_n(image.at(1, 2), 4, 1.0F);
  write_image(folder / "a.png", image);
  const auto loss = [&] { return json::parse(succeed("gradient a.json --wrt step -o o --json"))["loss"]; };
  EXPECT_EQ(loss(), 1.0 / 16);
  write_image(folder / "dynamic_mask_a.png", image);
  EXPECT_EQ(loss(), 0);
}

TEST_F(Fitting, AZeroWeightGetsNoDefault) {
  write_scene("a.json", R"({"optimize": {"iterations": 12}, "views": {"type": "orbit", "count": 2}})");
  EXPECT_THAT(fail("entropy-sweep a.json --set objective.opacity_entropy=0"), HasSubstr("opacity_entropy is 0"));
  EXPECT_THAT(fail("optimize-camera a.json --set objective.opacity_entropy=0"), HasSubstr("opacity_entropy is 0"));
  EXPECT_THAT(fail("optimize-tf a.json --set objective.l2=0"), HasSubstr("no term"));
  for (const std::string command : {"optimize-volume", "optimize-tf"}) {
    const auto history = [&](const std::string& set) {
      succeed(fmt::format("{} a.json -o o --set {}", command, set));
      return read("o/history.csv");
    };
    const std::string without = history("optimize.prior=0");
    EXPECT_NE(history("objective.l1=0"), without) << command;
    EXPECT_EQ(history("objective.total_variation=0"), without) << command;
    EXPECT_EQ(history("objective.smoothness=0"), without) << command;
  }
}

TEST_F(Fitting, TheBestViewIsSoughtAtItsOwnSizeAndReportedAtTheScenes) {
  write_scene("a.json", R"({"optimize": {"iterations": 5, "starts": 2}})");
  const auto search = [&](const std::string& side, const std::string& step) {
    return json::parse(succeed("optimize-camera a.json --json -o " + side + " --set render.step=" + step +
                               " --set render.width=" + side + " --set render.height=" + side));
  };
  search("192", "0.5");
  const json large = search("384", "0.5");
  const auto last_loss = [&](const std::string& side) {
    const std::string rows = read(side + "/history.csv");
    return std::stod(rows.substr(rows.rfind("fine,") + 5));
  };
  EXPECT_NEAR(last_loss("384"), last_loss("192"), 1e-4);
  succeed(R"(entropy-sweep 384/scene.json -o sweep --set 'views={"type": "orbit", "count": 1}')");
  const std::string row = read("sweep/data.csv");
  EXPECT_NEAR(large["entropy"].get<double>(), std::stod(row.substr(row.rfind(',') + 1)), 1e-6);
}

TEST_F(Fitting, TooManyImagesAreRefusedBeforeAFileIsRead) {
  folder.write(
      "a.json",
      R"({"volume": {"file": "none_%d.npy"}, "frames": {"last": 99999}, "views": {"type": "orbit", "count": 100000}})");
  EXPECT_THAT(fail("render a.json"), HasSubstr("10000000000 images, over the limit"));
}

}  // namespace
}  // namespace diffdvr::test
