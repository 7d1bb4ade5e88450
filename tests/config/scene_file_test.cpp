#include "config/scene_json.hpp"

#include <gmock/gmock.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "config/views_file.hpp"
#include "io/stream/file.hpp"
#include "support/scratch.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using Overrides = std::vector<std::string>;

class SceneJson : public testing::Test {
 protected:
  SceneFile read(std::string_view text, const Overrides& overrides = {}) const {
    return read_scene(scratch.write("scene.json", text), overrides);
  }
  std::string refusal(std::string_view text, const Overrides& overrides = {}) const {
    return test::refusal([&] { read(text, overrides); });
  }
  Json rewritten(std::string_view text, const Overrides& overrides = {}) const {
    return scene_to_json(read(text, overrides), scratch.path());
  }
  static std::string with(const std::string& sections) { return R"({"volume": {"file": "a.npy"}, )" + sections + "}"; }

  test::Scratch scratch;
};

struct Fault {
  std::string input, message;
};

constexpr std::string_view full_scene = R"({
  "volume": {"file": "data/a.raw", "size": [4, 5, 6], "type": "i16", "endian": "big", "offset": 5000000000,
             "downsample": 2, "range": [-1000, 0.30000000000000004], "spacing": [1, 2, 3], "placement": "world",
             "filter": "nearest", "preshade": true},
  "transfer_function": {"type": "gaussian", "units": "data",
                        "peaks": [{"density": 0.1, "color": [1, 0.5, 0], "absorption": 1e-300, "width": 2}]},
  "camera": {"type": "look_at", "position": [1, 2, 3], "target": [0, 0, 1], "up": [0, 1, 0],
             "orthographic_height": 2, "roll": 10, "flip_vertical": true},
  "views": {"type": "list", "cameras": [
    {"type": "orbit", "yaw": 1, "pitch": 2, "distance": 3, "center": [4, 5, 6], "up": "-y", "fov": 7}]},
  "render": {"width": 3, "height": 4, "step": 0.1, "mode": "xray", "blending": "alpha", "last_step": "full", "background": [0, 0, 1]},
  "reference": {"views": "photos/views.json", "mask": "mask.png"},
  "objective": {"l1": 1, "dssim": 0.5}})";

TEST_F(SceneJson, WritesBackWhatItRead) { EXPECT_EQ(rewritten(full_scene), Json::parse(full_scene)); }

TEST_F(SceneJson, StoresKeysInTheirFields) {
  const SceneFile scene = read(full_scene);
  const RawLayout raw = *scene.volume.file->raw;
  EXPECT_EQ(raw.size, (Size3{4, 5, 6}));
  EXPECT_EQ(raw.type, ScalarType::i16);
  EXPECT_EQ(raw.endian, std::endian::big);
  EXPECT_EQ(scene.volume.placement, Placement::world);
  EXPECT_EQ(scene.transfer_function->type, TransferFunction::Type::gaussian);
  EXPECT_EQ(scene.views->cameras.at(0).up_axis, UpAxis::minus_y);
  EXPECT_EQ(scene.render.blending, Blending::alpha);
  EXPECT_THAT(input_files(scene), ElementsAre(scratch / "scene.json", scratch / "data/a.raw",
                                              scratch / "photos/views.json", scratch / "mask.png"));
}

TEST_F(SceneJson, TakesAFileAsPeopleSaveIt) {
  EXPECT_EQ(rewritten("\xef\xbb\xbf// mine\r\n{\"$schema\": \"s.json\", \"version\": 1, /* , */\r\n"
                      R"("volume": {"file": ".\\d\\a.npy"}, "camera": {"type": "Orbit", "up": "-X"},)"
                      R"("render": {"width": 64.0}})"),
            rewritten(R"({"volume": {"file": "d/a.npy"}, "camera": {"up": "-x"}, "render": {"width": 64}})"));
}

TEST_F(SceneJson, NamesTheCauseAndPlaceOfBadSyntax) {
  const std::vector<Fault> faults{
      {"{\n\"volume\": {}\n\"camera\": {}}", "scene.json:3:1: expected ',' or '}'"},
      {"{\"a\": [1 23]}", ":1:10: expected ',' or ']'"},
      {"{\"a\": 1,\n}", ":2:1: a comma before '}'"},
      {"{\"a\": [1,]}", "trailing comma"},
      {"{\"\u00e9\": \u201ca\u201d}", ":1:7: a typographic quotation mark"},
      {"{'a': 1}", "single quote"},
      {"{a: 1}", ":1:2: expected a key in double quotes"},
      {"{\"a\": orbit}", "expected a value"},
      {"{\"a\": .5}", "digit before"},
      {"{\"a\": 1,\n \"a\": 2}", ":2:2: duplicate key \"a\""},
      {R"({"a": "C:\data"})", "in a path write /"},
      {"{\"a\": \"caf\xe9 \"}", "not UTF-8"},
      {"{\"a\": 1e999}", "too large"},
      {"{\"a\": {", "truncated"},
      {std::string("\xff\xfe{\0}\0", 6), "UTF-16"},
      {std::string("{}\0x", 4), "binary"},
      {std::string(65, '[') + std::string(65, ']'), "64 levels"},
      {std::string(16 << 20, ' ') + "{}", "16 MiB"},
      {"[1]", "expected an object"},
  };
  for (const Fault& fault : faults) EXPECT_THAT(refusal(fault.input), HasSubstr(fault.message));
}

