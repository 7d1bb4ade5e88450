#include "io/dicom/dicom_files.hpp"
#include "io/dicom/streams.hpp"
#include "io/image/image_file.hpp"
#include "io/image/image_stack.hpp"

namespace diffdvr::test {
namespace {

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

TEST_F(Dicom, AFarSliceIsLeftOutAndFarSlabsAreRefused) {
  for (const int z : {0, 1, 2}) add(std::to_string(z), {0, 0, 1.0 * z}, 6 * z);
  add("above", {0, 0, 1e5}, 99);
  EXPECT_THAT(read_folder().warnings, ElementsAre(HasSubstr("above lies 1e+05 mm from the other 3 slices")));
  add("3", {0, 0, 3}, 18);
  add("below", {40, 0, -500}, 99);
  const Volume volume = read_folder();
  EXPECT_EQ(physical_values(volume), ramp(24));
  EXPECT_EQ(volume.origin, Vec3d{});
  EXPECT_EQ(volume.spacing.z, 1);
  for (const int z : {-500, -501, -502}) add(z == -500 ? "below" : std::to_string(z), {0, 0, 1.0 * z}, 99);
  EXPECT_THAT(folder_refusal(), HasSubstr("keep those up to 3, or those from above on"));
}

TEST_F(Dicom, DecimalCommasAreReadWithAWarning) {
  const Elements commas{{0x00280030, R"(0,25\0,5)"}, {slope, "1,5"}};
  for (const int z : {0, 1}) {
    Elements slice = commas;
    slice[position] = fmt::format(R"(-1,5\0\{},25)", 2 * z);
    add(std::to_string(z), {}, 6 * z, slice);
  }
  const Volume volume = read_folder();
  EXPECT_EQ(physical_values(volume), ramp(12, 0, 1.5));
  EXPECT_EQ(volume.spacing, (Vec3d{0.5, 0.25, 2}));
  EXPECT_EQ(volume.origin, (Vec3d{-1.5, 0, 0.25}));
  EXPECT_THAT(volume.warnings, ElementsAre(HasSubstr("decimal points")));
  add("1", {}, 0, {{0x00280030, "0.25,0.5"}});
  EXPECT_THAT(folder_refusal(), HasSubstr("\"0.25,0.5\", where numbers should be"));
}

TEST_F(Dicom, AMosaicIsCutIntoItsSlices) {
  // Three slices of 3 x 2, as 2 x 2 tiles.
  const std::string tiles = words({0, 1, 2, 6, 7, 8, 3, 4, 5, 9, 10, 11, 12, 13, 14, 0, 0, 0, 15, 16, 17, 0, 0, 0});
  Elements mosaic{{image_type, R"(ORIGINAL\PRIMARY\M\ND\MOSAIC)"},
                  {slice_gap, "3"},
                  {position, R"(10\20\30)"},
                  {rows, word(4)},
                  {columns, word(6)},
                  {pixels, tiles}};
  EXPECT_THAT(refused("a.dcm", dicom(mosaic)), HasSubstr("mosaic that does not say how many"));
  mosaic.insert({{0x00190010, "SIEMENS MR HEADER"}, {0x0019100a, word(3)}});
  Volume volume = read("a.dcm", dicom(mosaic));
  EXPECT_EQ(physical_values(volume), ramp(18));
  EXPECT_EQ(volume.origin, (Vec3d{10.75, 22, 30}));
  EXPECT_EQ(volume.spacing, (Vec3d{0.5, 2, 3}));
  EXPECT_THAT(volume.warnings, ElementsAre(HasSubstr("reverse order")));

  mosaic.erase(0x0019100a);
  mosaic[0x00290011] = "SIEMENS CSA HEADER";
  mosaic[0x00291110] = csa({{"NumberOfImagesInMosaic", {"3 ", ""}}, {"SliceNormalVector", {"0.0", "0.0", "-1.0"}}});
  volume = read("a.dcm", dicom(mosaic));
  EXPECT_THAT(physical_values(volume), ElementsAre(12, 13, 14, 15, 16, 17, 6, 7, 8, 9, 10, 11, 0, 1, 2, 3, 4, 5));
  EXPECT_EQ(volume.origin, (Vec3d{10.75, 22, 24}));
  EXPECT_THAT(volume.warnings, IsEmpty());

  mosaic.insert({{instance, "2"}, {intercept, "100"}});
  scratch.write("b.dcm", dicom(mosaic));
  EXPECT_EQ(physical_values(read_folder("", 1)).front(), 112);
}

TEST_F(Dicom, AGammaCamerasRawPicturesAreNoVolume) {
  Elements views{{modality, "NM"}, {slice_gap, "2"}, {frames, "2"}, {position, R"(0\0\0)"}, {pixels, counting(0, 12)}};
  for (const std::string type : {"TOMO", "GATED TOMO", "DYNAMIC", "WHOLE BODY"}) {
    views[image_type] = R"(ORIGINAL\PRIMARY\)" + type + R"(\EMISSION)";
    EXPECT_THAT(refused("a.dcm", dicom(views)), HasSubstr("2 projections")) << type;
  }
  views.erase(image_type);
  views[0x00540090] = words({1, 2});
  EXPECT_THAT(refused("a.dcm", dicom(views)), HasSubstr("2 projections"));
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
