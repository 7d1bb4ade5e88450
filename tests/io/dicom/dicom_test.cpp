#include <map>

#include "io/files.hpp"
#include "io/image/image_file.hpp"
#include "io/image/image_stack.hpp"

namespace diffdvr::test {
namespace {

using testing::DoubleNear;
using testing::IsEmpty;
using testing::Pointwise;

/// Values by their tags.
using Elements = std::map<std::uint32_t, std::string>;

constexpr std::uint32_t modality = 0x00080060, description = 0x0008103e, series_uid = 0x0020000e,
                        series_number = 0x00200011, instance = 0x00200013, position = 0x00200032,
                        orientation = 0x00200037, photometric = 0x00280004, frames = 0x00280008,
                        bits_stored = 0x00280101, is_signed = 0x00280103, intercept = 0x00281052, slope = 0x00281053,
                        pixels = 0x7fe00010;

std::string word(std::uint64_t value) { return pack<std::uint16_t>({static_cast<std::uint16_t>(value)}); }

/// In the implicit, little-endian syntax.
std::string encode(const Elements& elements) {
  std::string bytes;
  for (auto [tag, value] : elements) {
    if (value.size() % 2 == 1) value += '\0';
    bytes += word(tag >> 16) + word(tag) + pack<std::uint32_t>({static_cast<std::uint32_t>(value.size())}) + value;
  }
  return bytes;
}

std::string item(const Elements& elements) { return encode({{0xfffee000, encode(elements)}}); }

/// A CT slice of 3 columns and 2 rows, less what `changes` replaces.
std::string dicom(Elements changes) {
  const std::string ct_class("1.2.840.10008.5.1.4.1.1.2\0", 26), implicit("1.2.840.10008.1.2\0", 18);
  const std::string meta =
      word(2) + word(2) + "UI" + word(26) + ct_class + word(2) + word(0x10) + "UI" + word(18) + implicit;
  changes.merge(Elements{{0x00080016, ct_class},
                         {modality, "CT"},
                         {series_uid, "1.2.3"},
                         {series_number, "2"},
                         {orientation, R"(1\0\0\0\1\0)"},
                         {0x00280002, word(1)},
                         {photometric, "MONOCHROME2"},
                         {0x00280010, word(2)},
                         {0x00280011, word(3)},
                         {0x00280030, R"(2\0.5)"},
                         {0x00280100, word(16)},
                         {bits_stored, word(16)},
                         {0x00280102, word(15)},
                         {is_signed, word(1)}});
  return std::string(128, '\0') + "DICM" + word(2) + word(0) + "UL" + word(4) +
         pack<std::uint32_t>({static_cast<std::uint32_t>(meta.size())}) + meta + encode(changes);
}

std::string counting(int first, std::size_t count = 6) { return pack(ramp<std::int16_t>(count, first)); }

class Dicom : public VolumeFileTest {
 protected:
  void SetUp() override {
#ifndef DIFFDVR_HAS_ITK
    GTEST_SKIP() << "the ITK module is not built";
#endif
  }

  void add(const std::string& name, const Vec3d& at, int first, Elements more = {}) const {
    more.merge(Elements{{position, fmt::format(R"({}\{}\{})", at.x, at.y, at.z)}, {pixels, counting(first)}});
    scratch.write(name, dicom(more));
  }