TEST_F(SceneJson, NamesTheKeyOfABadValue) {
  const std::vector<Fault> faults{
      {R"("camera": {"distanse": 2})", R"(scene.json: camera.distanse: unknown key; did you mean "distance"?)"},
      {R"("camera": {"position": [1, 2, 3]})", R"(camera.position: it is a key of type "look_at", but the type is)"},
      {R"("camera": {"type": "look_at"})", "camera.position: missing; expected [x, y, z]"},
      {R"("camera": {"fov": 180})", "camera.fov: expected a number above 0 and below 180, found 180"},
      {R"("camera": {"center": [0, 1e300, 0]})", "camera.center[1]"},
      {R"("render": {"width": "512"})", "without quotes"},
      {R"("render": {"width": 32769})", "render.width: expected a whole number from 1 to 32768, found 32769"},
      {R"("render": {"height": 2.5})", "render.height"},
      {R"("render": {"step": 0.0009})", "render.step: expected a number of at least 0.001"},
      {R"("render": {"blending": "over"})", R"("beer_lambert" or "alpha", found "over")"},
      {R"("render": {"background": [255, 0, 0]})", "divide 8-bit values by 255"},
      {R"("views": {"count": 1000001})", "from 1 to 1000000"},
      {R"("transfer_function": {"points": []})", "transfer_function.type: missing"},
      {R"("transfer_function": {"tpye": "linear"})", R"(did you mean "type")"},
      {R"("transfer_function": {"type": "linear", "points": []})", "points: expected a list of 1 to 65536"},
      {R"("transfer_function": {"type": "texture", "texels": [[1, 1, 1]]})", "texels[0]: expected [red,"},
      {R"("transfer_function": {"type": "linear", "points": [{"density": 1, "color": [0, 0, 0], "absorption": 0},
                                                             {"density": 0, "color": [0, 0, 0], "absorption": 0}]})",
       "rising density"},
      {R"("reference": {"image": "a.png", "scene": "b.json"})", "exactly one"},
      {R"("reference": {"image": "in\new.png"})", "reference.image: the path holds a control character"},
  };
  for (const Fault& fault : faults) EXPECT_THAT(refusal(with(fault.input)), HasSubstr(fault.message));
}

TEST_F(SceneJson, NeedsOneWholeVolume) {
  const std::vector<Fault> faults{
      {R"({})", R"(volume: it needs "file", "synthetic" or "size")"},
      {R"({"file": "a.npy", "synthetic": "cube"})", "keep one"},
      {R"({"file": "a.raw", "size": 4})", R"(needs "type")"},
      {R"({"file": "a.raw", "type": "u8"})", "volume.type: it needs volume.size too"},
      {R"({"size": [4, 1, 4]})", "volume.size[1]"},
      {R"({"size": 4, "range": [1, 1]})", "volume.range: low must be below high"},
  };
  for (const Fault& fault : faults) EXPECT_THAT(refusal("{\"volume\": " + fault.input + "}"), HasSubstr(fault.message));
}

TEST_F(SceneJson, OverridesTakeJsonOrBareText) {
  const SceneFile scene =
      read(full_scene, {"render.step=.25", "views.cameras[0].up=+X", "volume.array=3", "objective=null",
                        "transfer_function.peaks.0.color.2=1", "camera.position=[7, 8, 9]"});
  EXPECT_EQ(scene.render.step, 0.25);
  EXPECT_EQ(scene.views->cameras[0].up_axis, UpAxis::plus_x);
  EXPECT_EQ(scene.volume.file->array, "3");
  EXPECT_FALSE(scene.objective);
  EXPECT_EQ(scene.transfer_function->entries[0].color, (Vec3d{1, 0.5, 1}));
  EXPECT_EQ(scene.camera.position, (Vec3d{7, 8, 9}));
}

