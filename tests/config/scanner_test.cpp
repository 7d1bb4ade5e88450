#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "config/loaded_scene.hpp"
#include "config/placement.hpp"
#include "config/scene_json.hpp"
#include "config/views_file.hpp"
#include "scene/placed_volume.hpp"
#include "support/phantom.hpp"
#include "support/scratch.hpp"
#include "tomography/projections.hpp"

namespace diffdvr {
namespace {

using test::PhantomScan;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using Overrides = std::vector<std::string>;
using Values = ProjectionSettings::Values;

constexpr std::string_view counts = R"("projections": "projections.tif", "flat": "flat.tif", "dark": "dark.tif")";

class Scan : public testing::Test {
 protected:
  SceneFile read(const std::string& text, const Overrides& overrides = {}) const {
    return read_scene(scratch.write("scene.json", text), overrides);
  }
  SceneFile completed(const std::string& views, std::string_view reference, const Overrides& overrides = {}) const {
    return complete_from_projections(
        read(fmt::format(R"({{"views": {}, "reference": {{{}}}}})", views, reference), overrides));
  }
  std::string fault(const PhantomScan& scan, std::string_view reference, const Overrides& overrides = {}) const {
    return test::refusal([&] { completed(scan.views_json(), reference, overrides); });
  }
  SceneFile resolved(const std::string& sections, const Overrides& overrides = {}) const {
    const SceneFile scene = read(R"({"volume": {"size": 3}, )" + sections + "}", overrides);
    return load_scene(scene, load_volume(scene)).file;
  }
  std::vector<ImageView> nerf(std::string_view text) const {
    return read_views(scratch.write("transforms.json", text)).views;
  }

  test::Scratch scratch;
};

/// What the phantom gives for a pixel of a pinhole, or of an orthographic `look_at` camera.
double seen(const Camera& camera, const PhantomScan& scan, int i, int j) {
  if (camera.type == Camera::Type::pinhole) {
    const auto& k = camera.intrinsics;
    const Affine to_world{camera.rotation};
    return test::phantom_along(-to_world.vector(camera.translation),
                               to_world.vector(Vec3d{(i - k[0].z) / k[0].x, (j - k[1].z) / k[1].y, 1}));
  }
  const Vec3d sight = camera.target.value() - camera.position, front = sight / norm(sight);
  const Vec3d right = cross(front, camera.up), top = cross(right, front);
  const double c = std::cos(camera.roll * radians_per_degree), s = std::sin(camera.roll * radians_per_degree);
  const Vec3d shift =
      (right * c + top * s) * (i - (scan.width - 1) / 2.0) + (top * c - right * s) * ((scan.height - 1) / 2.0 - j);
  return test::phantom_along(camera.position + shift * (camera.orthographic_height.value() / scan.height), front);
}

TEST_F(Scan, CamerasCastTheScannersRays) {
  for (const bool cone : {true, false}) {
    const PhantomScan scan{.cone = cone,
                           .width = 13,
                           .height = 8,
                           .pixel_size = 0.2,
                           .first = 20,
                           .step = -70,
                           .count = 3,
                           .offset_u = 0.15,
                           .offset_v = -0.1,
                           .tilt = 12,
                           .axis_offset = 0.07};
    const SceneFile scene = resolved(R"("render": {"width": 13, "height": 8}, "views": )" + scan.views_json());
    EXPECT_EQ(scene.volume.placement, Placement::centered);
    const std::vector<Camera> cameras = view_cameras(scene);
    ASSERT_EQ(cameras.size(), 3);
    EXPECT_TRUE(cameras[0].is_scanner);
    EXPECT_GT(norm(cone ? pinhole_eye(cameras[0]) : cameras[0].position), std::sqrt(3.0));
    const std::vector<float> exact = scan.line_integrals();
    for (int i = 0; i < std::ssize(exact); ++i)
      ASSERT_NEAR(seen(cameras[i / (13 * 8)], scan, i % 13, i / 13 % 8), exact[i], 1e-6);
  }
}

TEST_F(Scan, PinholesAreCheckedAndCanOrbit) {
  const std::string camera = R"("camera": {"type": "pinhole", "K": [[512, 0, 200], [0, 512, 200], [0, 0, 2]],
                                           "R": [[0, 1, 0], [0, 0, -1], [-1, 0, 0]], "t": [0, 0, 5]})";
  const Camera second = view_cameras(resolved(camera + R"(, "views": {"type": "orbit", "count": 4})"))[1];
  EXPECT_EQ(second.up_axis, UpAxis::plus_z);
  EXPECT_NEAR(second.yaw, 90, 1e-9);
  EXPECT_NEAR(second.distance.value(), 5, 1e-9);
  EXPECT_NEAR(second.fov, 90, 1e-9);
  const auto refusal = [&](const std::string& change) { return test::refusal([&] { resolved(camera, {change}); }); };
  EXPECT_THAT(refusal("camera.K=[[9,0,0],[0,9,0],[4,4,1]]"), AllOf(HasSubstr("camera.K"), HasSubstr("transposed")));
  EXPECT_THAT(refusal("camera.K=[[0,0,4],[0,9,4],[0,0,1]]"), HasSubstr("singular"));
  EXPECT_THAT(refusal("camera.R=[[2,0,0],[0,2,0],[0,0,2]]"), HasSubstr("length 2"));
  EXPECT_THAT(refusal("camera.R=[[1,0,0],[0,1,0],[0,0,-1]]"), HasSubstr("mirror"));
}

