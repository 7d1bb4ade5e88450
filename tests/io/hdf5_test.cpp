// HDF5, and netCDF in both its forms.
#include "io/stream/file.hpp"
#include "io/volume_fixture.hpp"

#ifdef DIFFDVR_HAS_HDF5
#include <hdf5.h>
#endif
#ifdef DIFFDVR_HAS_NETCDF
#include <netcdf.h>
#endif

namespace diffdvr::test {
namespace {

using Hdf5 = ReadingTest;

#ifdef DIFFDVR_HAS_HDF5
/// Big-endian, compressed, and counting up from -5.
void add_set(const std::filesystem::path& path, const char* name, const std::vector<hsize_t>& shape, double fill = 0) {
  const hid_t file = exists(path) ? H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT)
                                  : H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT);
  const int rank = static_cast<int>(shape.size());
  const hsize_t three = 3;
  const hid_t space = H5Screate_simple(rank, shape.data(), nullptr), triple = H5Screate_simple(1, &three, nullptr);
  const hid_t links = H5Pcreate(H5P_LINK_CREATE), chunks = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_create_intermediate_group(links, 1);
  H5Pset_chunk(chunks, rank, shape.data());
  H5Pset_deflate(chunks, 1);
  H5Pset_fill_value(chunks, H5T_NATIVE_DOUBLE, &fill);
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

TEST_F(Hdf5, ItsOwnFillValueIsMissingData) {
  add_set(scratch / "a.h5", "data", {4, 3, 2}, -4);
  const Volume volume = read_volume({scratch / "a.h5"});
  EXPECT_THAT(physical_values(volume)[1], testing::IsNan());
  EXPECT_EQ(statistics(volume).not_finite, 1);
  EXPECT_THAT(volume.warnings, ElementsAre(HasSubstr("fill values")));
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

/// Of shape [2, 4, 3, 2]. Each time step is the set of that name in source.h5, or has no source if it has no name.
void make_virtual(const std::filesystem::path& path, const std::array<std::string, 2>& sources) {
  const std::array<hsize_t, 4> shape{2, 4, 3, 2}, step{1, 4, 3, 2};
  const hid_t file = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT),
              mapping = H5Pcreate(H5P_DATASET_CREATE);
  const hid_t space = H5Screate_simple(4, shape.data(), nullptr), source = H5Screate_simple(3, &shape[1], nullptr);
  for (const hsize_t time : {0, 1}) {
    H5Sselect_hyperslab(space, H5S_SELECT_SET, std::array<hsize_t, 4>{time}.data(), nullptr, step.data(), nullptr);
    if (!sources[time].empty()) H5Pset_virtual(mapping, space, "source.h5", sources[time].c_str(), source);
  }
  const hid_t set = H5Dcreate2(file, "all", H5T_STD_I16BE, space, H5P_DEFAULT, mapping, H5P_DEFAULT);
  for (const hid_t id : {set, source, space, mapping, file}) H5Idec_ref(id);
}

TEST_F(Hdf5, AVirtualSetNeedsTheSourcesOfTheStepThatIsRead) {
  const auto path = scratch / "a.h5";
  const auto step = [&](int frame) { return read_volume({.path = path, .frame = frame}); };
  make_virtual(path, {"there", "gone"});
  EXPECT_THAT(refusal([&] { step(0); }), HasSubstr("source.h5, which is missing"));
  add_set(scratch / "source.h5", "there", {4, 3, 2});
  EXPECT_EQ(physical_values(step(0)), values());
  EXPECT_THAT(step(0).warnings, ElementsAre());
  EXPECT_THAT(refusal([&] { step(1); }), HasSubstr("source.h5, which has no data set gone"));
  make_virtual(path, {"there", ""});
  EXPECT_THAT(step(1).warnings, ElementsAre(HasSubstr("from no source")));
}

TEST_F(Hdf5, AChunkIsNotUnpackedForEachOfItsSteps) {
  add_set(scratch / "made.h5", "moving", {4, 4, 3, 2});
  EXPECT_THAT(last_steps_after_a_change("a.h5", read_file(scratch / "made.h5"), "gone"),
              ElementsAre(values(43), values(67)));
}
#else
TEST_F(Hdf5, WithoutTheModuleItNamesThePackage) {
  EXPECT_THAT(refusal<MachineError>([&] { read("a.h5", "data"); }), HasSubstr("libhdf5-dev"));
}
#endif

#if defined(DIFFDVR_HAS_NETCDF) && defined(DIFFDVR_HAS_HDF5)
using Attributes = std::vector<std::tuple<const char*, nc_type, std::vector<double>>>;

struct Coordinates {
  const char* name;
  const char* unit;
  std::vector<double> places;
};

/// By default a variable of one time step on a grid of 2 x 3 x 4.
struct Variable {
  nc_type type = NC_SHORT;
  Attributes attributes;
  std::vector<double> stored = values();
  std::array<Coordinates, 3> axes{
      {{"z", "km", {0, 0.25, 0.5, 0.75}}, {"y", "m", {30, 20, 10}}, {"x", "metres", {5, 7}}}};
  bool is_unsigned = false;
};

/// The parameter is the file's format.
class NetCdf : public VolumeFileTest, public testing::WithParamInterface<int> {
 protected:
  std::filesystem::path write(const Variable& variable) const {
    std::filesystem::path path = scratch / "a.nc";
    int file = 0, id = 0;
    std::array<int, 4> dimensions{}, coordinates{};
    nc_create(path.c_str(), GetParam(), &file);
    nc_def_dim(file, "time", NC_UNLIMITED, dimensions.data());
    for (int i = 1; i < 4; ++i) {
      const Coordinates& axis = variable.axes[i - 1];
      nc_def_dim(file, axis.name, axis.places.size(), &dimensions[i]);
      nc_def_var(file, axis.name, NC_DOUBLE, 1, &dimensions[i], &coordinates[i]);
      nc_put_att_text(file, coordinates[i], "units", std::string_view(axis.unit).size(), axis.unit);
    }
    nc_def_var(file, "heat", variable.type, 4, dimensions.data(), &id);
    for (const auto& [name, type, numbers] : variable.attributes)
      nc_put_att_double(file, id, name, type, numbers.size(), numbers.data());
    if (variable.is_unsigned) nc_put_att_text(file, id, "_Unsigned", 4, "true");
    nc__enddef(file, 100, 4, 0, 4);  // with room after the header
    for (int i = 1; i < 4; ++i) nc_put_var_double(file, coordinates[i], variable.axes[i - 1].places.data());
    const std::array<std::size_t, 4> start{}, count{1, variable.stored.size() / 6, 3, 2};
    nc_put_vara_double(file, id, start.data(), count.data(), variable.stored.data());
    EXPECT_EQ(nc_close(file), NC_NOERR);
    return path;
  }

