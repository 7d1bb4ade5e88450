#include "hdf5_values.hpp"

#include <algorithm>
#include <filesystem>
#include <vector>

namespace diffdvr::hdf5 {
namespace {

namespace fs = std::filesystem;

void require_filters(hid_t properties) {
  for (int i = 0; i < H5Pget_nfilters(properties); ++i) {
    std::array<char, 64> name{};
    const H5Z_filter_t filter =
        H5Pget_filter2(properties, i, nullptr, nullptr, nullptr, name.size(), name.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    throw Refusal{"it is compressed with filter " + std::to_string(filter) + " (" + name.data() +
                  "), which this HDF5 lacks; save it with gzip, or without compression"};
  }
}

/// A mapping's names hold "%b" for a series of sources, which just ends with the last one found, and "%%" for "%".
/// Empty for such a series.
std::string plain_name(std::string name) {
  for (std::size_t at = 0; (at = name.find('%', at)) != std::string::npos; ++at) {
    if (name.compare(at, 2, "%%") != 0) return {};
    name.erase(at, 1);
  }
  return name;
}

/// Looks where HDF5 does, and in its order. Returns -1 if no such file opens.
hid_t open_source(hid_t set, const fs::path& source) {
  if (source == ".") return H5Iget_file_id(set);
  const fs::path folder = fs::path(name_from(H5Fget_name, set)).parent_path();
  const fs::path relative = source.is_absolute() ? source.filename() : source;
  const fs::path prefix = name_from(H5Pget_virtual_prefix, Id(H5Dget_access_plist(set)).get());
  std::vector<fs::path> places{folder / relative, relative};
  if (!prefix.empty()) places.insert(places.begin(), prefix / relative);
  if (source.is_absolute()) places.insert(places.begin(), source);
  for (const fs::path& path : places) {
    if (const hid_t file = H5Fopen(path.string().c_str(), H5F_ACC_RDONLY, H5P_DEFAULT); file >= 0) return file;
  }
  return -1;
}

/// The part of a data set that is read.
struct Block {
  std::vector<hsize_t> first, last;  ///< empty for all of it

  bool touches(hid_t selection) const {
    return first.empty() || H5Sselect_intersect_block(selection, first.data(), last.data()) != 0;
  }
};

void require_written(hid_t set, const Block& block, int depth);

void require_source(hid_t set, const std::string& file_name, const std::string& name, int depth) {
  const std::string place = "part of it lies in " + (file_name == "." ? "this file" : file_name);
  const Id file(open_source(set, file_name));
  if (!file.is_open()) throw Refusal{place + ", which is missing or cannot be opened"};
  const Id source(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
  if (!source.is_open()) throw Refusal{place + ", which has no data set " + name + " that can be opened"};
  try {
    require_written(source, {}, depth + 1);
  } catch (const Refusal& refusal) {
    throw Refusal{place + ", as " + name + ": " + refusal.sentence};
  }
}

/// HDF5 reads zeros, and reports nothing, where no values were written or a virtual data set's source is missing.
void require_written(hid_t set, const Block& block, int depth) {
  constexpr int deepest = 8;
  const Id properties(H5Dget_create_plist(set));
  if (H5Pget_layout(properties) != H5D_VIRTUAL) {
    if (H5Dget_storage_size(set) == 0) throw Refusal{"it was made, but no values were ever written to it"};
    return;
  }
  if (depth > deepest) throw Refusal{"its virtual data sets lead in a circle"};
  std::size_t count = 0;
  H5Pget_virtual_count(properties, &count);
  for (std::size_t i = 0; i < count; ++i) {
    if (!block.touches(Id(H5Pget_virtual_vspace(properties, i)))) continue;
    const std::string file = plain_name(name_from(H5Pget_virtual_filename, properties.get(), i));
    const std::string name = plain_name(name_from(H5Pget_virtual_dsetname, properties.get(), i));
    if (!file.empty() && !name.empty()) require_source(set, file, name, depth);
  }
}

/// How many of the selected values a virtual data set takes from no source; 0 if that cannot be told.
hssize_t count_unmapped(hid_t properties, hid_t selection, const Block& block) {
  const Id left(H5Scopy(selection));
  std::size_t count = 0;
  H5Pget_virtual_count(properties, &count);
  for (std::size_t i = 0; i < count; ++i) {
    const Id mapped(H5Pget_virtual_vspace(properties, i));
    if (!block.touches(mapped)) continue;
    // That count fails for a mapping without end.
    const bool is_plain = H5Sget_select_type(mapped) == H5S_SEL_HYPERSLABS && H5Sget_select_npoints(mapped) > 0;
    if (!is_plain || H5Smodify_select(left, H5S_SELECT_NOTB, mapped) < 0) return 0;
  }
  return H5Sget_select_npoints(left);
}

}  // namespace

std::pair<const char*, hid_t> number_type(hid_t type) {
  const std::size_t size = H5Tget_size(type);
  const H5T_class_t kind = H5Tget_class(type);
  if (kind == H5T_FLOAT) return size <= 4 ? std::pair("f32", H5T_NATIVE_FLOAT) : std::pair("f64", H5T_NATIVE_DOUBLE);
  if (kind != H5T_INTEGER && kind != H5T_ENUM) return {nullptr, -1};
  const bool is_signed = H5Tget_sign(type) == H5T_SGN_2;
  if (size == 1) return is_signed ? std::pair("i8", H5T_NATIVE_INT8) : std::pair("u8", H5T_NATIVE_UINT8);
  if (size == 2) return is_signed ? std::pair("i16", H5T_NATIVE_INT16) : std::pair("u16", H5T_NATIVE_UINT16);
  if (size <= 4) return is_signed ? std::pair("i32", H5T_NATIVE_INT32) : std::pair("u32", H5T_NATIVE_UINT32);
  return is_signed ? std::pair("i64", H5T_NATIVE_INT64) : std::pair("u64", H5T_NATIVE_UINT64);
}

void read_values(hid_t set, const uint64_t* starts, const uint64_t* counts, void* values, uint64_t bytes,
                 const Answer& answer) {
  const Id space(H5Dget_space(set)), properties(H5Dget_create_plist(set));
  const int rank = std::max(H5Sget_simple_extent_ndims(space), 0);
  const std::vector<hsize_t> start(starts, starts + rank), count(counts, counts + rank);
  const hid_t type = number_type(Id(H5Dget_type(set))).second;
  if ((rank > 0 && H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr) < 0) ||
      H5Sget_select_npoints(space) * H5Tget_size(type) != bytes)
    throw Refusal{"it changed while it was being read"};
  Block block{start, start};
  for (int axis = 0; axis < rank; ++axis) block.last[axis] += count[axis] - 1;
  require_written(set, block, 0);
  if (H5Pget_layout(properties) == H5D_VIRTUAL && count_unmapped(properties, space, block) > 0)
    answer.add("warning", "it is virtual, and takes some voxels from no source; those hold its fill value");
  const Id memory(H5Screate_simple(rank, count.data(), nullptr));
  if (H5Dread(set, type, memory, space, H5P_DEFAULT, values) >= 0) return;
  require_filters(properties);
  throw Refusal{"damaged: its values cannot be read or decompressed"};
}

}  // namespace diffdvr::hdf5
