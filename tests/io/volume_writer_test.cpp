#include "io/volume/writing/volume_writer.hpp"

#include "io/files.hpp"
#include "io/stream/file.hpp"

namespace diffdvr::test {
namespace {

using testing::Contains, testing::IsEmpty;
using Directions = std::array<Vec3d, 3>;

class Writers : public VolumeFileTest {
 protected:
  /// Of more than one block, oblique and left-handed.
  static Volume scan() {
    Array<std::uint16_t> values(41 * 30 * 29);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = i * 7 % 3001;
    return {.size = {41, 30, 29},
            .voxels = values,
            .intercept = -1024,
            .file_type = ScalarType::i16,
            .spacing = {0.5, 0.75, 2},
            .origin = {-10, 20, 30},
            .directions = {{{0.6, 0.8, 0}, {0, 0, 1}, {-0.8, 0.6, 0}}},
            .length_unit = "um",
            .is_anatomical = true};
  }

  Volume round_trip(const Volume& volume, const std::string& name, bool compress = false) {
    warnings = write_volume(scratch / name, volume, compress);
    return read_volume({scratch / name});
  }

  std::vector<std::string> warnings;
};

TEST_F(Writers, KeepValuesTypeAndGeometry) {
  const Volume volume = scan();
  for (const auto& [name, compress] :
       {std::pair{"a.nii", false}, {"a.NII.gz", false}, {"a.vti", false}, {"a.vti", true}}) {
    SCOPED_TRACE(name);
    const Volume back = round_trip(volume, name, compress);
    EXPECT_THAT(warnings, IsEmpty());
    EXPECT_EQ(physical_values(back), physical_values(volume));
    EXPECT_EQ(back.file_type, ScalarType::i16);
    EXPECT_LT(norm(back.spacing - volume.spacing) + norm(back.origin - volume.origin), 1e-6);
    for (int axis = 0; axis < 3; ++axis) EXPECT_LT(norm(back.directions[axis] - volume.directions[axis]), 1e-6);
    EXPECT_EQ(back.length_unit, "um");
    EXPECT_TRUE(back.is_anatomical);
  }
}

TEST_F(Writers, NiftisQuaternionAgreesWithItsMatrix) {
  Volume volume = scan();
  for (const Directions& directions :
       {volume.directions, Volume().directions, Directions{{{0, 0, 1}, {0.8, -0.6, 0}, {0.6, 0.8, 0}}}}) {
    volume.directions = directions;
    write_volume(scratch / "a.nii", volume);
    const Volume back = read("b.nii", read_file(scratch / "a.nii").replace(254, 1, 1, '\0'));  // no sform
    EXPECT_THAT(back.warnings, IsEmpty());
    for (int axis = 0; axis < 3; ++axis) EXPECT_LT(norm(back.directions[axis] - directions[axis]), 1e-6);
  }
}

TEST_F(Writers, SayWhatAFormatCannotHold) {
  const Volume volume = scan();
  for (const auto& [name, compress] :
       {std::pair{"a.tif", false}, {"a.npy", false}, {"a.cvol", false}, {"a.cvol", true}}) {
    const Volume back = round_trip(volume, name, compress);
    EXPECT_EQ(physical_values(back), physical_values(volume)) << name;
    EXPECT_THAT(warnings, AllOf(Contains(HasSubstr("axis directions")), Contains(HasSubstr("mirror image")))) << name;
    EXPECT_EQ(back.spacing, std::string_view(name) == "a.npy" ? Volume().spacing : volume.spacing) << name;
  }
  EXPECT_THAT(warnings, Contains(HasSubstr("no integers for -1024 to 1976")));
  const Volume tiff = read_volume({scratch / "a.tif"});
  EXPECT_EQ(tiff.origin, volume.origin);
  EXPECT_EQ(tiff.length_unit, "um");
  EXPECT_EQ(tiff.file_type, ScalarType::i16);
}

TEST_F(Writers, KeepWhatAVolumeMeansOrNameIt) {
  Volume atlas = scan();
  atlas.name = "a<b & \"c\"";
  atlas.is_labels = true;
  atlas.nifti_space = 4;
  for (const char* name : {"a.nii", "a.vti"}) {
    const Volume back = round_trip(atlas, name);
    EXPECT_THAT(warnings, IsEmpty()) << name;
    EXPECT_EQ(std::tuple(back.name, back.is_labels, back.nifti_space), std::tuple(atlas.name, true, 4)) << name;
  }
  round_trip(atlas, "a.tif");
  EXPECT_THAT(warnings, Contains(AllOf(HasSubstr("name \"a<b"), HasSubstr("label map"), HasSubstr("MNI"))));

  Volume ct = scan();
  ct.modality = "CT";
  ct.padding = Range{-1024, -1020};
  ct.name = "a name of many letters";
  const Volume back = round_trip(ct, "b.vti");
  EXPECT_EQ(std::tuple(back.modality, back.padding), std::tuple(ct.modality, ct.padding));
  round_trip(ct, "b.nii");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("modality CT, padding -1024 to -1020"), HasSubstr("too long")));
}