TEST_F(Scan, GeometryAndTheXrayFunctionComeFromTheScene) {
  const SceneFile scene = resolved(R"("render": {"mode": "xray"})", {"volume.origin=[1,2,3]", "volume.spacing=2",
                                                                     "volume.directions=[[0,5,0],[-1,0,0],[0,0,1]]"});
  EXPECT_EQ(scene.transfer_function->type, TransferFunction::Type::attenuation);
  EXPECT_EQ(load_volume(scene).index_to_file.point(Vec3d{1, 1, 0}), (Vec3d{-1, 4, 3}));
  EXPECT_THAT(test::refusal([&] { resolved(R"("render": {})", {"volume.directions=[[1,0,0],[2,0,0],[0,0,1]]"}); }),
              HasSubstr("one plane"));
}

TEST_F(Scan, CountsBecomeCroppedAndBinnedLineIntegrals) {
  const PhantomScan scan{.count = 2};
  scan.write_counts(scratch.path());
  const SceneFile scene = completed(scan.views_json(), counts, {"reference.bin=2", "reference.crop=[3,4,41,20]"});
  EXPECT_EQ(scene.render.width, 48);
  EXPECT_EQ(scene.render.mode, Mode::xray);
  Projections projections(scene);
  const Array<float> image = projections.line_integrals(1);
  ASSERT_EQ(image.size(), 20 * 10);
  for (int i = 0; i < 200; ++i) {
    double mean = 0;
    for (const int row : {4 + i / 20 * 2, 5 + i / 20 * 2}) {
      for (const int column : {3 + i % 20 * 2, 4 + i % 20 * 2}) mean += scan.line_integral(1, column, row) / 4;
    }
    ASSERT_NEAR(image[i], mean, 2e-4);
  }
  EXPECT_THAT(projections.warnings(), ElementsAre());
  const PlacedVolume volume = load_volume(scene);
  EXPECT_EQ(volume.size, (Size3{20, 20, 10}));
  EXPECT_NEAR(volume.index_to_world.shortest_axis(), 2 * 0.07 / 1.5, 1e-12);
  EXPECT_NEAR(norm(volume.index_to_world.point(Vec3d{9.5, 9.5, 4.5}) - Vec3d{0, 0, 6 * 0.07 / 1.5}), 0, 1e-12);
}

TEST_F(Scan, KeysStandInsideOrBesideAndAreWrittenBack) {
  const PhantomScan scan{.count = 2};
  scan.write_counts(scratch.path());
  const Json beside =
      scene_to_json(completed(scan.views_json(), counts, {"reference.projections.bin=2"}), scratch.path());
  constexpr std::string_view inside =
      R"("projections": {"file": "projections.tif", "flat": ["flat.tif"], "dark": "dark.tif", "bin": 2})";
  EXPECT_EQ(scene_to_json(completed(scan.views_json(), inside), scratch.path()), beside);
  EXPECT_EQ(scene_to_json(complete_from_projections(read(beside.dump())), scratch.path()), beside);
  const SceneFile alone = read(beside.dump(), {"views=null"});
  EXPECT_EQ(view_cameras(load_scene(alone).file).size(), 1);
  EXPECT_EQ(alone.volume.placement, Placement::centered);
  EXPECT_THAT(fault(scan, inside, {"reference.bin=4"}), HasSubstr("keep one"));
}

