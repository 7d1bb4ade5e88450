// What stored values stand for: value maps, padding and segments.
#include <cmath>

#include "io/dicom/dicom_files.hpp"

namespace diffdvr::test {
namespace {

using testing::IsNan;

constexpr std::uint32_t real_world = 0x00409096, modality_lut = 0x00283000, segmentation_type = 0x00620001;

std::string real_world_item(int first, int last, Elements map) {
  map.insert({{0x00409216, word(first)}, {0x00409211, word(last)}});
  return item(map);
}

std::string line(int first, int last, double by, double from = 0) {
  return real_world_item(first, last, {{0x00409225, real(by)}, {0x00409224, real(from)}});
}

class Values : public Dicom {
 protected:
  /// Two slices that store -2 to 9.
  Volume read_with(Elements more) const {
    more.merge(Elements{{frames, "2"}, {frame_groups, frame_at(0) + frame_at(1)}, {pixels, counting(-2, 12)}});
    return read("a.dcm", dicom(more));
  }
};

TEST_F(Values, ARealWorldMapServesWhereNothingElseScales) {
  Volume volume = read_with({{slope, "1"}, {real_world, line(-2, 9, 0.25, 1)}});
  EXPECT_EQ(physical_values(volume), ramp(12, 0.5, 0.25));
  EXPECT_EQ(bytes_per_voxel(volume), 2);
  EXPECT_THAT(volume.warnings, IsEmpty());

  volume = read_with({{slope, "2"}, {real_world, line(-2, 9, 0.25)}});
  EXPECT_EQ(physical_values(volume), ramp(12, -4, 2));
  EXPECT_THAT(volume.warnings, ElementsAre(HasSubstr("real-world value map is not applied")));
  EXPECT_THAT(read_with({{slope, "2"}, {real_world, line(-2, 9, 2)}}).warnings, IsEmpty());

  volume = read_with({{real_world, line(-2, 9, 3) + line(-2, 9, 5)}});
  EXPECT_EQ(physical_values(volume), ramp(12, -6, 3));
  EXPECT_THAT(volume.warnings, ElementsAre(HasSubstr("the first")));
}

TEST_F(Values, ARealWorldMapMayHavePiecesTablesAndGaps) {
  const Volume volume =
      read_with({{real_world, real_world_item(-2, 0, {{0x00409212, pack<double>({7, 0.5, 9})}}) + line(1, 8, 2)}});
  EXPECT_THAT(physical_values(volume), ElementsAre(7, 0.5, 9, 2, 4, 6, 8, 10, 12, 14, 16, IsNan()));
  EXPECT_THAT(volume.warnings, ElementsAre(HasSubstr("outside its real-world value map")));
}

TEST_F(Values, EachFrameMayHaveItsOwnRealWorldMap) {
  const Volume volume = read_with(
      {{frame_groups, frame_at(0, {{real_world, line(-9, 9, 1, 2)}}) + frame_at(1, {{real_world, line(-9, 9, -1)}})}});
  EXPECT_THAT(physical_values(volume), ElementsAre(0, 1, 2, 3, 4, 5, -4, -5, -6, -7, -8, -9));
}

TEST_F(Values, AModalityLutIsAppliedAndItsEndsServeBeyondIt) {
  const auto lut = [](std::uint16_t bits, const std::string& data) {
    return Elements{{modality_lut, item({{0x00283002, words({4, 0xffff, bits})}, {0x00283006, data}})}};
  };
  const auto expected = ElementsAre(10, 10, 30, 20, 100, 100, 100, 100, 100, 100, 100, 100);
  EXPECT_THAT(physical_values(read_with(lut(16, words({10, 30, 20, 100})))), expected);
  EXPECT_THAT(physical_values(read_with(lut(8, {10, 30, 20, 100}))), expected);
  EXPECT_THAT(read_with(lut(16, words({10, 30}))).warnings, ElementsAre(HasSubstr("modality LUT is incomplete")));
}

TEST_F(Values, PaddingIsMarkedUnlessItIsZero) {
  EXPECT_EQ(read_with({{modality, "MR"}, {padding, word(-2)}, {0x00280121, word(-1)}}).padding, (Range{-2, -1}));
  EXPECT_FALSE(read_with({{modality, "MR"}, {padding, word(0)}}).padding);
  const std::string scaled_apart = frame_at(0) + frame_at(1, {{0x00289145, item({{intercept, "-6"}})}});
  EXPECT_THAT(physical_values(read_with({{modality, "PT"}, {padding, word(-2)}, {frame_groups, scaled_apart}})),
              ElementsAre(IsNan(), -1, 0, 1, 2, 3, -2, -1, 0, 1, 2, 3));
}

TEST_F(Values, PaddingOfACtIsNotBlendedWithMeasurements) {
  for (const int z : {0, 1, 3}) {
    add(std::to_string(z), {0, 0, 1.0 * z}, 0,
        {{padding, word(-2000)}, {intercept, std::to_string(z)}, {pixels, word(z == 3 ? -2000 : 50) + counting(0, 5)}});
  }
  const Volume volume = read_folder();
  const std::vector<double> values = physical_values(volume);
  EXPECT_THAT((std::array{values[0], values[6], values[12], values[18], values[13]}),
              ElementsAre(50, 51, -2000, -2000, 2));
  EXPECT_EQ(volume.padding, (Range{-2000, -2000}));
}

std::string segment_at(double z, int number) { return frame_at(z, {{0x0062000a, item({{0x0062000b, word(number)}})}}); }

Elements segmentation(int bits, Elements more) {
  more.merge(Elements{{modality, "SEG"},
                      {slice_gap, "2"},
                      {bits_allocated, word(bits)},
                      {bits_stored, word(bits)},
                      {high_bit, word(bits - 1)},
                      {is_signed, word(0)}});
  return more;
}

TEST_F(Values, BinarySegmentsBecomeLabelsWithEmptySlicesBetween) {
  // Frames of 6 bits, from the lowest: 110000, 000001, 011000.
  const std::string bytes =
      dicom(segmentation(1, {{segmentation_type, "BINARY"},
                             {0x00620002, item({{0x00620004, word(300)}, {0x00620005, "Liver"}})},
                             {frames, "3"},
                             {frame_groups, segment_at(1, 1) + segment_at(5, 300) + segment_at(1, 300)},
                             {pixels, pack<int>({0b000110'100000'000011})}}));
  const Volume volume = read("a.dcm", bytes);
  EXPECT_THAT(physical_values(volume), ElementsAre(1, 300, 300, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 300));
  EXPECT_TRUE(volume.is_labels);
  EXPECT_EQ(volume.origin.z, 1);
  EXPECT_EQ(volume.spacing.z, 2);
  EXPECT_THAT(volume.warnings, ElementsAre(HasSubstr("overlap")));
  EXPECT_THAT(physical_values(read("a.dcm", bytes, "2.1")),
              ElementsAre(1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0));
  EXPECT_EQ(physical_values(read("a.dcm", bytes, "Liver")).front(), 0);
}

TEST_F(Values, OfFractionalSegmentsOneIsChosen) {
  const std::string bytes = dicom(segmentation(8, {{segmentation_type, "FRACTIONAL"},
                                                   {0x0062000e, word(8)},
                                                   {frames, "2"},
                                                   {frame_groups, segment_at(0, 1) + segment_at(2, 2)},
                                                   {pixels, std::string(6, '\x08') + std::string(6, '\x02')}}));
  EXPECT_THAT(refused("a.dcm", bytes), HasSubstr("2.2: ReferencedSegmentNumber 2"));
  const Volume volume = read("a.dcm", bytes, "2.2");
  EXPECT_THAT(physical_values(volume), ElementsAre(0, 0, 0, 0, 0, 0, 0.25, 0.25, 0.25, 0.25, 0.25, 0.25));
  EXPECT_FALSE(volume.is_labels);
}

TEST_F(Values, ALabelMapKeepsItsValuesAndNeedsAGrid) {
  const auto with_last_at = [](double z) {
    return dicom(segmentation(16, {{segmentation_type, "LABELMAP"},
                                   {slice_gap, ""},
                                   {photometric, "PALETTE COLOR"},
                                   {frames, "3"},
                                   {frame_groups, frame_at(0) + frame_at(3) + frame_at(z)},
                                   {pixels, counting(500, 18)}}));
  };
  const Volume volume = read("a.dcm", with_last_at(9));
  std::vector<double> expected = ramp(18, 500);
  expected.insert(expected.begin() + 12, 6, 0);
  EXPECT_EQ(physical_values(volume), expected);
  EXPECT_TRUE(volume.is_labels);
  EXPECT_THAT(volume.warnings, ElementsAre(HasSubstr("3 mm apart are assumed")));
  for (const double z : {7.5, 3e5}) EXPECT_THAT(refused("a.dcm", with_last_at(z)), HasSubstr("no even grid"));
}

}  // namespace
}  // namespace diffdvr::test