TEST_F(Writers, KeepASlopeOrApplyIt) {
  Volume volume = scan();
  volume.slope = 0.1F;
  volume.intercept = 3.3F - 1234 * volume.slope;  // as reading i16 from -1234 up leaves it
  const Volume nifti = round_trip(volume, "a.nii");
  EXPECT_EQ(physical_values(nifti), physical_values(volume));
  EXPECT_EQ(nifti.file_type, ScalarType::i16);
  EXPECT_EQ(physical_values(round_trip(volume, "a.vti"))[1], static_cast<float>(physical_values(volume)[1]));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("no slope")));
}

TEST_F(Writers, KeepWideValues) {
  const Volume labels = read("a.npy", npy("<i4", "(2, 2, 2)", pack(ramp<std::int32_t>(8, 2'000'000'001))));
  EXPECT_EQ(physical_values(round_trip(labels, "a.nii")), ramp(8, 2'000'000'001));
  EXPECT_THAT(warnings, IsEmpty());
  const Volume pressure = read("a.npy", npy("<f8", "(2, 2, 2)", pack(ramp(8, 101325, 0x1p-12))));
  EXPECT_EQ(physical_values(round_trip(pressure, "a.vti")), ramp(8, 101325, 0x1p-12));
  round_trip(pressure, "a.tif");
  EXPECT_THAT(warnings, Contains(HasSubstr("loses detail")));
}

TEST_F(Writers, ALongSideTakesNifti2AndLeavesNoTiff) {
  const Volume volume = read("a.npy", npy("<f4", "(2, 2, 40000)", pack(ramp<float>(160000))));
  EXPECT_EQ(physical_values(round_trip(volume, "a.nii")), ramp(160000));
  EXPECT_EQ(read_file(scratch / "a.nii").substr(4, 3), "n+2");
  EXPECT_THAT(refusal([&] { write_volume(scratch / "none/a.tif", volume); }), HasSubstr("a side is 1 to 32768"));
  EXPECT_TRUE(std::filesystem::is_empty(scratch / "none"));
}

TEST_F(Writers, ColoursComeBack) {
  const Volume colors = read("a.npy", npy("<f4", "(2, 3, 2, 4)", pack(ramp<float>(48, 0, 0.25))));
  for (const char* name : {"b.npy", "b.nii.gz", "b.vti", "b.tif", "b.cvol"}) {
    const Volume back = round_trip(colors, name);
    EXPECT_EQ(back.channels, 4) << name;
    EXPECT_EQ(physical_values(back), ramp(48, 0, 0.25)) << name;
    EXPECT_THAT(back.warnings, IsEmpty()) << name;
  }
}

TEST_F(Writers, NrrdIsAHeaderAndTheValues) {
  write_volume(scratch / "a.nrrd", scan());
  const std::vector<double> values = physical_values(scan());
  EXPECT_EQ(read_file(scratch / "a.nrrd"),
            "NRRD0004\ntype: int16\ndimension: 3\nspace: left-posterior-superior\nsizes: 41 30 29\n"
            "space directions: (0.3,0.4,0) (0,0,0.75) (-1.6,1.2,0)\nkinds: domain domain domain\n"
            "space origin: (-10,20,30)\nspace units: \"um\" \"um\" \"um\"\nendian: little\nencoding: raw\n\n" +
                pack(std::vector<std::int16_t>(values.begin(), values.end())));
}

}  // namespace
}  // namespace diffdvr::test
