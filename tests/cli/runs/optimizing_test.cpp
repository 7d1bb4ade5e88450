#include <gmock/gmock.h>

#include "cli/program.hpp"

namespace diffdvr::test {
namespace {

using nlohmann::json;
using testing::AllOf, testing::Contains, testing::HasSubstr, testing::IsSupersetOf, testing::Not, testing::StartsWith;

using Optimizing = Program;

TEST_F(Optimizing, GradientWritesArraysOfTheRightShapesAndChecksThem) {
  write_scene("a.json", R"({"views": {"type": "orbit", "count": 2}, "camera": {"yaw": 20, "pitch": 10},
                            "transfer_function": {"type": "identity", "absorption": 3}})");
  const json metrics = json::parse(succeed("gradient a.json --wrt camera,step,TF --wrt volume --check --json -o o"));
  EXPECT_THAT(read("o/gradient_camera.npy"), HasSubstr("(2, 7"));
  EXPECT_THAT(read("o/gradient_step.npy"), HasSubstr("(1,"));
  EXPECT_THAT(read("o/gradient_tf.npy"), HasSubstr("(1, 2"));
  EXPECT_THAT(read("o/gradient_volume.npy"), HasSubstr("(12, 12, 12"));
  EXPECT_EQ(metrics["check"]["volume"][0]["passed"], true);
  succeed("gradient a.json --set camera=null --set views=null --wrt camera --check");
  EXPECT_THAT(fail("gradient a.json --wrt volume --mode forward"), HasSubstr("--mode adjoint"));
  EXPECT_THAT(fail("gradient a.json --wrt tf --set objective.l2=1"), HasSubstr("reference"));
  EXPECT_THAT(fail("gradient a.json --wrt tf --set objective.color_entropy=1"), HasSubstr("no peak"));
  EXPECT_THAT(fail("gradient a.json --wrt tf --set volume.preshade=true"), HasSubstr("volume.preshade"));
}

TEST_F(Optimizing, SweepKeepsItsViewsOnlyOnRequest) {
  write_scene("a.json", R"({"views": {"type": "fibonacci", "count": 5}})");
  succeed("entropy-sweep a.json -o o.cdb --format png");
  EXPECT_THAT(read("o.cdb/data.csv"), AllOf(StartsWith("yaw,pitch,entropy,FILE\n"), HasSubstr(",view_0004.png\n")));
  const json metrics = json::parse(succeed("entropy-sweep a.json -o o.cdb --json"));
  EXPECT_THAT(read("o.cdb/data.csv"), StartsWith("yaw,pitch,entropy\n"));
  EXPECT_THAT(files("o.cdb"), AllOf(IsSupersetOf({"best.png", "worst.png", "sphere.svg", "report.html"}),
                                    Not(Contains("view_0004.png"))));
  EXPECT_GT(metrics["best"]["entropy"], metrics["worst"]["entropy"]);
}

TEST_F(Optimizing, ResultRendersAsItIsFromAnyFolder) {
  std::filesystem::copy_file("volumes/knot.npy", folder / "<b>knot.npy");
  folder.write("s/<i>.json", R"({"volume": {"file": "../<b>knot.npy"}, "render": {"width": 20, "height": 20, "step": 2},
                                 "optimize": {"iterations": 6, "snapshot_every": 3}})");
  for (const std::string command : {"optimize-camera", "optimize-tf"}) {
    succeed(fmt::format("{0} 's/<i>.json' --format png -o deep/er/{0}", command));
    const std::string out = "deep/er/" + command;
    EXPECT_THAT(files(out), IsSupersetOf({"history.csv", "loss.svg", "snapshot_0003.png", "snapshot_0006.png"}));
    EXPECT_EQ(std::ranges::count(read(out + "/history.csv"), '\n'), 7);
    EXPECT_THAT(read(out + "/report.html"), AllOf(HasSubstr("&lt;i&gt;.json"), Not(HasSubstr("<i>"))));
    succeed("render " + out + "/scene.json --set views=null -o again.png");
    EXPECT_EQ(read("again.png"), read(out + "/snapshot_0006.png"));
    EXPECT_EQ(read("again.png"), read(out + "/result.png"));
    EXPECT_THAT(fail(fmt::format("{0} {1}/scene.json -o {1}", command, out)), HasSubstr("is an input"));
  }
}

TEST_F(Optimizing, RigOfSeveralViewsMovesAsOne) {
  write_scene("truth.json", R"({"views": {"type": "orbit", "count": 3}, "camera": {"distance": 3, "pitch": 20}})");
  succeed("render truth.json -o photos --format exr");
  json views = read_json("photos/views.json");
  for (json& view : views["views"]) view["camera"]["yaw"] = view["camera"]["yaw"].get<double>() + 8;
  folder.write("photos/views.json", views.dump());
  write_scene("a.json", R"({"reference": {"views": "photos/views.json", "hold_out": 2}})");
  const json metrics = json::parse(succeed("optimize-camera a.json --json"));
  EXPECT_NEAR(metrics["cameras"][1]["yaw"].get<double>(), 120, 0.1);
}

TEST_F(Optimizing, BadReferenceOrBlindCameraIsReportedBeforeAnyWork) {
  write_scene("a.json", R"({"reference": {"image": "photo.png"}})");
  EXPECT_THAT(fail("optimize-tf a.json"), HasSubstr("a.json: reference.image: not found: photo.png"));
  succeed("render a.json --set render.width=30 -o photo.png");
  EXPECT_THAT(fail("optimize-camera a.json"), AllOf(HasSubstr("30 x 16"), HasSubstr("24 x 16")));
  for (const std::string command : {"optimize-camera", "optimize-tf"}) {
    EXPECT_THAT(fail(command + " a.json --set render.width=30 --set camera.center=[0,0,50]"),
                HasSubstr("misses the volume"));
  }
  EXPECT_THAT(fail(R"(entropy-sweep a.json --set 'transfer_function={"type": "identity", "absorption": 0}')"),
              HasSubstr("transparent"));
  EXPECT_FALSE(std::filesystem::exists(folder / "out"));
}

}  // namespace
}  // namespace diffdvr::test
