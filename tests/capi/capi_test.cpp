// What only a caller in C can do: null pointers, its own results, older structs, and its own callback. tests/python/
// covers the rest through the same functions.
#include <gmock/gmock.h>

#include <array>
#include <thread>
#include <vector>

#include "diffdvr.h"

namespace {

using testing::HasSubstr;

constexpr const char* sphere = R"({"volume": {"synthetic": "sphere", "size": 8}, "render": {"width": 6, "height": 5}})";

testing::AssertionResult is_refused(diffdvr_status status, const std::string& words) {
  if (status == DIFFDVR_INPUT_ERROR && testing::Value(diffdvr_message(), HasSubstr(words)))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << status << ": " << diffdvr_message();
}

class CInterface : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(diffdvr_scene_open(&options, &scene), DIFFDVR_OK) << diffdvr_message(); }
  void TearDown() override { diffdvr_scene_close(scene); }

  diffdvr_scene_options options{.size = sizeof(diffdvr_scene_options), .json = sphere, .device = "cpu"};
  diffdvr_scene* scene = nullptr;
  std::array<int64_t, 4> shape{1, 5, 6, 4};
  std::vector<float> pixels = std::vector<float>(121);
  diffdvr_array images = diffdvr_floats(pixels.data(), 4, shape.data());
};

TEST_F(CInterface, ANullPointerIsNamed) {
  diffdvr_scene* other = scene;
  int32_t number = 0;
  EXPECT_TRUE(is_refused(diffdvr_scene_open(nullptr, &other), "options: found NULL"));
  EXPECT_EQ(other, nullptr);
  EXPECT_TRUE(is_refused(diffdvr_scene_open(&options, nullptr), "scene: found NULL"));
  EXPECT_TRUE(is_refused(diffdvr_scene_device(nullptr, &number, &number), "scene: found NULL"));
  EXPECT_TRUE(is_refused(diffdvr_scene_device(scene, &number, nullptr), "device_id"));
  EXPECT_TRUE(is_refused(diffdvr_shape(scene, nullptr, nullptr, shape.data(), &number), "name"));
  EXPECT_TRUE(is_refused(diffdvr_shape(scene, nullptr, "tf", nullptr, &number), "shape"));
  EXPECT_TRUE(is_refused(diffdvr_parameter(scene, "tf", nullptr), "values"));
  EXPECT_TRUE(is_refused(diffdvr_render(nullptr, nullptr, &images), "scene: found NULL"));
  EXPECT_TRUE(is_refused(diffdvr_render(scene, nullptr, nullptr), "images: found NULL"));
  EXPECT_TRUE(is_refused(diffdvr_backward(scene, nullptr, nullptr, nullptr, nullptr, 0), "d_images"));
  EXPECT_TRUE(is_refused(diffdvr_backward(scene, nullptr, &images, nullptr, nullptr, 1), "gradients"));
  EXPECT_TRUE(is_refused(diffdvr_jvp(scene, nullptr, nullptr, 1, &images), "tangents"));
  EXPECT_TRUE(is_refused(diffdvr_scene_save(scene, nullptr, nullptr, nullptr, 0), "path"));
  EXPECT_TRUE(is_refused(diffdvr_run(nullptr, 2, nullptr, nullptr, nullptr, nullptr), "words"));
  EXPECT_TRUE(is_refused(diffdvr_read_volume("a.npy", nullptr, 0, nullptr, nullptr, nullptr), "volume"));
  EXPECT_TRUE(is_refused(diffdvr_write_volume("a.npy", nullptr, 0, nullptr, nullptr), "volume"));
  EXPECT_TRUE(is_refused(diffdvr_write_image(nullptr, &images), "path"));
  EXPECT_EQ(diffdvr_parameter_name(nullptr, 0), nullptr);
  diffdvr_scene_close(nullptr);
  diffdvr_free_text(nullptr);
  diffdvr_free_volume(nullptr);
}