TEST_F(SceneJson, OverriddenPathsStartFromTheWorkingFolder) {
  const SceneFile scene = read(full_scene, {"volume.file=b=1.raw", R"(reference={"image": "c.png"})"});
  EXPECT_THAT(input_files(scene), ElementsAre(scratch / "scene.json", "b=1.raw", "c.png"));
  EXPECT_EQ(scene.volume.file->raw->size, (Size3{4, 5, 6}));
  EXPECT_EQ(read(full_scene, {"reference.scene=s.json"}).reference->mask, scratch / "mask.png");
}

TEST_F(SceneJson, OverridesDropWhatTheyReplace) {
  const std::string synthetic = R"({"volume": {"synthetic": "cube", "size": 8}})";
  EXPECT_FALSE(read(synthetic, {"volume.file=a.npy"}).volume.synthetic);
  EXPECT_EQ(read(synthetic, {"volume.size=5", "volume.file=a.raw", "volume.type=u8"}).volume.file->raw->size.x, 5);
  EXPECT_FALSE(read(full_scene, {"volume.synthetic=cube"}).volume.file);
  EXPECT_FALSE(read(full_scene, {"camera.fov=30"}).camera.orthographic_height);
  const SceneFile scene = read(full_scene, {"camera.yaw=5", "camera.type=orbit", "transfer_function.type=identity"});
  EXPECT_EQ(scene.camera.yaw, 5);
  EXPECT_EQ(scene.camera.roll, 10);
  EXPECT_TRUE(scene.transfer_function->entries.empty());
}

TEST_F(SceneJson, NamesABadOverride) {
  const std::vector<Fault> faults{
      {"render.width", "expected KEY=VALUE"},
      {"render.widht=3", R"(--set render.widht: unknown key; did you mean "width"?)"},
      {"rendr.width=3", R"(did you mean "render"?)"},
      {"render.step=0,5", R"(--set render.step: expected a number of at least 0.001, found "0,5")"},
      {"render.step=nan", "expected a number"},
      {"render.width.x=3", "has no \"x\""},
      {"views.cameras.1.yaw=3", "it has 1 items"},
      {"camera.up=[0, 1", "truncated"},
  };
  for (const Fault& fault : faults) EXPECT_THAT(refusal(full_scene, {fault.input}), HasSubstr(fault.message));
}

TEST_F(SceneJson, RefusesToWriteANameThatIsNotUtf8) {
  EXPECT_THAT(test::refusal([&] { rewritten(full_scene, {"volume.array=caf\xe9"}); }), HasSubstr("not UTF-8"));
}

TEST_F(SceneJson, PathsSurviveALinkedFolder) {
  scratch.write("deep/a.npy", "x");
  scratch.write("deep/scenes/s.json", R"({"volume": {"file": "../a.npy"}})");
  fs::create_directory_symlink(scratch / "deep/scenes", scratch / "link");
  SceneFile scene = read_scene(scratch / "link/s.json");
  EXPECT_TRUE(fs::exists(scene.volume.file->path));
  scene.volume.file->path = fs::relative(scene.volume.file->path);
  EXPECT_EQ(scene_to_json(scene, scratch / "link")["volume"]["file"], "../a.npy");
  scene.volume.file->path = scratch / "link/b.npy";
  EXPECT_EQ(scene_to_json(scene, scratch.path())["volume"]["file"], "link/b.npy");
}

TEST_F(SceneJson, ViewsNameTheirImagesFromTheirOwnFolder) {
  const std::vector<ImageView> views{{{.yaw = 0.1 + 0.2, .distance = 2}, scratch / "out/view_0000.exr"}};
  write_views(scratch / "out/views.json", views);
  EXPECT_EQ(Json::parse(read_file(scratch / "out/views.json"))["views"][0]["image"], "view_0000.exr");
  const std::vector<ImageView> again = read_views(scratch / "out/views.json").views;
  ASSERT_EQ(again.size(), 1);
  EXPECT_EQ(again[0].image, views[0].image);
  EXPECT_EQ(camera_to_json(again[0].camera), camera_to_json(views[0].camera));
  EXPECT_THAT(test::refusal([&] { read_views(scratch.write("v.json", R"({"views": [{"camera": {}}]})")); }),
              HasSubstr("v.json: views[0].image: missing"));
}

