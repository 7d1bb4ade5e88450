// NRRD and MetaImage.
#include <bzlib.h>
#include <fmt/ranges.h>
#include <zlib.h>

#include "io/volume/volume_sources.hpp"
#include "io/volume/writing/volume_writer.hpp"
#include "io/volume_fixture.hpp"

namespace diffdvr::test {
namespace {

std::string deflated(const std::string& bytes) {
  std::string packed(bytes.size() + 100, '\0');
  uLongf length = packed.size();
  compress(reinterpret_cast<Bytef*>(packed.data()), &length, reinterpret_cast<const Bytef*>(bytes.data()),
           bytes.size());
  return packed.substr(0, length);
}

std::string bzipped(std::string bytes) {
  std::string packed(bytes.size() + 1000, '\0');
  unsigned length = packed.size();
  BZ2_bzBuffToBuffCompress(packed.data(), &length, bytes.data(), bytes.size(), 1, 0, 0);
  return packed.substr(0, length);
}

class ItkFormats : public ReadingTest {
 protected:
  void SetUp() override {
#ifndef DIFFDVR_HAS_ITK
    GTEST_SKIP() << "the ITK module is not built";
#endif
  }
};

std::string nrrd(std::string_view more, std::string_view grid = "dimension: 3\nsizes: 2 3 4\n") {
  return fmt::format("NRRD0004\ntype: short\nendian: little\n{}{}\n", grid, more);
}

std::string metaimage(std::string_view more, std::string_view data = "LOCAL") {
  return fmt::format("NDims = 3\nDimSize = 2 3 4\nElementType = MET_SHORT\n{}ElementDataFile = {}\n", more, data);
}

TEST_F(ItkFormats, NrrdIsBroughtToLpsHoweverItWasSaved) {
  const std::string header = nrrd(
      "encoding: raw\nspace: RAS\nspace directions: (0,-0.5,0) (0,0,2) (3,0,0)\nspace origin: (-1,-2,3)\n"
      "space units: \"microns\" \"microns\" \"microns\"\n");
  const Volume volume = read("a.nrrd", header + shorts());
  expect_turned_grid(volume);
  EXPECT_TRUE(volume.is_anatomical);
  EXPECT_EQ(volume.length_unit, "um");
  expect_turned_grid(read("a.nrrd", from_windows(header) + shorts()));
  EXPECT_FALSE(read("a.nrrd", nrrd("encoding: raw\n") + shorts()).is_anatomical);
}

TEST_F(ItkFormats, MetaImageKeepsItsGeometryHoweverItWasSaved) {
  const std::string header = metaimage(
      "ElementSpacing = 0.5 2 3\nOffset = 1 2 3\nTransformMatrix = 0 1 0 0 0 1 -1 0 0\nElementByteOrderMSB = True\n"
      "AnatomicalOrientation = AIL\nModality = MET_MOD_CT\n");
  const Volume volume = read("a.mha", header + shorts(-5, std::endian::big));
  expect_turned_grid(volume);
  EXPECT_TRUE(volume.is_anatomical);
  EXPECT_EQ(volume.modality, "CT");
  expect_turned_grid(read("a.mha", from_windows(header) + shorts(-5, std::endian::big)));
}

TEST_F(ItkFormats, AWrittenNrrdReadsBack) {
  const auto path = scratch / "b.nrrd";
  const std::string header =
      metaimage("ElementSpacing = 0.5 2 3\nOffset = 1 2 3\nTransformMatrix = 0 1 0 0 0 1 -1 0 0\n");
  write_volume(path, read("a.mha", header + shorts()), true);
  expect_turned_grid(read_volume({path}));
  const std::vector<float> colours = ramp<float>(96);
  write_volume(path, {.size = {2, 3, 4}, .channels = 4, .voxels = Array<float>(colours.begin(), colours.end())}, false);
  const Volume preshaded = read_volume({path});
  EXPECT_EQ(preshaded.channels, 4);
  EXPECT_EQ(physical_values(preshaded), ramp(96));
}

TEST_F(ItkFormats, EveryEncodingGivesTheSameValues) {
  std::string hex;
  for (const char byte : shorts()) hex += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  for (const std::string& file : {
           nrrd("encoding: ascii\n") + decimals(),
           nrrd("encoding: hex\n") + hex,
           nrrd("encoding: gzip\nline skip: 1\nbyte skip: 3\n") + "a line\n" + deflated("abc" + shorts()),
           nrrd("encoding: gzip\nbyte skip: -1\n") + deflated("abc" + shorts()),
           nrrd("encoding: raw\nbyte skip: -1\n") + "abc" + shorts(),
           nrrd("encoding: bzip2\n") + bzipped(shorts().substr(0, 9)) + bzipped(shorts().substr(9)),
       }) {
    EXPECT_EQ(physical_values(read("a.nrrd", file)), values()) << file;
  }
  EXPECT_EQ(physical_values(read("a.mha", metaimage("CompressedData = True\n") + deflated(shorts()))), values());
  // The stream has its own end and checksum, so a stale length in the header cuts nothing off.
  const std::string stale = metaimage("CompressedData = True\nCompressedDataSize = 9\n");
  EXPECT_EQ(physical_values(read("a.mha", stale + deflated(shorts()))), values());
  EXPECT_EQ(physical_values(read("a.mha", metaimage("BinaryData = False\n") + decimals())), values());
}

TEST_F(ItkFormats, DetachedFilesAreJoinedAndCountAsInputs) {
  const auto first = scratch.write("d/s 01", shorts().substr(0, 24)),
             second = scratch.write("d/s 03", shorts().substr(24));
  scratch.write("t01", shorts().substr(0, 24));
  scratch.write("t03", shorts().substr(24));
  EXPECT_EQ(physical_values(read("a.nhdr", nrrd("encoding: raw\ndata file: t%02d 1 3 2 3"))), values());
  EXPECT_EQ(physical_values(read("a.nhdr", nrrd("encoding: raw\ndata file: LIST 3\nd/s 01\nd/s 03"))), values());
  EXPECT_EQ(physical_values(read("a.mhd", metaimage("", "LIST 3D\nd\\s 01\nd\\s 03"))), values());
  EXPECT_THAT(volume_sources(scratch / "a.nhdr"), ElementsAre(scratch / "a.nhdr", first, second));
  EXPECT_THAT(refused("a.mhd", metaimage("", "gone.raw")), AllOf(HasSubstr("not found"), HasSubstr("gone.raw")));
  EXPECT_THAT(refused("a.mhd", metaimage("", "t01")), HasSubstr("t01: truncated"));
}

TEST_F(ItkFormats, TimeMayRunSlowestOrFastest) {
  const std::string slowest = nrrd("encoding: raw\n", "dimension: 4\nsizes: 2 3 4 2\n") + shorts() + shorts(100);
  EXPECT_THAT(refused("a.nrrd", slowest), HasSubstr("time steps 0 to 1"));
  EXPECT_EQ(physical_values(read_volume({.path = scratch / "a.nrrd", .frame = 1})), values(100));
  const std::string header =
      nrrd("encoding: raw\nkinds: list domain domain domain\n", "dimension: 4\nsizes: 2 2 3 4\n");
  const auto fastest = scratch.write("b.nrrd", header + pack(ramp<std::int16_t>(48)));
  EXPECT_EQ(physical_values(read_volume({.path = fastest, .frame = 1})), ramp(24, 1, 2));
}

TEST_F(ItkFormats, AFileCutAnywhereIsTruncated) {
  expect_truncated_at_every_length("a.nrrd", nrrd("encoding: raw\n") + shorts());
  expect_truncated_at_every_length("a.nrrd", nrrd("encoding: gzip\n") + deflated(shorts()));
  expect_truncated_at_every_length("a.nrrd", nrrd("encoding: bzip2\n") + bzipped(shorts()));
  for (const std::string& file :
       {metaimage("") + shorts(), metaimage("CompressedData = True\n") + deflated(shorts())}) {
    for (std::size_t length = 1; length < file.size(); ++length) {
      // Cut within "LOCAL", it names a data file.
      ASSERT_THAT(refused("a.mha", file.substr(0, length)),
                  testing::AnyOf(HasSubstr("truncated"), HasSubstr("not found")));
    }
  }
}

TEST_F(ItkFormats, WhatIsNoVolumeIsRefusedByItsCause) {
  const auto refused_nrrd = [&](const char* more, const char* grid, const std::string& data = shorts()) {
    return refused("a.nrrd", nrrd(more, grid) + data);
  };
  EXPECT_THAT(refused_nrrd("encoding: raw\n", "dimension: 2\nsizes: 6 4\n"), HasSubstr("2D, of size 6 x 4"));
  EXPECT_THAT(refused_nrrd("encoding: raw\nkinds: complex space space\n", "dimension: 3\nsizes: 2 3 4\n"),
              HasSubstr("2 values a voxel (complex)"));
  EXPECT_THAT(refused_nrrd("encoding: raw\n", "dimension: 3\nsizes: 2 3 3\n"), HasSubstr("12 bytes more"));
  EXPECT_THAT(refused_nrrd("encoding: gzip\n", "dimension: 3\nsizes: 99999 99999 99999\n"), HasSubstr("truncated"));
  EXPECT_THAT(refused_nrrd("encoding: text\n", "dimension: 3\nsizes: 2 2 2\n", "1 2 3 40000 5 6 7 8\n"),
              HasSubstr("40000"));
  EXPECT_THAT(refused_nrrd("encoding: zip\n", "dimension: 3\nsizes: 2 3 4\n"),
              AllOf(HasSubstr("\"zip\""), testing::Not(HasSubstr("_nrrd"))));
  EXPECT_THAT(refused("a.mha", metaimage("ElementNumberOfChannels = 3\n") + shorts()), HasSubstr("3 values a voxel"));
}

TEST_F(ItkFormats, EachAxisHasItsOwnUnit) {
  const Volume by_axis =
      read("a.nrrd", nrrd("encoding: raw\nspacings: 4 0.5 3\nunits: \"mm\" \"cm\" \"in\"\n") + shorts());
  EXPECT_LT(norm(by_axis.spacing - Vec3d{4, 5, 76.2}), 1e-12);
  EXPECT_EQ(by_axis.length_unit, "mm");
  // These belong to the world's coordinates, whichever axes run along them.
  const Volume by_world = read("a.nrrd", nrrd("encoding: raw\nspace: LPS\nspace directions: (0,0,2) (3,0,0) (0,4,0)\n"
                                              "space origin: (1,2,3)\nspace units: \"mm\" \"mm\" \"m\"\n") +
                                             shorts());
  EXPECT_LT(norm(by_world.spacing - Vec3d{2000, 3, 4}) + norm(by_world.origin - Vec3d{1, 2, 3000}), 1e-9);
  EXPECT_THAT(read("a.nrrd", nrrd("encoding: raw\nspacings: 1 1 1\nunits: \"mm\" \"mm\" \"ms\"\n") + shorts()).warnings,
              ElementsAre(HasSubstr("\"ms\", are not all lengths")));
}

TEST_F(ItkFormats, DecimalCommasAreRefusedByTheirKey) {
  for (const std::string key : {"spacings", "Axis Mins", "axismaxs"}) {
    EXPECT_THAT(refused("a.nrrd", nrrd("encoding: raw\n" + key + ": 1 1 2,5\n") + shorts()),
                HasSubstr(key + ": found \"2,5\""));
  }
  for (const std::string line : {"ElementSpacing = 1 1 2,5", "Offset = 2,5 0 0",
                                 "ElementToIntensityFunctionSlope = 2,5", "TransformMatrix = 1 0 0 0 1 0 0 0 2,5"}) {
    EXPECT_THAT(refused("a.mha", metaimage(line + "\n") + shorts()),
                HasSubstr(line.substr(0, line.find(' ')) + ": found \"2,5\""));
  }
  EXPECT_THAT(refused("a.nrrd", nrrd("encoding: text\n") + "1,5 " + decimals().substr(3)), HasSubstr("not a comma"));
  EXPECT_EQ(read("a.nrrd", nrrd("encoding: raw\nspacings: 2, 3, NaN\n") + shorts()).spacing, (Vec3d{2, 3, 1}));
  EXPECT_EQ(read("a.mha", metaimage("ElementSpacing = 2 3 4 mm, as measured\n") + shorts()).spacing, (Vec3d{2, 3, 4}));
}

TEST_F(ItkFormats, ASpaceOfFourDimensionsGivesItsThreeOfSpace) {
  const auto second = [&](const std::string& space) {
    const std::string file = nrrd("encoding: raw\n" + space, "dimension: 4\nsizes: 2 2 3 4\n") + shorts() + shorts();
    return read_volume({.path = scratch.write("a.nrrd", file), .frame = 1});
  };
  const std::string listed = "kinds: list domain domain domain\nspace dimension: 4\n";
  for (const std::string& space :
       {listed + "space directions: (9,0,0,0) (0,5,0,0) (0,0,6,0) (0,0,0,7)\nspace origin: (9,1,2,3)\n",
        std::string(
            "space: LPST\nspace directions: (0,0,0,9) (5,0,0,0) (0,6,0,0) (0,0,7,0)\nspace origin: (1,2,3,9)\n")}) {
    const Volume volume = second(space);
    EXPECT_EQ(volume.size, (Size3{2, 3, 4}));
    EXPECT_EQ(volume.spacing, (Vec3d{5, 6, 7}));
    EXPECT_EQ(volume.origin, (Vec3d{1, 2, 3}));
  }
  EXPECT_THAT(refusal([&] { second(listed + "space directions: (9,0,0,0) (1,5,0,0) (0,0,6,0) (0,0,0,7)\n"); }),
              HasSubstr("space dimension is 4"));
}

TEST_F(ItkFormats, AFrameIsOneOfAVoxelsValues) {
  const std::string four = pack(ramp<std::int16_t>(96));
  const std::string vectors =
      nrrd("encoding: raw\nkinds: vector domain domain domain\n", "dimension: 4\nsizes: 4 2 3 4\n");
  for (const auto& [name, header] :
       {std::pair{"a.nrrd", vectors}, {"a.mha", metaimage("ElementNumberOfChannels = 4\n")}}) {
    EXPECT_THAT(refused(name, header + four), AllOf(HasSubstr("--frame"), HasSubstr("RGBA-color")));
    EXPECT_EQ(physical_values(read_volume({.path = scratch / name, .frame = 2})), ramp(24, 2, 4));
  }
}

TEST_F(ItkFormats, ADataFileMayHaveBeenGzipped) {
  const auto data = scratch.write("a.raw.gz", gzipped("abc" + shorts()));
  EXPECT_EQ(physical_values(read("a.mhd", metaimage("HeaderSize = 3\n", "a.raw"))), values());
  EXPECT_EQ(physical_values(read("a.nhdr", nrrd("encoding: raw\nbyte skip: 3\ndata file: a.raw"))), values());
  EXPECT_THAT(volume_sources(scratch / "a.mhd"), ElementsAre(scratch / "a.mhd", data));
}

TEST_F(ItkFormats, NrrdKeepsWhatAVolumeMeans) {
  Volume volume = read("a.nrrd", nrrd("encoding: raw\ncontent: liver: left\nSegment0_ID:=Segment_1\n") + shorts());
  volume.modality = "MR";
  volume.nifti_space = 4;
  volume.padding = Range{-5, -4};
  EXPECT_THAT(write_volume(scratch / "b.nrrd", volume), ElementsAre());
  const Volume back = read_volume({scratch / "b.nrrd"});
  EXPECT_EQ(back.name, "liver: left");
  EXPECT_TRUE(back.is_labels);
  EXPECT_EQ(back.modality, "MR");
  EXPECT_EQ(back.nifti_space, 4);
  EXPECT_EQ(back.padding, (Range{-5, -4}));
}

TEST_F(ItkFormats, ASeriesIsNotUnpackedForEachStep) {
  const auto file = [](const char* grid, int first) {
    return nrrd("encoding: gzip\n", grid) + deflated(pack(ramp<std::int16_t>(96, first)));
  };
  const char* slowest = "dimension: 4\nsizes: 2 3 4 4\n";
  EXPECT_THAT(last_steps_after_a_change("a.nrrd", file(slowest, 0), file(slowest, 500)),
              ElementsAre(ramp(24, 48), ramp(24, 72)));
  const char* fastest = "dimension: 4\nsizes: 4 2 3 4\nkinds: list domain domain domain\n";
  EXPECT_THAT(last_steps_after_a_change("b.nrrd", file(fastest, 0), file(fastest, 500)),
              ElementsAre(ramp(24, 2, 4), ramp(24, 3, 4)));
}

}  // namespace
}  // namespace diffdvr::test