  Volume load(const Variable& variable) const { return read_volume({write(variable)}); }
};

TEST_P(NetCdf, CoordinatesPlaceTheGrid) {
  const Volume volume = load({});
  EXPECT_EQ(physical_values(volume), values());
  EXPECT_EQ(bytes_per_voxel(volume), 2);
  EXPECT_EQ(volume.name, "heat");
  EXPECT_EQ(volume.spacing, (Vec3d{2, 10, 250}));
  EXPECT_EQ(volume.origin, (Vec3d{5, 30, 0}));
  EXPECT_EQ(volume.directions[1], (Vec3d{0, -1, 0}));
  EXPECT_EQ(volume.length_unit, "m");
  EXPECT_THAT(volume.warnings, ElementsAre());
  const Volume turned = load({.axes = {{{"x", "m", {0, 1, 2, 3}}, {"y", "m", {0, 1, 2}}, {"z", "m", {0, 1}}}}});
  EXPECT_EQ(turned.directions[0], (Vec3d{0, 0, 1}));
}

TEST_P(NetCdf, CoordinatesThatMakeNoGridAreNamed) {
  const Volume volume = load({.axes = {{{"level", "hPa", {200, 500, 850, 1000}},
                                        {"lat", "degrees_north", {2, 1, 0}},
                                        {"lon", "degrees_east", {0, 5}}}}});
  EXPECT_EQ(volume.spacing, (Vec3d{1, 1, 1}));
  EXPECT_THAT(volume.directions, ElementsAre(Vec3d{1, 0, 0}, Vec3d{0, -1, 0}, Vec3d{0, 0, -1}));
  EXPECT_THAT(volume.warnings, ElementsAre(HasSubstr("level are not evenly spaced"), HasSubstr("lat (degrees_north)")));
}

TEST_P(NetCdf, FillsAndInvalidValuesAreMissing) {
  const Volume packed = load({.attributes = {{"scale_factor", NC_FLOAT, {0.5}},
                                             {"add_offset", NC_FLOAT, {100}},
                                             {"_FillValue", NC_SHORT, {0}},
                                             {"missing_value", NC_SHORT, {2, 3}},
                                             {"valid_range", NC_SHORT, {-4, 17}}}});
  EXPECT_THAT(missing_indices(packed), ElementsAre(0, 5, 7, 8, 23));
  EXPECT_EQ(statistics(packed).values, (Range{98, 108.5}));
  EXPECT_THAT(missing_indices(load({.attributes = {{"scale_factor", NC_FLOAT, {10}}, {"valid_max", NC_FLOAT, {170}}}})),
              ElementsAre(23));
  EXPECT_THAT(missing_indices(load(
                  {.type = NC_FLOAT, .attributes = {{"missing_value", NC_DOUBLE, {0.1}}}, .stored = ramp(24, 0, 0.1)})),
              ElementsAre(1));
}

TEST_P(NetCdf, WhatWasNeverWrittenIsMissingAndCostsNoDigits) {
  const Volume volume = load({.type = NC_DOUBLE, .stored = ramp(18, 101325, 0x1p-12)});
  EXPECT_THAT(missing_indices(volume), ElementsAre(18, 19, 20, 21, 22, 23));
  EXPECT_EQ(physical_values(volume)[1], 101325 + 0x1p-12);
}

TEST_P(NetCdf, BytesMayBeUnsigned) {
  const Volume volume = load({.type = NC_BYTE, .attributes = {{"_FillValue", NC_BYTE, {-1}}}, .is_unsigned = true});
  EXPECT_EQ(physical_values(volume)[0], 251);
  EXPECT_THAT(missing_indices(volume), ElementsAre(4));
}

TEST_P(NetCdf, ALostLastByteIsNoticed) {
  const auto path = write({});
  std::filesystem::resize_file(path, file_size(path) - 1);
  EXPECT_THAT(refusal([&] { read_volume({path}); }), HasSubstr("truncated"));
}

INSTANTIATE_TEST_SUITE_P(EveryFormat, NetCdf, testing::Values(NC_CLOBBER, NC_64BIT_OFFSET, NC_64BIT_DATA, NC_NETCDF4));
#endif

}  // namespace
}  // namespace diffdvr::test
