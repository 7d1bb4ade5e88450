#include <gmock/gmock.h>

#include "config/views_file.hpp"
#include "io/image/image_file.hpp"
#include "support/scratch.hpp"

namespace diffdvr {
namespace {

using testing::AllOf, testing::ElementsAre, testing::HasSubstr, testing::IsEmpty;

class Nerf : public testing::Test {
 protected:
  Nerf() {
    Image image(8, 4);
    std::ranges::fill(image.pixels, 1.0F);
    write_image(scratch / "a.png", image);
  }

  /// `more` keys end in a comma.
  static std::string frame(std::string_view more = "", std::string_view image = "a.png") {
    return fmt::format(R"({{{} "file_path": "{}", "transform_matrix": [[1,0,0,0], [0,1,0,0], [0,0,1,3]]}})", more,
                       image);
  }

  ImageViews read(std::string_view more, const std::string& frames = frame()) const {
    return read_views(
        scratch.write("transforms.json", fmt::format(R"({{"fl_x": 9, {} "frames": [{}]}})", more, frames)));
  }

  test::Scratch scratch;
};

TEST_F(Nerf, OtherLensesAreRefusedByTheirKey) {
  for (const std::string lens : {"latlong", "equirectangular", "orthographic", "is_fisheye", "ftheta_p1"}) {
    const std::string key = '"' + lens + "\": ", value = lens == "ftheta_p1" ? "0.01," : "true,";
    EXPECT_THAT(test::refusal([&] { read(key + value); }), HasSubstr(lens));
    EXPECT_THAT(test::refusal([&] { read("", frame(key + value)); }), HasSubstr("frames[0]: " + lens));
    EXPECT_THAT(read(key + "false,").warnings, IsEmpty());
  }
}

TEST_F(Nerf, EveryKeyThatWouldMatterIsNamed) {
  EXPECT_THAT(
      read(R"("distortion_params": [0, 0.1], "rolling_shutter": [0, 0, 1], "new_lens": 2,)", frame(R"("time": 0.5,)"))
          .warnings,
      ElementsAre(HasSubstr("distortion_params"),
                  AllOf(HasSubstr("new_lens"), HasSubstr("rolling_shutter"), HasSubstr("time"))));
  EXPECT_THAT(
      read(R"("distortion_params": [0, 0], "k1": 0.0, "aabb_scale": 16,)", frame(R"("rotation": 0.1,)")).warnings,
      IsEmpty());
  scratch.write("rays_a.dat", "rays");
  scratch.write("a.png.alpha.png", "alpha");
  EXPECT_THAT(read("").warnings, ElementsAre(AllOf(HasSubstr("rays_a.dat"), HasSubstr("a.png.alpha.png"))));
}

TEST_F(Nerf, AFieldOfViewMayBeInDegrees) {
  EXPECT_NEAR(read("", frame(R"("x_fov": 90,)")).views[0].camera.intrinsics[0].x, 4, 1e-9);
}

TEST_F(Nerf, OnlyFramesWithASharpnessMayLackTheirImage) {
  const std::string culled = frame(R"("sharpness": 5,)", "gone.png");
  const ImageViews rest = read("", culled + ", " + frame());
  EXPECT_EQ(rest.views.size(), 1);
  EXPECT_THAT(rest.warnings, ElementsAre(HasSubstr("gone.png")));
  EXPECT_THAT(test::refusal([&] { read("", culled); }), HasSubstr("gone.png"));
  EXPECT_THAT(test::refusal([&] { read("", frame("", "gone.png") + ", " + frame()); }), HasSubstr("not found"));
}

}  // namespace
}  // namespace diffdvr
