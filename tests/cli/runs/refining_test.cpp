// The command `optimize`: several unknowns at once.
#include <gmock/gmock.h>

#include "cli/program.hpp"

namespace diffdvr::test {
namespace {

using testing::HasSubstr;

class Refining : public Program {
 protected:
  /// The references are six views of truth.json. The scene's function and volume are both off.
  void SetUp() override {
    write_scene("truth.json", R"({"transfer_function": {"type": "identity", "absorption": 6}, "views": {"count": 6}})");
    succeed("render truth.json --format exr -o images");
    write_scene("scene.json", R"({"transfer_function": {"type": "identity", "absorption": 2, "color": 0.6},
                                  "volume": {"downsample": 2}, "reference": {"views": "images/views.json"}})");
  }
};

TEST_F(Refining, FindsTheCameraAndTheFunctionOfAPicture) {
  succeed("optimize " + project("configs/refine.json") + " --wrt camera,tf -o out");
  const auto camera = read_json("out/scene.json")["camera"];
  EXPECT_NEAR(camera["yaw"], 30, 0.5);
  EXPECT_NEAR(camera["pitch"], 68, 0.5);
  succeed("render out/scene.json -o found.png");
  succeed("compare found.png " + project("configs/pose_target.png") + " --tolerance 1 --min-psnr 42");
}

TEST_F(Refining, ItsSceneShowsWhatWasFound) {
  succeed("optimize scene.json --wrt volume,TF,camera --volume-format nii --set reference.hold_out=5 -o out");
  EXPECT_EQ(read_json("out/metrics.json")["wrt"], nlohmann::json({"camera", "tf", "volume"}));
  EXPECT_EQ(read_json("out/metrics.json")["cameras"].size(), 6);
  EXPECT_TRUE(std::filesystem::exists(folder / "out/volume.nii"));
  succeed("render out/scene.json --format exr -o found");
  const double psnr = read_json("out/metrics.json")["psnr"];
  EXPECT_GT(read_json("out/metrics.json")["reference_psnr"], 35);
  succeed(fmt::format("compare found images --tolerance 1 --min-psnr {}", psnr - 3));
}

TEST_F(Refining, RefusesWhatCannotWork) {
  EXPECT_THAT(fail("optimize truth.json --wrt tf"), HasSubstr(R"(add a "reference")"));
  EXPECT_THAT(fail("optimize scene.json"), HasSubstr("--wrt"));
  EXPECT_THAT(fail("optimize scene.json --wrt light"), HasSubstr("camera, step, tf, volume"));
  EXPECT_THAT(fail("optimize scene.json --wrt tf --volume-format nii"), HasSubstr("needs volume"));
  EXPECT_THAT(fail("optimize scene.json --wrt tf --set volume.preshade=true"), HasSubstr("scene.json: a pre-shaded"));
  EXPECT_THAT(fail("optimize scene.json --wrt tf --set optimize.texels=8"), HasSubstr("optimize.texels"));
  EXPECT_THAT(fail("optimize scene.json --wrt camera --set volume.filter=nearest"), HasSubstr("volume.filter"));

  const std::string saving = " --set optimize.iterations=3 --set optimize.checkpoint_seconds=0 -o out";
  succeed("optimize scene.json --wrt tf" + saving);
  EXPECT_THAT(fail("optimize scene.json --wrt tf,camera --resume" + saving), HasSubstr("--wrt changed"));
}

}  // namespace
}  // namespace diffdvr::test
