// From images that the renderer did not make.
#include <gmock/gmock.h>

#include "cli/program.hpp"
#include "config/placement.hpp"
#include "config/scene_json.hpp"
#include "io/volume/volume_file.hpp"
#include "scene/placed_volume.hpp"
#include "support/phantom.hpp"

namespace diffdvr::test {
namespace {

using nlohmann::json;
using testing::AllOf, testing::HasSubstr;

class Reconstruction : public Program {
 protected:
  /// Holds the result to the phantom's attenuation at the middle of each part, and over all nodes.
  void expect_phantom(const std::string& out, double at_parts, double rms) const {
    const PlacedVolume volume = load_volume(read_scene(folder / out / "scene.json"));
    const auto& values = std::get<Array<float>>(volume.voxels);
    const Size3 size = volume.size;
    std::array<double, phantom.size()> sums{}, counts{};
    double squares = 0;
    for (std::int64_t i = 0; i < product(size); ++i) {
      const Vec3d point =
          volume.index_to_world.point(vec3<double>(Size3{i % size.x, i / size.x % size.y, i / size.x / size.y}));
      squares += std::pow(values[i] - phantom_at(point), 2);
      for (std::size_t part = 0; part < phantom.size(); ++part) {
        if (norm(point - phantom[part].center) > 0.06) continue;
        sums[part] += values[i] - phantom_at(point);
        ++counts[part];
      }
    }
    for (std::size_t part = 0; part < phantom.size(); ++part)
      EXPECT_NEAR(sums[part] / counts[part], 0, at_parts * std::max(1.0, phantom_at(phantom[part].center)))
          << "part " << part;
    EXPECT_LT(std::sqrt(squares / static_cast<double>(product(size))), rms);
  }
};

TEST_F(Reconstruction, NoisyConeBeamScanWithAnUnknownAxisGivesTheAttenuations) {
  const PhantomScan scan{.offset_v = 0.05, .tilt = 2, .axis_offset = 0.11};
  scan.write_counts(folder.path(), 5000);
  folder.write("scan.json",
               fmt::format(R"({{"views": {}, "reference": {{"projections": "projections.tif", "flat": "flat.tif",
                                             "dark": "dark.tif", "hold_out": 10}}}})",
                           scan.views_json(R"("auto")")));
  const json metrics = json::parse(succeed("optimize-volume scan.json -o o --json"));
  EXPECT_NEAR(metrics["axis_offset"].get<double>(), 0.11, 0.01);
  EXPECT_EQ(metrics["held_out"], 6);
  EXPECT_THAT(read("o/report.html"), HasSubstr("Reference; white is 1."));
  EXPECT_GT(metrics["psnr"], 30);
  expect_phantom("o", 0.1, 0.1);
  succeed("render o/scene.json --set views=null -o again.png");
}

TEST_F(Reconstruction, BinnedAndCroppedParallelBeamScanOnAGridThatIsNoCube) {
  const PhantomScan scan{.cone = false, .width = 101, .height = 90, .pixel_size = 0.022, .step = 4.5, .count = 40};
  scan.write_line_integrals(folder / "p.npy");
  folder.write("scan.json",
               fmt::format(R"({{"views": {}, "reference": {{"projections": "p.npy", "values": "line_integrals",
                                             "bin": 2, "crop": [3, 8, 94, 74]}}}})",
                           scan.views_json()));
  succeed("optimize-volume scan.json -o o");
  expect_phantom("o", 0.1, 0.1);
}

TEST_F(Reconstruction, EachFormMatchesAViewThatItNeverSaw) {
  const std::string knot = "optimize-volume " + project("configs/emission.json") +
                           " --json --set volume.downsample=2 --set render.width=48 --set render.height=48 -o o ";
  const json densities = json::parse(succeed(knot)), colors = json::parse(succeed(knot + "--set volume.preshade=true"));
  EXPECT_EQ(densities["form"], "density");
  EXPECT_GT(densities["psnr"], 38);
  EXPECT_GT(densities["volume_psnr"], 25);
  EXPECT_GT(colors["psnr"], 32);
  EXPECT_THAT(read("o/volume.npy"), HasSubstr("(32, 32, 32, 4"));
  succeed("render o/scene.json --set views=null -o again.png");
}

