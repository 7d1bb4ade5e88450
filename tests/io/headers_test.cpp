// NRRD, MetaImage, legacy VTK, MRC and HDF5.
#include <bzlib.h>
#include <fmt/ranges.h>
#include <zlib.h>

#include "io/files.hpp"
#include "io/volume/volume_sources.hpp"
#include "io/volume/volume_writer.hpp"

#ifdef DIFFDVR_HAS_HDF5
#include <hdf5.h>
#endif

namespace diffdvr::test {
namespace {

/// Of a grid of 2 x 3 x 4.
std::vector<double> values(double first = -5) { return ramp(24, first); }
std::string shorts(double first = -5, std::endian endian = std::endian::little) {
  return pack(ramp<std::int16_t>(24, first), endian);
}
std::string decimals() { return fmt::format("{}\n", fmt::join(values(), " ")); }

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

std::string from_windows(const std::string& text) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char letter : text) saved += letter == '\n' ? "\r\n" : std::string(1, letter);
  return saved;
}

/// What every format is given: x runs to the back, y to the head, z to the right.
void expect_turned_grid(const Volume& volume) {
  EXPECT_EQ(physical_values(volume), values());
  EXPECT_EQ(bytes_per_voxel(volume), 2);
  EXPECT_EQ(volume.size, (Size3{2, 3, 4}));
  EXPECT_EQ(volume.spacing, (Vec3d{0.5, 2, 3}));
  EXPECT_EQ(volume.origin, (Vec3d{1, 2, 3}));
  EXPECT_THAT(volume.directions, ElementsAre(Vec3d{0, 1, 0}, Vec3d{0, 0, 1}, Vec3d{-1, 0, 0}));
}

class ItkFormats : public VolumeFileTest {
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

using Mrc = VolumeFileTest;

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

TEST_F(Mrc, KnowsItsModes) {
  const std::string bytes(24, '\xC8');
  EXPECT_EQ(physical_values(read("a.mrc", mrc(0) + bytes))[0], -56);
  EXPECT_EQ(physical_values(read("a.mrc", mrc(0, std::endian::little, 90, 200) + bytes))[0], 200);
  EXPECT_EQ(physical_values(read("a.mrc", mrc(12) + pack(std::vector<std::uint16_t>(24, 0x3e00))))[23], 1.5);
  EXPECT_THAT(refused("a.mrc", mrc(4) + bytes), HasSubstr("complex"));
  expect_truncated_at_every_length("a.mrc", mrc(1) + shorts());
}

using Hdf5 = VolumeFileTest;

#ifdef DIFFDVR_HAS_HDF5
/// Big-endian, compressed, and counting up from -5.
void add_set(const std::filesystem::path& path, const char* name, const std::vector<hsize_t>& shape) {
  const hid_t file = exists(path) ? H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT)
                                  : H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT);
  const int rank = static_cast<int>(shape.size());
  const hsize_t three = 3;
  const hid_t space = H5Screate_simple(rank, shape.data(), nullptr), triple = H5Screate_simple(1, &three, nullptr);
  const hid_t links = H5Pcreate(H5P_LINK_CREATE), chunks = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_create_intermediate_group(links, 1);
  H5Pset_chunk(chunks, rank, shape.data());
  H5Pset_deflate(chunks, 1);
  const hid_t set = H5Dcreate2(file, name, H5T_STD_I16BE, space, links, chunks, H5P_DEFAULT);
  H5Dwrite(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, ramp(H5Sget_simple_extent_npoints(space), -5).data());
  const hid_t attribute = H5Acreate2(set, "element_size_um", H5T_IEEE_F32LE, triple, H5P_DEFAULT, H5P_DEFAULT);
  H5Awrite(attribute, H5T_NATIVE_DOUBLE, std::array{3.0, 2.0, 0.5}.data());
  for (const hid_t id : {attribute, set, chunks, links, triple, space, file}) H5Idec_ref(id);
}

TEST_F(Hdf5, ReadsItsOnlyVolume) {
  const auto path = scratch / "a.h5";
  add_set(path, "angles", {9});
  EXPECT_THAT(refusal([&] { read_volume({path}); }), HasSubstr("/angles: it is 1D"));
  add_set(path, "entry/data", {1, 4, 3, 2, 1});
  const Volume volume = read_volume({path});
  EXPECT_EQ(physical_values(volume), values());
  EXPECT_EQ(volume.size, (Size3{2, 3, 4}));
  EXPECT_EQ(bytes_per_voxel(volume), 2);
  EXPECT_EQ(volume.spacing, (Vec3d{0.5, 2, 3}));
  EXPECT_EQ(volume.length_unit, "um");
  std::filesystem::resize_file(path, file_size(path) - 1);
  EXPECT_THAT(refusal([&] { read_volume({path}); }), HasSubstr("truncated"));
}

TEST_F(Hdf5, ListsDataSetsAndTimeSteps) {
  const auto path = scratch / "a.h5";
  add_set(path, "flat", {3, 2});
  add_set(path, "g/still", {4, 3, 2});
  add_set(path, "moving", {2, 4, 3, 2});
  const auto refused_set = [&](const char* name) {
    return refusal([&] { read_volume({.path = path, .array = name}); });
  };
  EXPECT_THAT(refused_set(""), HasSubstr(R"("/g/still", "/moving")"));
  EXPECT_THAT(refused_set("still"), HasSubstr(R"("/g/still", "/moving")"));
  EXPECT_THAT(refused_set("flat"), HasSubstr("2D"));
  EXPECT_THAT(refused_set("moving"), HasSubstr("time steps 0 to 1"));
  EXPECT_EQ(physical_values(read_volume({.path = path, .array = "g/still"})), values());
  EXPECT_EQ(physical_values(read_volume({.path = path, .array = "/moving", .frame = 1})), values(19));
}
#else
TEST_F(Hdf5, WithoutTheModuleItNamesThePackage) {
  EXPECT_THAT(refusal<MachineError>([&] { read("a.h5", "data"); }), HasSubstr("libhdf5-dev"));
}
#endif

}  // namespace
}  // namespace diffdvr::test