TEST_F(CInterface, SoIsOneWithinAStruct) {
  const auto render_with = [&](const diffdvr_named_array& value) {
    const diffdvr_call call{.size = sizeof call, .parameters = &value, .parameter_count = 1};
    return diffdvr_render(scene, &call, &images);
  };
  EXPECT_TRUE(is_refused(render_with({nullptr, images}), "a parameter's name"));
  EXPECT_TRUE(is_refused(render_with({"step", diffdvr_floats(nullptr, 0, nullptr)}), "step: its data is NULL"));
  EXPECT_TRUE(is_refused(render_with({"step", diffdvr_floats(pixels.data(), 1, nullptr)}), "step: shape: found NULL"));
  EXPECT_TRUE(is_refused(render_with({"step", {}}), "expected real numbers"));
  const diffdvr_call call{.size = sizeof call, .view_count = 1};
  EXPECT_TRUE(is_refused(diffdvr_render(scene, &call, &images), "views: found NULL"));
  diffdvr_scene* other = nullptr;
  options.json = nullptr;
  EXPECT_TRUE(is_refused(diffdvr_scene_open(&options, &other), "both NULL"));
}

TEST_F(CInterface, AResultMustBePlainFloatsThatTheSceneCanReach) {
  diffdvr_array wrong = images;
  wrong.type_code = DIFFDVR_INT;
  EXPECT_TRUE(is_refused(diffdvr_render(scene, nullptr, &wrong), "float32, in C order"));
  wrong = images;
  wrong.device_type = DIFFDVR_CUDA;
  EXPECT_TRUE(is_refused(diffdvr_render(scene, nullptr, &wrong), "the scene or model on the CPU"));
  wrong = images;
  wrong.byte_offset = 1;
  EXPECT_TRUE(is_refused(diffdvr_render(scene, nullptr, &wrong), "not aligned"));
}

TEST_F(CInterface, AResultMayStartAtAnyFloat) {
  ASSERT_EQ(diffdvr_render(scene, nullptr, &images), DIFFDVR_OK);
  EXPECT_STREQ(diffdvr_message(), "");
  const std::vector<float> aligned(pixels.begin(), pixels.end() - 1);
  EXPECT_GT(std::ranges::max(aligned), 0);
  images.byte_offset = sizeof(float);
  ASSERT_EQ(diffdvr_render(scene, nullptr, &images), DIFFDVR_OK);
  EXPECT_EQ(std::vector(pixels.begin() + 1, pixels.end()), aligned);
}

TEST_F(CInterface, AStructIsReadOnlyAsFarAsItsSize) {
  diffdvr_call call{.size = offsetof(diffdvr_call, views), .view_count = 7};
  EXPECT_EQ(diffdvr_render(scene, &call, &images), DIFFDVR_OK);
  call.size = 0;
  EXPECT_TRUE(is_refused(diffdvr_render(scene, &call, &images), "sizeof"));
}

TEST_F(CInterface, EachThreadHasItsOwnMessage) {
  diffdvr_render(scene, nullptr, nullptr);
  std::thread([&] { diffdvr_render(scene, nullptr, &images); }).join();
  EXPECT_THAT(diffdvr_message(), HasSubstr("images"));
}

TEST_F(CInterface, TheCallbackStopsALongRender) {
  std::array<float, 6> ray{0, 0, -2, 0, 0, 1};
  std::array<int64_t, 4> ray_shape{1, 2000, 2000, 6}, strides{0, 0, 0, 1};
  float step = 1e-5F;
  std::array<diffdvr_named_array, 2> values{
      {{"rays", diffdvr_floats(ray.data(), 4, ray_shape.data())}, {"step", diffdvr_floats(&step, 0, nullptr)}}};
  values[0].array.strides = strides.data();
  shape = {1, 2000, 2000, 4};
  pixels.resize(16'000'000);
  images.data = pixels.data();
  const diffdvr_call call{.size = sizeof call,
                          .parameters = values.data(),
                          .parameter_count = values.size(),
                          .callback = [](const diffdvr_event* /*event*/, void* /*user*/) { return 1; }};
  EXPECT_EQ(diffdvr_render(scene, &call, &images), DIFFDVR_STOPPED) << diffdvr_message();
}

}  // namespace