constexpr std::string_view settings = R"({
  "version": 2, "shading": {"aoStrength": 1},
  "dataset": {"file": "..\\a.cvol", "mipmap": 1, "syntheticDataset": -1, "syntheticDatasetResolutionPower": 3},
  "renderer": {"stepsize": 0.25, "filterMode": 0, "tfMode": 2},
  "camera": {"fov": 30, "lookAt": [0, 0, 1], "zoomSpeed": 2, "zoomValue": 3, "orientation": 4, "currentYaw": 100,
             "currentPitch": 20},
  "tfEditor": {"minDensity": 0.5, "maxDensity": 1, "opacityScaling": 10,
    "editorLinear": {"densityAxisOpacity": [0.25, 0.75], "opacityAxis": [0, 1],
                     "densityAxisColor": [0.5, 1], "colorAxis": [[53.2408, 80.0925, 67.2032], [100, 0, 0]]},
    "editorTexture": {"opacities": [0, 2, 0], "densityAxisColor": [0], "colorAxis": [[0, 0, 0]]},
    "editorGaussian": [[1, 0, 0, 0.5, 0.5, 0.25]]}})";

std::string settings_with(const std::string& pointer, const Json& value) {
  Json json = Json::parse(settings);
  json[Json::json_pointer(pointer)] = value;
  return json.dump();
}

TEST_F(SceneJson, ConvertsOriginalSettings) {
  const SceneFile scene = read(settings);
  EXPECT_EQ(scene.volume.file->path.filename(), "a.cvol");
  EXPECT_TRUE(fs::equivalent(scene.volume.file->path.parent_path(), scratch / ".."));
  EXPECT_EQ(scene.volume.downsample, 2);
  EXPECT_EQ(scene.volume.filter, Filter::nearest);
  EXPECT_EQ(scene.original_step, 0.25);
  EXPECT_EQ(scene.render.last_step, LastStep::full);
  EXPECT_EQ(camera_to_json(scene.camera), Json::parse(R"({"type": "orbit", "yaw": 10, "pitch": -20, "distance": 8,
                                           "center": [0, 0, 1], "up": "+z", "fov": 30, "flip_vertical": true})"));
  EXPECT_FALSE(read(settings, {"render.step=1"}).original_step);
  EXPECT_EQ(read(settings_with("/dataset/syntheticDataset", 2)).volume.size, (Size3{8, 8, 8}));
  EXPECT_THAT(refusal(settings_with("/dataset/syntheticDataset", 6)), HasSubstr("Barth"));
  EXPECT_THAT(refusal(settings_with("/camera/orientation", 6)), HasSubstr("camera.orientation"));
  EXPECT_THAT(refusal(settings_with("/tfEditor/editorLinear/opacityAxis/2", 0)), HasSubstr("3 opacities at 2"));
}

TEST_F(SceneJson, ConvertsOriginalTransferFunctions) {
  const auto in_mode = [&](int mode) { return *read(settings_with("/renderer/tfMode", mode)).transfer_function; };
  EXPECT_EQ(in_mode(0).absorption, 10);
  EXPECT_EQ(in_mode(1).entries.at(1).density, 0.75);
  EXPECT_EQ(in_mode(1).entries.at(1).absorption, 10);
  const std::vector<TransferEntry> points = in_mode(2).entries;
  ASSERT_EQ(points.size(), 4);
  EXPECT_EQ(points[1].density, 0.75);
  EXPECT_EQ(points[1].absorption, 5);
  EXPECT_LT(norm(points[0].color - Vec3d{1, 0, 0}), 1e-4);
  EXPECT_LT(norm(points[3].color - Vec3d{1, 1, 1}), 1e-4);
  EXPECT_EQ(in_mode(3).entries.at(0).width, 0.125);
  EXPECT_EQ(in_mode(3).entries.at(0).absorption, 5);
}

TEST(SceneSchema, HoldsEachTypesKeysAndLimits) {
  const Json sections = scene_schema()["properties"];
  EXPECT_EQ(sections["render"]["properties"]["width"]["maximum"], 32768);
  EXPECT_EQ(sections["render"]["properties"]["width"]["default"], 512);
  const Json look_at = sections["camera"]["allOf"][1]["then"];
  EXPECT_EQ(look_at["required"], Json::array({"position"}));
  EXPECT_FALSE(look_at["properties"].contains("yaw"));
}

TEST(SceneDocs, AreTheGeneratedReference) {
  if (std::getenv("DIFFDVR_UPDATE_DOCS") != nullptr) write_file("docs/scene.md", scene_reference());
  EXPECT_EQ(read_file("docs/scene.md"), scene_reference()) << "run this test with DIFFDVR_UPDATE_DOCS=1";
}

TEST(SceneDocs, EveryExampleReadsAndNamesFilesThatExist) {
  for (const fs::path& example : fs::directory_iterator("configs")) {
    if (example.extension() != ".json") continue;
    for (const fs::path& file : input_files(read_scene(example))) EXPECT_TRUE(fs::exists(file)) << file;
  }
}

}  // namespace
}  // namespace diffdvr
