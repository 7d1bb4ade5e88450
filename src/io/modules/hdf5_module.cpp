#include "hdf5_module.h"

#include <hdf5.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <vector>

#include "answer.hpp"

namespace diffdvr {
namespace {

/// Any of HDF5's identifiers, closed with this object.
class Id {
 public:
  explicit Id(hid_t id) : id_(id) {}
  Id(const Id&) = delete;
  Id& operator=(const Id&) = delete;
  ~Id() {
    if (is_open()) H5Idec_ref(id_);
  }

  bool is_open() const { return id_ >= 0; }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

/// Whether the stack of the call that has just failed holds this minor error.
bool failed_with(hid_t minor) {
  const auto clear_if_found = [](unsigned, const H5E_error2_t* error, void* wanted) -> herr_t {
    if (error->min_num == *static_cast<hid_t*>(wanted)) *static_cast<hid_t*>(wanted) = -1;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, clear_if_found, &minor);
  return minor == -1;
}

/// Runs `action(file)`.
template <class Action>
void with_file(const char* path, Action action) {
  static std::mutex library;  // most builds of HDF5 are not thread-safe
  const std::scoped_lock lock(library);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const hid_t truncated = H5E_TRUNCATED, foreign = H5E_NOTHDF5, locked = H5E_CANTLOCKFILE;
  const Id file(H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT));
  if (file.is_open()) return action(file);
  if (failed_with(truncated)) throw Refusal{"truncated: the file is shorter than its header says"};
  if (failed_with(foreign)) throw Refusal{"it is not an HDF5 file; one in HDF4 must be converted first, as by h4toh5"};
  if (failed_with(locked))
    throw Refusal{"it cannot be locked; close the program that writes it, or set HDF5_USE_FILE_LOCKING=FALSE"};
  throw Refusal{"truncated or damaged, or still open in the program that writes it: HDF5 cannot open it"};
}

/// The name of the type that values are read as, and HDF5's for it. The name is null if they are not numbers.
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

void add_attribute(hid_t set, const char* name, const Answer& answer) {
  const Id attribute(H5Aopen(set, name, H5P_DEFAULT));
  const hssize_t count = attribute.is_open() ? H5Sget_simple_extent_npoints(Id(H5Aget_space(attribute))) : 0;
  if (count < 1 || count > H5S_MAX_RANK) return;
  std::vector<double> values(count);
  if (H5Aread(attribute, H5T_NATIVE_DOUBLE, values.data()) < 0) return;
  for (const double value : values) answer.add_numbers(name, value);
}

void describe(hid_t file, const std::string& name, Answer& answer) {
  const Id set(H5Oopen(file, name.c_str(), H5P_DEFAULT));
  if (set.is_open() ? H5Iget_type(set) != H5I_DATASET : H5Lexists(file, name.c_str(), H5P_DEFAULT) <= 0) return;
  answer.add("name", name);
  if (!set.is_open()) {
    answer.add("problem", "HDF5 " H5_PACKAGE_VERSION
                          " cannot open it: it links to a missing file, is damaged, or was "
                          "saved in a newer layout, as by libver=\"latest\"");
    return answer.next_record();
  }
  answer.add("is_open", "yes");
  std::array<hsize_t, H5S_MAX_RANK> shape{};
  const int rank = H5Sget_simple_extent_dims(Id(H5Dget_space(set)), shape.data(), nullptr);
  for (int axis = 0; axis < rank; ++axis) answer.add_numbers("shape", shape[axis]);
  const Id type(H5Dget_type(set));
  if (const char* number = number_type(type).first) {
    answer.add("type", number);
  } else {
    answer.add("problem", "it holds text, complex numbers, vectors or records; a volume holds one real number a voxel");
  }
  for (const char* attribute : {"element_size_um", "scale_factor", "add_offset", "_FillValue"})
    add_attribute(set, attribute, answer);
  answer.next_record();
}

/// One path to each object. NeXus links the same data from several places.
std::vector<std::string> all_names(hid_t file) {
  struct Walk {
    std::vector<std::string> names;
    std::set<haddr_t> seen;
  } walk;
  const auto visit = [](hid_t, const char* name, const H5L_info_t* link, void* data) noexcept -> herr_t {
    Walk& found = *static_cast<Walk*>(data);
    if (link->type == H5L_TYPE_EXTERNAL || (link->type == H5L_TYPE_HARD && found.seen.insert(link->u.address).second))
      found.names.push_back(std::string("/") + name);
    return 0;
  };
  if (H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, visit, &walk) < 0) throw Refusal{"damaged: its groups cannot be read"};
  return walk.names;
}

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

/// HDF5 reads zeros, and reports nothing, where a virtual data set's source is missing.
void require_sources(const std::string& path, hid_t properties) {
  std::size_t count = 0;
  H5Pget_virtual_count(properties, &count);
  for (std::size_t i = 0; i < count; ++i) {
    std::array<char, 4096> name{};
    H5Pget_virtual_filename(properties, i, name.data(), name.size());
    const std::string source = name.data(), folder = path.substr(0, path.rfind('/') + 1);
    const auto opens = [](const std::string& each) {
      return Id(H5Fopen(each.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)).is_open();
    };
    const bool is_pattern = source.find('%') != std::string::npos;
    if (source == "." || is_pattern || opens(folder + source) || opens(source) ||
        opens(folder + source.substr(source.rfind('/') + 1)))
      continue;
    throw Refusal{"part of it lies in " + source + ", which is missing or cannot be opened"};
  }
}

void read(const char* path, hid_t set, const uint64_t* starts, const uint64_t* counts, void* values, uint64_t bytes) {
  const Id space(H5Dget_space(set)), properties(H5Dget_create_plist(set));
  const int rank = std::max(H5Sget_simple_extent_ndims(space), 0);
  const std::vector<hsize_t> start(starts, starts + rank), count(counts, counts + rank);
  const hid_t type = number_type(Id(H5Dget_type(set))).second;
  if (H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr) < 0 ||
      H5Sget_select_npoints(space) * H5Tget_size(type) != bytes)
    throw Refusal{"it changed while it was being read"};
  if (H5Pget_layout(properties) == H5D_VIRTUAL) {
    require_sources(path, properties);
  } else if (H5Dget_storage_size(set) == 0) {
    throw Refusal{"it was made, but no values were ever written to it"};
  }
  const Id block(H5Screate_simple(rank, count.data(), nullptr));
  if (H5Dread(set, type, block, space, H5P_DEFAULT, values) >= 0) return;
  require_filters(properties);
  throw Refusal{"damaged: its values cannot be read or decompressed"};
}

}  // namespace
}  // namespace diffdvr

void diffdvr_hdf5_versions(const DiffdvrAnswer* answer) {
  diffdvr::answer_with(answer, [](const diffdvr::Answer& each) { each.add("versions", "HDF5 " H5_PACKAGE_VERSION); });
}

void diffdvr_hdf5_describe(const char* path, const char* name, const DiffdvrAnswer* answer) {
  diffdvr::answer_with(answer, [&](diffdvr::Answer& each) {
    diffdvr::with_file(path, [&](hid_t file) {
      for (const std::string& one : *name != '\0' ? std::vector<std::string>{name} : diffdvr::all_names(file))
        diffdvr::describe(file, one, each);
    });
  });
}

void diffdvr_hdf5_read(const char* path, const char* name, const uint64_t* starts, const uint64_t* counts, void* values,
                       uint64_t bytes, const DiffdvrAnswer* answer) {
  diffdvr::answer_with(answer, [&](diffdvr::Answer&) {
    diffdvr::with_file(path, [&](hid_t file) {
      diffdvr::read(path, diffdvr::Id(H5Dopen2(file, name, H5P_DEFAULT)), starts, counts, values, bytes);
    });
  });
}
