// Legacy VTK and MRC.
#include "io/volume_fixture.hpp"

namespace diffdvr::test {
namespace {

using LegacyVtk = VolumeFileTest;

std::string vtk(std::string_view form) {
  return fmt::format(
      "# vtk DataFile Version 3.0\ntitle\n{}\nDATASET STRUCTURED_POINTS\nDIMENSIONS 2 3 4\nSPACING 0.5 2 3\n"
      "ORIGIN 1 2 3\nDIRECTION 0 0 -1 1 0 0 0 1 0\nPOINT_DATA 24\nSCALARS my%20scan short\nLOOKUP_TABLE default\n",
      form);
}

TEST_F(LegacyVtk, ReadsTextAndBinary) {
  expect_turned_grid(read("a.vtk", from_windows(vtk("ASCII") + decimals())));
  expect_turned_grid(read("a.vtk", vtk("BINARY") + shorts(-5, std::endian::big)));
  expect_truncated_at_every_length("a.vtk", vtk("BINARY") + shorts());
  EXPECT_THAT(refused("a.vtk", vtk("ASCII") + "1 2 3\n"), HasSubstr("truncated"));
  EXPECT_THAT(refused("a.vtk", "# vtk DataFile Version 3.0\n\nASCII\nDATASET POLYDATA\n"),
              HasSubstr("not a regular grid"));
}

TEST_F(LegacyVtk, ListsItsArraysAndReadsTheOneNamed) {
  const std::string file = vtk("BINARY") + shorts() + "\nMETADATA\nINFORMATION 0\n\nVECTORS wind char\n" +
                           std::string(72, '\n') + "\nFIELD f 1\nheat 1 24 short\n" + shorts(7, std::endian::big);
  EXPECT_THAT(refused("a.vtk", file), HasSubstr(R"("my scan", "wind", "heat")"));
  EXPECT_THAT(refused("a.vtk", file, "wind"), HasSubstr("3 values a voxel"));
  EXPECT_EQ(physical_values(read("a.vtk", file, "heat")), values(7));
}

TEST_F(LegacyVtk, GreyColoursInTextAreBytes) {
  const Volume volume = read("a.vtk",
                             "# vtk DataFile Version 3.0\n\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 2 2 2\n"
                             "POINT_DATA 8\nCOLOR_SCALARS a 1\n0 0.00392157 0.2 1 0 0 0 0\n");
  EXPECT_THAT(physical_values(volume), ElementsAre(0, 1, 51, 255, 0, 0, 0, 0));
}

TEST_F(LegacyVtk, CellValuesSitAtTheCellsMiddles) {
  const Volume volume = read("a.vtk",
                             "# vtk DataFile Version 3.0\n\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 3 4 5\n"
                             "SPACING 2 4 6\nCELL_DATA 24\nSCALARS a float 1\n" +
                                 decimals());
  EXPECT_EQ(physical_values(volume), values());
  EXPECT_EQ(volume.origin, (Vec3d{1, 2, 3}));
}

TEST_F(LegacyVtk, HiddenPointsAreMissing) {
  const std::string ghosts = "\nFIELD f 1\nvtkGhostType 1 24 unsigned_char\n\1\2" + std::string(22, '\0');
  const Volume volume = read("a.vtk", vtk("BINARY") + shorts(-5, std::endian::big) + ghosts);
  EXPECT_THAT(missing_indices(volume), ElementsAre(1));
  EXPECT_EQ(physical_values(volume)[0], -5);
  EXPECT_EQ(volume.name, "my scan");
}

TEST_F(LegacyVtk, ADecimalCommaIsNoGap) {
  EXPECT_THAT(refused("a.vtk", vtk("ASCII") + "1,5 " + decimals().substr(3)), HasSubstr("a point before decimals"));
}

using Mrc = ReadingTest;

/// Columns run along y, rows along z and sections along x.
std::string mrc(int mode, std::endian endian = std::endian::little, float gamma = 90, float greatest = 0) {
  std::string header = pack<std::int32_t>({2, 3, 4, mode, 4, 0, -1, 4, 2, 3}, endian) +
                       pack<float>({12, 1, 6, 90, 90, gamma}, endian) + pack<std::int32_t>({2, 3, 1}, endian) +
                       pack<float>({0, greatest, 0}, endian) + pack<std::int32_t>({1, 8}, endian);
  header.resize(1024 + 8);
  return header;
}

TEST_F(Mrc, FollowsItsAxisOrderStartAndCell) {
  for (const std::endian endian : {std::endian::little, std::endian::big}) {
    const Volume volume = read("a.map", mrc(1, endian) + shorts(-5, endian));
    EXPECT_EQ(physical_values(volume), values());
    EXPECT_EQ(volume.spacing, (Vec3d{0.5, 2, 3}));
    EXPECT_EQ(volume.origin, (Vec3d{-3, 2, 0}));
    EXPECT_THAT(volume.directions, ElementsAre(Vec3d{0, 1, 0}, Vec3d{0, 0, 1}, Vec3d{1, 0, 0}));
    EXPECT_EQ(volume.length_unit, "angstrom");
  }
  EXPECT_NEAR(read("a.map", mrc(1, std::endian::little, 120) + shorts()).directions[0].x, -0.5, 1e-12);
}

TEST_F(Mrc, AStackIsNotUnpackedForEachStep) {
  const auto file = [](int first) {
    std::string header = mrc(1);
    header.replace(8, 4, pack<std::int32_t>({16}))
        .replace(36, 4, pack<std::int32_t>({4}))
        .replace(88, 4, pack<std::int32_t>({401}));
    return gzipped(header + pack(ramp<std::int16_t>(96, first)));
  };
  EXPECT_THAT(last_steps_after_a_change("a.mrc.gz", file(0), file(500)), ElementsAre(ramp(24, 48), ramp(24, 72)));
}

TEST_F(Mrc, KnowsItsModes) {
  const std::string bytes(24, '\xC8');
  EXPECT_EQ(physical_values(read("a.mrc", mrc(0) + bytes))[0], -56);
  EXPECT_EQ(physical_values(read("a.mrc", mrc(0, std::endian::little, 90, 200) + bytes))[0], 200);
  EXPECT_EQ(physical_values(read("a.mrc", mrc(12) + pack(std::vector<std::uint16_t>(24, 0x3e00))))[23], 1.5);
  EXPECT_THAT(refused("a.mrc", mrc(4) + bytes), HasSubstr("complex"));
  expect_truncated_at_every_length("a.mrc", mrc(1) + shorts());
}

}  // namespace
}  // namespace diffdvr::test