TEST_F(Scan, APartialVolumeIsCompleted) {
  const PhantomScan scan{.cone = false, .pixel_size = 0.5, .count = 1};
  scan.write_counts(scratch.path());
  const auto volume = [&](const std::string& key) { return completed(scan.views_json(), counts, {key}).volume; };
  EXPECT_EQ(volume("volume.size=12").spacing, (Vec3d{2, 2, 2}));
  EXPECT_EQ(volume("volume.spacing=2").size, (Size3{12, 12, 10}));
  EXPECT_EQ(volume(R"(volume.box={"min":[0,0,0],"size":[1,2,3]})").size, (Size3{3, 5, 7}));
  EXPECT_EQ(volume("views.detector_offset=[8,0]").size, (Size3{80, 80, 40}));
}

TEST_F(Scan, ValuesAreInferredOnlyWhereAirTells) {
  const PhantomScan scan{.count = 2};
  const auto values = [&](float (*map)(float)) {
    std::vector<float> stack = scan.line_integrals();
    std::ranges::transform(stack, stack.begin(), map);
    write_npy(scratch / "a.npy", stack, {2, 40, 48});
    return completed(scan.views_json(), R"("projections": "a.npy")").reference->detector.values;
  };
  EXPECT_EQ(values([](float v) { return v; }), Values::line_integrals);
  EXPECT_EQ(values([](float v) { return std::exp(-v); }), Values::transmission);
  EXPECT_THAT(test::refusal([&] { values([](float v) { return 900 * std::exp(-v); }); }),
              HasSubstr("reference.values"));
}

TEST_F(Scan, DeadPixelsAreLeftOutAndCounted) {
  test::write_tiff(scratch / "scan/p10.tif", {110, 110, 110, 110}, 2, 2);
  test::write_tiff(scratch / "scan/p9.tif", {0, 60, 60, 10}, 2, 2);
  test::write_tiff(scratch / "scan/flat.tif", {110, 110, 5, 110}, 2, 2);
  Projections projections(
      completed(PhantomScan{.count = 2}.views_json(), R"("projections": "scan", "flat": "scan/flat.tif", "dark": 10)"));
  const auto nan = testing::IsNan();
  EXPECT_THAT(projections.line_integrals(0), ElementsAre(nan, testing::FloatEq(std::log(2.0F)), nan, nan));
  EXPECT_THAT(projections.warnings(), ElementsAre(HasSubstr("3 of 4 pixels")));
}

TEST_F(Scan, FaultsAreNamedBeforeAnyWork) {
  const PhantomScan scan{.count = 2};
  scan.write_counts(scratch.path());
  test::write_tiff(scratch / "p0.tif", {1, 2}, 2, 1);
  test::write_tiff(scratch / "p1.tif", {1, 2}, 1, 2);
  EXPECT_THAT(fault(scan, counts, {"views.angles.count=3"}), AllOf(HasSubstr("2 images"), HasSubstr("angles has 3")));
  EXPECT_THAT(fault(scan, R"("projections": "p%d.tif")"), HasSubstr("p1.tif has 1 x 2 pixels"));
  EXPECT_THAT(fault(scan, R"("projections": "projections.tif", "flat": "p0.tif")"), HasSubstr("reference.flat"));
  EXPECT_THAT(fault(scan, R"("projections": "projections.tif", "flat": "dark.tif", "dark": "flat.tif")"),
              HasSubstr("swapped"));
  EXPECT_THAT(fault(scan, R"("projections": "projections.tif")"), HasSubstr("reference.values: missing"));
  EXPECT_THAT(fault(scan, counts, {"reference.crop=[9,0,40,9]"}), HasSubstr("48 x 40"));
  EXPECT_THAT(fault(scan, counts, {"reference.bin=41"}), HasSubstr("at most 40"));
  EXPECT_THAT(fault(scan, counts, {"render.mode=composite"}), HasSubstr("render.mode"));
  EXPECT_THAT(fault(scan, counts, {"views.axis_offset=auto"}), HasSubstr("half a turn"));
}