TEST_F(Reconstruction, ResultKeepsTheGeometryAndTheValuesOfAnObliqueScan) {
  write_scene("a.json",
              R"({"volume": {"synthetic": "sphere", "size": [12, 9, 7], "range": [-1, 2], "spacing": [1, 2, 3],
                            "directions": [[0, 1, 0], [0.6, 0, 0.8], [-0.8, 0, 0.6]]}, "camera": {"yaw": 20},
                            "transfer_function": {"type": "attenuation", "scale": 2, "zero": 0.1},
                            "render": {"mode": "xray"}, "optimize": {"start": "scene", "iterations": 0}})");
  succeed("optimize-volume a.json -o o");
  succeed("render a.json -o before.npy");
  succeed("render o/scene.json --set views=null -o after.npy");
  succeed("compare after.npy before.npy --tolerance 1e-5 --allowed-percent 0");
}

TEST_F(Reconstruction, RegistrationFindsTheScansTransform) {
  const Size3 size{56, 48, 52};
  const Vec3d shift{0.08, -0.06, 0.05};
  const double turn = 10 * radians_per_degree, spacing = 0.036;
  std::vector<float> voxels(product(size));
  for (std::int64_t i = 0; i < product(size); ++i) {
    // The file's origin is its first node. Its content, moved by `turn` about the middle and by `shift`, is the
    // phantom.
    const Vec3d p =
        (vec3<double>(Size3{i % size.x, i / size.x % size.y, i / size.x / size.y}) - Vec3d{27.5, 23.5, 25.5}) * spacing;
    for (int corner = 0; corner < 8; ++corner) {
      const Vec3d q =
          p + (vec3<double>(Size3{corner % 2, corner / 2 % 2, corner / 4}) - Vec3d{0.5, 0.5, 0.5}) * (spacing / 2);
      const Vec3d turned{q.x * std::cos(turn) - q.y * std::sin(turn), q.x * std::sin(turn) + q.y * std::cos(turn), q.z};
      voxels[i] += static_cast<float>(phantom_at(turned + shift) / 8);
    }
  }
  write_npy(folder / "ct.npy", voxels, {size.z, size.y, size.x});
  const PhantomScan scan{.width = 96, .height = 80, .pixel_size = 0.035, .step = 90, .count = 2};
  scan.write_counts(folder.path(), 5000);
  folder.write("a.json", fmt::format(R"({{"volume": {{"file": "ct.npy", "spacing": {}}}, "views": {}, "reference":
      {{"projections": "projections.tif", "flat": "flat.tif", "dark": "dark.tif"}}}})",
                                     spacing, scan.views_json()));
  const auto matrix =
      json::parse(succeed("optimize-camera a.json -o o --json"))["transform"].get<std::vector<std::vector<double>>>();
  const Vec3d middle = Vec3d{27.5, 23.5, 25.5} * spacing;
  for (int row = 0; row < 3; ++row) {
    EXPECT_NEAR(dot(Vec3d{matrix[row][0], matrix[row][1], matrix[row][2]}, middle) + matrix[row][3],
                middle[row] + shift[row], spacing / 5);
  }
  EXPECT_NEAR(std::atan2(matrix[1][0], matrix[0][0]), turn, 0.3 * radians_per_degree);
  EXPECT_EQ(std::ranges::count(read("o/transform.txt"), '\n'), 4);
}

TEST_F(Reconstruction, ProjectionsLeaveAGivenVolumeAsItIsAndFewViewsHideTheAxis) {
  const PhantomScan scan{.step = 45, .count = 8};
  scan.write_line_integrals(folder / "p.npy");
  write_scene("a.json", fmt::format(R"({{"render": null, "views": {}, "optimize": {{"iterations": 0}},
                                        "reference": {{"projections": "p.npy", "values": "line_integrals"}}}})",
                                    scan.views_json()));
  succeed("optimize-camera a.json -o o");
  EXPECT_FALSE(read_json("o/scene.json")["volume"].contains("spacing"));
  EXPECT_FALSE(read_json("o/scene.json").contains("reference"));
  EXPECT_THAT(fail("optimize-volume a.json --set views.axis_offset=auto"), HasSubstr("30 degrees apart"));
}

TEST_F(Reconstruction, ImpossibleJobsAreRefusedAtOnce) {
  folder.write("a.json", R"({"volume": {"size": 8}})");
  EXPECT_THAT(fail("optimize-volume a.json"), HasSubstr(R"(needs a "reference")"));
  write_scene("b.json");
  EXPECT_THAT(fail("optimize-volume a.json --set reference.scene=b.json --set volume.size=9000", 3),
              AllOf(HasSubstr("TiB"), HasSubstr("lower")));
}

}  // namespace
}  // namespace diffdvr::test
