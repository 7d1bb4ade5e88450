// What ImageJ, tifffile and the resolution tags say of a stack, and the description that is written.
#include <tiff.h>

#include "io/image/tiff_bytes.hpp"
#include "io/stream/file.hpp"
#include "io/volume/writing/volume_writer.hpp"

namespace diffdvr::test {
namespace {

using testing::IsEmpty;

class Stacks : public TiffTest {
 protected:
  std::filesystem::path stack(int pages, const std::string& description) const {
    return write("a.tif", numbered_pages(pages, description));
  }

  /// Two slices with so many pixels a unit.
  Volume with_resolution(std::uint32_t across, std::uint32_t down, std::uint32_t unit,
                         const std::string& description = "") const {
    std::vector<TiffPage> pages = numbered_pages(2, description);
    pages[0].tags = {
        {TIFFTAG_XRESOLUTION, {across, 1}}, {TIFFTAG_YRESOLUTION, {down, 1}}, {TIFFTAG_RESOLUTIONUNIT, {unit}}};
    return read_volume({write("a.tif", pages)});
  }
};

TEST_F(Stacks, ImageJGivesSpacingUnitAndCalibration) {
  const Volume volume = with_resolution(
      4, 5, RESUNIT_NONE,
      "ImageJ=1.54\nimages=2\nslices=2\nunit=\\u00B5m\nzunit=nm\nspacing=500\nxorigin=8\ncf=0\nc0=-32768\nc1=1\n");
  EXPECT_LT(norm(volume.spacing - Vec3d{0.25, 0.2, 0.5}), 1e-15);
  EXPECT_EQ(volume.origin, (Vec3d{-2, 0, 0}));
  EXPECT_EQ(volume.length_unit, "um");
  EXPECT_EQ(bytes_per_voxel(volume), 1);
  EXPECT_THAT(volume.warnings, IsEmpty());
  EXPECT_THAT(slices_of({scratch / "a.tif"}), ElementsAre(-32768, -32767));
}

TEST_F(Stacks, ImageJsUnitMayBeTheTagsOrUnknown) {
  const Volume tagged = with_resolution(4, 4, RESUNIT_CENTIMETER, "ImageJ=1.54\nspacing=3\n");
  EXPECT_EQ(tagged.spacing, (Vec3d{0.25, 0.25, 3}));
  EXPECT_EQ(tagged.length_unit, "cm");
  EXPECT_THAT(read_volume({stack(2, "ImageJ=1.54\nunit=cubit\n")}).warnings, ElementsAre(HasSubstr("\"cubit\"")));
  EXPECT_THAT(read_volume({stack(2, "ImageJ=1.54\nunit=pixel\n")}).warnings, IsEmpty());
}

TEST_F(Stacks, ADecimalCommaIsReadAndNamed) {
  const Volume volume = read_volume({stack(2, "ImageJ=1.54\nunit=mm\nspacing=2,5\n")});
  EXPECT_EQ(volume.spacing.z, 2.5);
  EXPECT_THAT(volume.warnings, ElementsAre(HasSubstr("decimal comma")));
  EXPECT_THAT(fault({stack(2, "ImageJ=1.54\nspacing=1,000.5\n")}), HasSubstr("spacing: found \"1,000.5\""));
}

TEST_F(Stacks, ResolutionTagsGiveThePixelSizeUnlessTheyArePlaceholders) {
  const Volume metric = with_resolution(2000, 1000, RESUNIT_CENTIMETER);
  EXPECT_EQ(metric.spacing, (Vec3d{0.0005, 0.001, 0.0005}));
  EXPECT_EQ(metric.length_unit, "cm");
  EXPECT_THAT(metric.warnings, ElementsAre(HasSubstr("distance between slices")));
  EXPECT_NEAR(with_resolution(254, 254, RESUNIT_INCH).spacing.x, 0.1, 1e-7);
  for (const std::uint32_t placeholder : {0, 1, 72, 96}) {
    const Volume plain = with_resolution(placeholder, placeholder, RESUNIT_INCH);
    EXPECT_EQ(plain.spacing, (Vec3d{1, 1, 1}));
    EXPECT_EQ(plain.length_unit, "");
  }
}

TEST_F(Stacks, ChannelsAreArraysAndFramesAreTimeSteps) {
  const std::string hyperstack = "ImageJ=1.54\nimages=12\nchannels=2\nslices=3\nframes=2\n";
  const auto path = stack(12, hyperstack);
  EXPECT_THAT(fault({.path = path, .array = "1"}), HasSubstr("time steps 0 to 1"));
  EXPECT_THAT(fault({.path = path, .frame = 0}), HasSubstr(R"(one of "1", "2")"));
  EXPECT_THAT(slices_of({.path = path, .array = "2", .frame = 1}), ElementsAre(7, 9, 11));
  EXPECT_THAT(slices_of({.path = stack(12, hyperstack + "order=ztc\n"), .array = "1", .frame = 1}),
              ElementsAre(3, 4, 5));
  EXPECT_THAT(read_volume({stack(3, "ImageJ=1.11a\nimages=3\nchannels=3\n")}).warnings,
              ElementsAre(HasSubstr("taken as slices")));
  EXPECT_THAT(fault({stack(3, "ImageJ=1.54\nimages=4\nslices=4\n")}), HasSubstr("truncated"));
  EXPECT_THAT(fault({stack(1, "")}), HasSubstr("2D"));
}

TEST_F(Stacks, AnArraysShapeGivesTheAxesOrAWarning) {
  for (const char* description :
       {R"({"shape": [2, 3, 2, 3]})", R"({"shape":[2,3,2,3],"axes":"TZYX"})", "shape=(2, 3, 2, 3)"})
    EXPECT_THAT(slices_of({.path = stack(6, description), .frame = 1}), ElementsAre(3, 4, 5));
  const auto warnings = [&](const char* description) { return read_volume({stack(4, description)}).warnings; };
  EXPECT_THAT(warnings(R"({"shape": [4, 2, 3], "axes": "ZYX"})"), IsEmpty());
  EXPECT_THAT(warnings(R"({"shape": [2, 3]})"), IsEmpty());
  EXPECT_THAT(warnings(R"({"shape": [4, 2, 3], "axes": "TYX"})"), ElementsAre(HasSubstr("time steps")));
  EXPECT_THAT(warnings(R"({"shape": [4, 2, 3], "axes": "XYZ"})"), ElementsAre(HasSubstr("its axes are \"XYZ\"")));
  EXPECT_THAT(warnings(R"({"shape": [2, 2, 3]})"), ElementsAre(HasSubstr("others follow")));
  EXPECT_THAT(fault({stack(4, R"({"shape": [5, 2, 3]})")}), HasSubstr("truncated"));
}

TEST_F(Stacks, ASeriesReadsItsDescriptionOnce) {
  VolumeFile file{.path = stack(4, "ImageJ=1.54\nslices=2\nframes=2\n"), .frame = 0};
  file.cache = std::make_shared<FrameCache>();
  EXPECT_THAT(slices_of(file), ElementsAre(0, 1));
  stack(4, "ImageJ=1.54\nslices=2\nframes=?\n");
  file.frame = 1;
  EXPECT_THAT(slices_of(file), ElementsAre(2, 3));
  file.cache.reset();
  EXPECT_THAT(fault(file), HasSubstr("frames: found"));
}

TEST_F(Stacks, AWrittenDescriptionEndsInOneZeroAndKeepsTheDirectoriesAligned) {
  for (const double depth : {2.5, 2.25}) {
    write_volume(scratch / "a.tif", {.size = {2, 2, 2}, .voxels = Array<float>(8, 1), .spacing = {1, 1, depth}}, false);
    const std::string bytes = read_file(scratch / "a.tif");
    const auto at = static_cast<std::uint32_t>(bytes.find("ImageJ="));
    const auto length = static_cast<std::uint32_t>(bytes.find('\0', at) + 1 - at);
    EXPECT_THAT(bytes, HasSubstr(pack<std::uint16_t>({TIFFTAG_IMAGEDESCRIPTION, TIFF_ASCII}) +
                                 pack<std::uint32_t>({length, at})));
    EXPECT_EQ(bytes[4] % 2, 0);
    EXPECT_EQ(read_volume({scratch / "a.tif"}).spacing.z, depth);
  }
}

}  // namespace
}  // namespace diffdvr::test
