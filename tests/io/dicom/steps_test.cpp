// Slices that share a position are kept apart, and in order.
#include "io/dicom/dicom_files.hpp"

namespace diffdvr::test {
namespace {

constexpr std::uint32_t echo_number = 0x00180086, acquisition_time = 0x00080032, trigger_time = 0x00181060,
                        temporal_position = 0x00200100, b_value = 0x00189087;
constexpr const char *magnitude = R"(ORIGINAL\PRIMARY\M\ND)", *phase = R"(ORIGINAL\PRIMARY\P\ND)";

class Steps : public Dicom {
 protected:
  /// Step k counts from 100 k. The names and the instance numbers follow the steps at one position, and run against
  /// them at the other.
  void add_steps(const std::vector<Elements>& steps) const {
    for (std::size_t k = 0; k < steps.size(); ++k) {
      for (const int z : {0, 1}) {
        const std::size_t number = z == 0 ? 1 + k : 99 - k;
        Elements slice = steps[k];
        slice.try_emplace(instance, std::to_string(number));
        add(std::to_string(number), {0, 0, 1.0 * z}, 100 * static_cast<int>(k) + 6 * z, slice);
      }
    }
  }

  void expect_steps(int count) const {
    for (int k = 0; k < count; ++k) EXPECT_EQ(physical_values(read_folder("", k)), ramp(12, 100 * k)) << "step " << k;
  }
};

TEST_F(Steps, EachTraitOrdersThem) {
  const std::vector<std::tuple<std::uint32_t, std::string, std::string>> traits{
      {image_type, magnitude, phase},
      {echo_number, "2", "10"},
      {0x00180081, "4.9", "12"},
      {temporal_position, "9", "10"},
      {trigger_time, "0", "1"},
      {0x00541300, "9000", "30000"},
      {0x00541330, word(2), word(4)},
      {acquisition_time, "0959", "10:00:00.5"},
      {acquisition_time, "235958", "000002"},
      {0x0008002a, "20200101235958", "20200102000002"},
      {b_value, real(0), real(800)},
      {0x00180082, "100", "900"},
      {0x00181314, "5", "15"},
      {0x00180060, "80", "140"},
      {0x00209245, pack<float>({0}), pack<float>({50})}};
  for (const auto& [tag, first, second] : traits) {
    SCOPED_TRACE(fmt::format("{:08x}", tag));
    add_steps({{{tag, first}}, {{tag, second}}});
    expect_steps(2);
    EXPECT_THAT(read_folder("", 1).warnings, IsEmpty());
  }
}

TEST_F(Steps, AVendorsBValuesKeepThemApart) {
  add_steps({{{0x00190010, "SIEMENS MR HEADER"}, {0x0019100c, "0"}},
             {{0x00190010, "SIEMENS MR HEADER"}, {0x0019100c, "900"}}});
  expect_steps(2);
}

TEST_F(Steps, DiffusionStaysInTheOrderOfAcquisition) {
  add_steps({{{instance, "1"}, {b_value, real(0)}},
             {{instance, "2"}, {b_value, real(900)}},
             {{instance, "3"}, {b_value, real(0)}}});
  expect_steps(3);
}

TEST_F(Steps, TheClockDecidesWhereTheTriggerOnlyJitters) {
  add_steps(
      {{{trigger_time, "102.5"}, {acquisition_time, "100001"}}, {{trigger_time, "100"}, {acquisition_time, "100002"}}});
  expect_steps(2);
}

TEST_F(Steps, APartOfASeriesHasItsOwnTimeSteps) {
  add_steps({{{image_type, magnitude}, {temporal_position, "1"}},
             {{image_type, magnitude}, {temporal_position, "2"}},
             {{image_type, phase}, {temporal_position, "1"}},
             {{image_type, phase}, {temporal_position, "2"}}});
  EXPECT_THAT(folder_refusal(), HasSubstr(fmt::format("\n  2.2: ImageType {}, 4 of the slices", phase)));
  expect_steps(4);
  EXPECT_THAT(read_folder("", 2).warnings, ElementsAre(HasSubstr("more than time")));
  EXPECT_EQ(physical_values(read_folder("2.2", 1)), ramp(12, 300));
  EXPECT_THAT(read_folder("2.2", 1).warnings, IsEmpty());
}

TEST_F(Steps, ASliceOfAnotherKindIsNamed) {
  for (const auto& [tag, usual, odd] : std::vector<std::tuple<std::uint32_t, std::string, std::string>>{
           {image_type, magnitude, phase}, {echo_number, "1", "2"}, {b_value, real(0), real(500)}}) {
    for (const int z : {0, 1, 2}) add(std::to_string(z), {0, 0, 1.0 * z}, 6 * z, {{tag, z == 1 ? odd : usual}});
    EXPECT_THAT(read_folder().warnings, ElementsAre(AllOf(HasSubstr("not of one kind"), HasSubstr("but 1 has"))));
  }
}

TEST_F(Steps, AnOrderThatNothingGivesIsNamed) {
  add_steps({{{instance, "1"}}, {{instance, "1"}}});
  EXPECT_THAT(read_folder("", 0).warnings, ElementsAre(HasSubstr("nothing in its files orders")));
}

TEST_F(Steps, TheFramesOfAnEnhancedFileMayComeInAnyOrder) {
  const std::vector<std::pair<Elements, Elements>> groups{
      {{{0x00209111, item({{0x00209157, pack<int>({1, 1})}})}},
       {{0x00209111, item({{0x00209157, pack<int>({1, 2})}})}}},
      {{{0x00189114, item({{0x00189082, real(5)}})}}, {{0x00189114, item({{0x00189082, real(15)}})}}},
      {{{0x00189118, item({{0x00209153, real(0)}})}}, {{0x00189118, item({{0x00209153, real(40)}})}}},
      {{{0x00189226, item({{0x00089208, "MAGNITUDE"}})}}, {{0x00189226, item({{0x00089208, "PHASE"}})}}},
      {{{0x00189117, item({{0x00189076, item({{0x00189089, pack<double>({0, 0, 1})}})}})}},
       {{0x00189117, item({{0x00189076, item({{0x00189089, pack<double>({1, 0, 0})}})}})}}}};
  for (const auto& [first, second] : groups) {
    scratch.write(
        "a.dcm",
        dicom({{frames, "4"},
               {frame_groups, frame_at(0, first) + frame_at(1, second) + frame_at(1, first) + frame_at(0, second)},
               {pixels, counting(0) + counting(106) + counting(6) + counting(100)}}));
    expect_steps(2);
    const Elements one_plane{
        {frames, "2"}, {frame_groups, frame_at(0, first) + frame_at(0, second)}, {pixels, counting(0, 12)}};
    EXPECT_THAT(refused("a.dcm", dicom(one_plane)), HasSubstr("one position"));
  }
  EXPECT_THAT(
      refused("a.dcm", dicom({{frames, "3"}, {frame_groups, frame_at(0) + frame_at(1)}, {pixels, counting(0, 18)}})),
      HasSubstr("describes 2"));
}

TEST_F(Steps, ASpectsVectorsGiveItsGatesAndEnergyWindows) {
  for (const std::uint32_t vector : {0x00540070, 0x00540010}) {
    scratch.write("a.dcm", dicom({{modality, "NM"},
                                  {slice_gap, "-2"},
                                  {frames, "4"},
                                  {0x00540022, item({{position, R"(1\2\30)"}})},
                                  {vector, words({2, 1, 2, 1})},
                                  {0x00540080, words({1, 1, 2, 2})},
                                  {pixels, counting(106) + counting(6) + counting(100) + counting(0)}}));
    expect_steps(2);
    const Volume volume = read_folder("", 0);
    EXPECT_EQ(volume.origin, (Vec3d{1, 2, 28}));
    EXPECT_EQ(volume.spacing.z, 2);
    EXPECT_THAT(volume.warnings, IsEmpty());
  }
  EXPECT_EQ(physical_values(read_folder("2.2")), ramp(12, 100));
}

TEST_F(Steps, ACacheSparesParsingAgain) {
  const auto at = [](int z, int time) { return frame_at(z, {{0x00209111, item({{0x00209128, pack<int>({time})}})}}); };
  const std::string bytes = dicom({{frames, "4"},
                                   {frame_groups, at(0, 1) + at(1, 1) + at(0, 2) + at(1, 2)},
                                   {pixels, counting(0, 12) + counting(100, 12)}});
  VolumeFile file{.path = scratch.write("a.dcm", bytes), .frame = 0, .cache = std::make_shared<FrameCache>()};
  EXPECT_EQ(physical_values(read_volume(file)), ramp(12));
  scratch.write("a.dcm", "it would not parse");
  file.frame = 1;
  EXPECT_EQ(physical_values(read_volume(file)), ramp(12, 100));
}

}  // namespace
}  // namespace diffdvr::test