  Volume read_folder(const std::string& array = {}, std::optional<std::int64_t> frame = {}) const {
    return read_volume({.path = scratch.path(), .array = array, .frame = frame});
  }
  std::string folder_refusal() const {
    return refusal([&] { read_folder(); });
  }
};

TEST_F(Dicom, SlicesAreOrderedAlongTheirNormalAndKeptNarrow) {
  const Elements sagittal{{orientation, R"(0\1\0\0\0\-1)"},
                          {slope, "2"},
                          {intercept, "-1000"},
                          {0x00280120, word(-2000)},
                          {0x00280121, word(-1990)}};
  add("a", {4, 2, 3}, 6, sagittal);
  add("b.dcm", {1, 2, 3}, 12, sagittal);
  add("c", {7, 2, 3}, 0, sagittal);
  scratch.write("notes.txt", "not DICOM");
  scratch.write("preview.jpg", "nor this");
  const Volume volume = read_folder();
  EXPECT_EQ(physical_values(volume), ramp(18, -1000, 2));
  EXPECT_EQ(bytes_per_voxel(volume), 2);
  EXPECT_EQ(volume.spacing, (Vec3d{0.5, 2, 3}));
  EXPECT_EQ(volume.origin, (Vec3d{7, 2, 3}));
  EXPECT_THAT(volume.directions, ElementsAre(Vec3d{0, 1, 0}, Vec3d{0, 0, -1}, Vec3d{-1, 0, 0}));
  EXPECT_EQ(volume.padding, (Range{-5000, -4980}));
  EXPECT_EQ(volume.modality, "CT");
  EXPECT_EQ(volume.length_unit, "mm");
  EXPECT_TRUE(volume.is_anatomical);
  EXPECT_THAT(volume.warnings, IsEmpty());
  EXPECT_THAT(refusal([&] { read_volume({scratch / "a"}); }), AllOf(HasSubstr("2D"), HasSubstr("folder")));
}

TEST_F(Dicom, EachSliceHasItsOwnScaleAndATiltShearsTheGrid) {
  add("a", {0, 0, 0}, 0, {{intercept, "-6"}});
  add("b", {0, 3, 4}, 10, {{intercept, "-10"}});
  const Volume volume = read_folder();
  EXPECT_EQ(physical_values(volume), ramp(12, -6));
  EXPECT_EQ(volume.spacing.z, 5);
  EXPECT_NEAR(norm(volume.directions[2] - Vec3d{0, 0.6, 0.8}), 0, 1e-12);
  add("c", {9, 6, 8}, 0);
  EXPECT_THAT(folder_refusal(), HasSubstr("b is 4.5 mm to the side"));
}

TEST_F(Dicom, AMissingSliceIsInterpolatedWithAWarning) {
  for (const int z : {0, 1, 3, 4}) add(std::to_string(z), {0, 0, 2.0 * z}, 6 * z);
  const Volume volume = read_folder();
  EXPECT_THAT(physical_values(volume), Pointwise(DoubleNear(1e-5), ramp(30)));
  EXPECT_EQ(volume.spacing.z, 2);
  EXPECT_THAT(volume.warnings, ElementsAre(HasSubstr("2 to 4 mm apart (most between 2 and 6 mm)")));
}

TEST_F(Dicom, RepeatedPositionsAreTimeStepsOrAnError) {
  add("a", {0, 0, 0}, 50, {{instance, "3"}});
  add("b", {0, 0, 0}, 0, {{instance, "1"}});
  add("c", {0, 0, 1}, 6, {{instance, "2"}});
  EXPECT_THAT(folder_refusal(), HasSubstr("3 slices lie at 2 positions"));
  add("d", {0, 0, 1}, 56, {{instance, "4"}});
  EXPECT_THAT(folder_refusal(), HasSubstr("each of its 2 positions has 2 slices"));
  EXPECT_EQ(physical_values(read_folder("", 1)), ramp(12, 50));
}

TEST_F(Dicom, SeveralSeriesAreListedAndPickedByNumberOrDescription) {
  for (const int z : {0, 1}) {
    add(fmt::format("study/1/{}", z), {0, 0, 1.0 * z}, 6 * z);
    add(fmt::format("study/2/{}", z), {0, 0, 1.0 * z}, 50 + 6 * z,
        {{series_uid, "1.2.4"}, {series_number, "7"}, {description, "Lung"}});
  }
  EXPECT_THAT(folder_refusal(), AllOf(HasSubstr("2 series"), HasSubstr("7: CT \"Lung\", 3 x 2 x 2")));
  EXPECT_EQ(physical_values(read_folder("2")), ramp(12));
  EXPECT_EQ(physical_values(read_folder("Lung")), ramp(12, 50));
}

TEST_F(Dicom, FramesHaveTheirOwnPositions) {
  const auto at = [](const char* place) { return item({{0x00209113, item({{position, place}})}}); };
  const Volume volume = read("a.dcm", dicom({{frames, "2"},
                                             {0x52009229, item({{0x00289145, item({{intercept, "100"}})}})},
                                             {0x52009230, at(R"(1\2\8)") + at(R"(1\2\5)")},
                                             {pixels, counting(6) + counting(0)}}));
  EXPECT_EQ(physical_values(volume), ramp(12, 100));
  EXPECT_EQ(volume.origin, (Vec3d{1, 2, 5}));
  EXPECT_EQ(volume.spacing.z, 3);
}

TEST_F(Dicom, ADoseIsScaledAndCannotBeCutShort) {
  const std::string dose = dicom(
      {{frames, "2"}, {position, R"(0\0\9)"}, {0x3004000c, R"(0\4)"}, {0x3004000e, "0.25"}, {pixels, counting(0, 12)}});
  const Volume volume = read("a.dcm", dose);
  EXPECT_EQ(physical_values(volume), ramp(12, 0, 0.25));
  EXPECT_EQ(volume.spacing.z, 4);
  expect_truncated_at_every_length("a.dcm", dose);
  EXPECT_THAT(refused("a.dcm", dicom({{frames, "2000000000"}, {pixels, counting(0)}})), HasSubstr("truncated"));
}

TEST_F(Dicom, CompressedPixelsAreDecoded) {
  const auto element = [](std::uint32_t tag, const char* form, const std::string& value) {
    return word(tag >> 16) + word(tag) + form + word(value.size()) + value;
  };
  const std::string meta = element(0x00020002, "UI", "1.2.840.10008.5.1.4.1.1.20") +
                           element(0x00020010, "UI", std::string("1.2.840.10008.1.2.5\0", 20));
  std::string file = std::string(128, '\0') + "DICM" + element(0x00020000, "UL", pack<int>({62})) + meta +
                     element(0x00280002, "US", word(1)) + element(photometric, "CS", "MONOCHROME2 ");
  for (const auto& [tag, value] :
       std::map<int, int>{{0x10, 2}, {0x11, 100}, {0x100, 8}, {0x101, 8}, {0x102, 7}, {0x103, 0}})
    file += element(0x00280000 + tag, "US", word(value));
  // One segment of two runs: a row of 51, and one of 255.
  const std::string runs = pack<int>({1, 64}) + std::string(56, '\0') + "\x9D\x33\x9D\xFF";
  file += element(pixels, "OB", "") + pack<int>({-1}) + item({}) + encode({{0xfffee000, runs}, {0xfffee0dd, ""}});
  const Image image = read_image(scratch.write("a.dcm", file)).image;
  EXPECT_THAT((std::array{*image.at(2, 0), *image.at(0, 1)}), ElementsAre(0.2F, 1));
  expect_truncated_at_every_length("a.dcm", file);
}

TEST_F(Dicom, ColoursAndFilmsAreNoVolumes) {
  EXPECT_THAT(refused("a.dcm", dicom({{frames, "2"}, {photometric, "PALETTE COLOR"}, {pixels, counting(0, 12)}})),
              HasSubstr("colour"));
  EXPECT_THAT(refused("a.dcm", dicom({{frames, "2"}, {modality, "XA"}, {pixels, counting(0, 12)}})),
              HasSubstr("not a volume"));
}

TEST_F(Dicom, ARadiographIsReadAsItIsShown) {
  Elements radiograph{{modality, "DX"},
                      {bits_stored, word(12)},
                      {0x00280102, word(11)},
                      {is_signed, word(0)},
                      {pixels, pack<std::uint16_t>({0, 819, 4095, 0, 0, 0})}};
  const Image plain = read_image(scratch.write("a.dcm", dicom(radiograph))).image;
  radiograph[photometric] = "MONOCHROME1";
  const Image inverted = read_image(scratch.write("IM1", dicom(radiograph))).image;
  EXPECT_THAT((std::array{*plain.at(0, 0), *plain.at(1, 0), *plain.at(2, 0)}), ElementsAre(0, 0.2F, 1));
  EXPECT_THAT((std::array{*inverted.at(0, 0), *inverted.at(1, 0), *inverted.at(2, 0)}), ElementsAre(1, 0.8F, 0));
}

TEST_F(Dicom, ProjectionsKeepTheirStoredNumbers) {
  scratch.write("p1.dcm", dicom({{frames, "2"}, {pixels, counting(0, 12)}}));
  scratch.write("p2.dcm", dicom({{photometric, "MONOCHROME1"}, {pixels, counting(12)}}));
  ImageStack stack(image_files(scratch.path()));
  ASSERT_EQ(stack.size(), 3);
  for (const int i : {2, 0, 1}) EXPECT_THAT(stack.read(i), testing::ElementsAreArray(ramp<float>(6, 6 * i)));
}

}  // namespace
}  // namespace diffdvr::test