TEST_F(Scan, FindsTheAxisToAFractionOfAPixel) {
  struct Turn {
    double step;
    int count;
    double pixels, tilt;
    int bin;
  };
  for (const bool cone : {true, false}) {
    for (const Turn turn : {Turn{6, 60, 3.3, 0, 1}, Turn{-8, 45, -4.6, 2, 2}, Turn{2, 90, -2.75, 0, 1},
                            Turn{-3, 60, 5.4, -1, 1}, Turn{4, 52, 1.5, 0, 1}}) {
      const double pixel = 0.022;  // at the axis
      const PhantomScan scan{.cone = cone,
                             .width = 96,
                             .height = 16,
                             .pixel_size = cone ? 1.5 * pixel : pixel,
                             .first = 25,
                             .step = turn.step,
                             .count = turn.count,
                             .offset_u = 0.03,
                             .tilt = turn.tilt,
                             .axis_offset = turn.pixels * pixel};
      scan.write_counts(scratch.path(), 2000);
      const Views views =
          completed(scan.views_json(R"("auto")"), counts, {fmt::format("reference.bin={}", turn.bin)}).views.value();
      EXPECT_FALSE(views.scanner.axis_offset_is_auto);
      EXPECT_NEAR(views.scanner.axis_offset / pixel, turn.pixels, 0.25) << scan.views_json();
    }
  }
}

TEST_F(Scan, NoiseHasNoAxis) {
  const PhantomScan air{.height = 8, .offset_v = 5};
  air.write_counts(scratch.path(), 2000);
  EXPECT_THAT(fault(air, counts, {"views.axis_offset=auto"}), HasSubstr("finds no axis"));
}

TEST_F(Scan, NerfFramesBecomePinholes) {
  test::write_tiff(scratch / "train/r_0.tif", std::vector<std::uint16_t>(32), 8, 4);
  // At x = 4, looking at the origin, with z up.
  const std::string frame =
      R"("file_path": "./train/r_0", "transform_matrix": [[0, 0, 1, 4], [1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1]])";
  const Camera blender = nerf(R"({"camera_angle_x": 1.5707963267948966, "frames": [{)" + frame + "}]}").at(0).camera;
  EXPECT_NEAR(norm(blender.intrinsics[0] - Vec3d{4, 0, 3.5}) + norm(blender.intrinsics[1] - Vec3d{0, 4, 1.5}), 0, 1e-9);
  EXPECT_THAT(blender.rotation, ElementsAre(Vec3d{0, 1, 0}, Vec3d{0, 0, -1}, Vec3d{-1, 0, 0}));
  EXPECT_EQ(pinhole_eye(blender), (Vec3d{4, 0, 0}));

  const std::string top = R"({"fl_x": 20, "fl_y": 22, "cx": 9, "cy": 3, "w": 16, "h": 8, "k1": 0.1, "aabb_scale": 4, )";
  const ImageViews halved =
      read_views(scratch.write("t.json", top + R"("frames": [{)" + frame + R"(}, {"fl_x": 30, )" + frame + "}]}"));
  EXPECT_THAT(halved.views.at(0).camera.intrinsics, ElementsAre(Vec3d{10, 0, 4}, Vec3d{0, 11, 1}, Vec3d{0, 0, 1}));
  EXPECT_EQ(halved.views.at(1).camera.intrinsics[0].x, 15);
  EXPECT_THAT(halved.warnings, ElementsAre(HasSubstr("k1")));
  EXPECT_THAT(test::refusal([&] { nerf(top + R"("camera_model": "OPENCV_FISHEYE", "frames": [{)" + frame + "}]}"); }),
              HasSubstr("OPENCV_FISHEYE"));
  EXPECT_THAT(test::refusal([&] { nerf(R"({"frames": [{)" + frame + "}]}"); }), HasSubstr("frames[0]: it needs fl_x"));
}

}  // namespace
}  // namespace diffdvr
