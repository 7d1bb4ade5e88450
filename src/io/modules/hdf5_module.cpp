#include "hdf5_module.h"

#include <hdf5.h>

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "hdf5_links.hpp"
#include "hdf5_values.hpp"

namespace diffdvr::hdf5 {
namespace {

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
  if (failed_with(foreign))
    throw Refusal{"it is not an HDF5 or netCDF file; one in HDF4 must be converted first, as by h4toh5"};
  if (failed_with(locked))
    throw Refusal{"it cannot be locked; close the program that writes it, or set HDF5_USE_FILE_LOCKING=FALSE"};
  throw Refusal{"truncated or damaged, or still open in the program that writes it: HDF5 cannot open it"};
}

/// Empty unless it is one text.
std::string text_of(hid_t attribute) {
  const Id type(H5Aget_type(attribute));
  if (H5Tget_class(type) != H5T_STRING || H5Sget_simple_extent_npoints(Id(H5Aget_space(attribute))) != 1) return {};
  if (H5Tis_variable_str(type) <= 0) {
    std::vector<char> text(H5Tget_size(type) + 1);
    return H5Aread(attribute, type, text.data()) < 0 ? "" : text.data();
  }
  char* letters = nullptr;
  if (H5Aread(attribute, type, static_cast<void*>(&letters)) < 0 || letters == nullptr) return {};
  const std::unique_ptr<char, herr_t (*)(void*)> owner(letters, H5free_memory);
  return letters;
}

void add_attribute(hid_t attribute, const std::string& key, const Answer& answer) {
  const H5T_class_t kind = H5Tget_class(Id(H5Aget_type(attribute)));
  if (const std::string text = text_of(attribute); !text.empty()) answer.add(key.c_str(), text);
  const hssize_t count = H5Sget_simple_extent_npoints(Id(H5Aget_space(attribute)));
  if ((kind != H5T_INTEGER && kind != H5T_FLOAT) || count < 1 || count > DIFFDVR_MOST_ATTRIBUTE_NUMBERS) return;
  std::vector<double> values(count);
  if (H5Aread(attribute, H5T_NATIVE_DOUBLE, values.data()) < 0) return;
  for (const double value : values) answer.add_numbers(key.c_str(), value);
  if (kind == H5T_FLOAT) answer.add((key + ".is_real").c_str(), "yes");
}

void add_attributes(hid_t set, const std::string& prefix, const Answer& answer) {
  std::vector<std::string> names;
  const auto note = [](hid_t, const char* name, const H5A_info_t*, void* all) noexcept -> herr_t {
    static_cast<std::vector<std::string>*>(all)->emplace_back(name);
    return 0;
  };
  if (H5Aiterate2(set, H5_INDEX_NAME, H5_ITER_INC, nullptr, note, static_cast<void*>(&names)) < 0)
    throw Refusal{"damaged: the attributes of a data set cannot be read"};
  const std::string start = prefix + '@';
  for (const std::string& name : names)
    add_attribute(Id(H5Aopen(set, name.c_str(), H5P_DEFAULT)), start + name, answer);
}

/// The first dimension scale of each axis that has one, by the axis. netCDF's coordinates are such scales.
std::map<int, hobj_ref_t> dimension_scales(hid_t set, int rank) {
  const Id list(H5Aopen(set, "DIMENSION_LIST", H5P_DEFAULT)), space(H5Aget_space(list));
  const Id type(H5Tvlen_create(H5T_STD_REF_OBJ));
  std::array<hvl_t, H5S_MAX_RANK> lists{};
  std::map<int, hobj_ref_t> scales;
  if (H5Sget_simple_extent_npoints(space) != rank || H5Aread(list, type, lists.data()) < 0) return scales;
  for (int axis = 0; axis < rank; ++axis) {
    if (lists[axis].len > 0) scales[axis] = *static_cast<const hobj_ref_t*>(lists[axis].p);
  }
  H5Dvlen_reclaim(type, space, H5P_DEFAULT, lists.data());
  return scales;
}

void describe_axis(hid_t scale, hsize_t length, const std::string& prefix, const Answer& answer) {
  std::array<char, 4096> path{};
  H5Iget_name(scale, path.data(), path.size());
  const std::string name = path.data();
  answer.add((prefix + "name").c_str(), name.substr(name.rfind('/') + 1));
  // netCDF makes a scale without values for a dimension without coordinates.
  if (H5Dget_storage_size(scale) == 0 || length > DIFFDVR_MOST_COORDINATES ||
      std::cmp_not_equal(H5Sget_simple_extent_npoints(Id(H5Dget_space(scale))), length))
    return;
  std::vector<double> coordinates(length);
  if (H5Dread(scale, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, coordinates.data()) < 0) return;
  const std::string key = prefix + "coordinates";
  for (const double coordinate : coordinates) answer.add_numbers(key.c_str(), coordinate);
  add_attributes(scale, prefix, answer);
}

void describe_storage(hid_t set, const Answer& answer) {
  const Id properties(H5Dget_create_plist(set));
  std::array<hsize_t, H5S_MAX_RANK> chunk{};
  const int rank = H5Pget_nfilters(properties) > 0 ? H5Pget_chunk(properties, chunk.size(), chunk.data()) : 0;
  for (int axis = 0; axis < rank; ++axis) answer.add_numbers("chunk", chunk[axis]);
  if (double fill = 0; H5Pget_fill_value(properties, H5T_NATIVE_DOUBLE, &fill) >= 0)
    answer.add_numbers("unwritten", fill);
}

bool is_unwritten(hid_t set) {
  if (H5Sget_simple_extent_npoints(Id(H5Dget_space(set))) == 0) return true;
  H5D_space_status_t status = H5D_SPACE_STATUS_ALLOCATED;
  return H5Pget_layout(Id(H5Dget_create_plist(set))) != H5D_VIRTUAL && H5Dget_space_status(set, &status) >= 0 &&
         status == H5D_SPACE_STATUS_NOT_ALLOCATED;
}

void describe(hid_t file, const std::string& name, bool is_named, Answer& answer) {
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
    answer.add("problem", "it holds text, complex numbers, vectors or records; expected one real number at each place");
  }
  if (is_named && is_unwritten(set)) answer.add("is_unwritten", "yes");
  if (rank >= 3 || is_named) {
    add_attributes(set, "", answer);
    describe_storage(set, answer);
    for (const auto& [axis, reference] : dimension_scales(set, rank)) {
      const Id scale(H5Rdereference2(set, H5P_DEFAULT, H5R_OBJECT, &reference));
      if (scale.is_open()) describe_axis(scale, shape[axis], std::to_string(axis) + '/', answer);
    }
  }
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

void list_groups(hid_t file, const std::string& parent, Answer& answer) {
  std::vector<std::string> names;
  const auto note = [](hid_t, const char* name, const H5L_info_t*, void* all) noexcept -> herr_t {
    static_cast<std::vector<std::string>*>(all)->emplace_back(name);
    return 0;
  };
  if (H5Literate_by_name(file, parent.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, note, static_cast<void*>(&names),
                         H5P_DEFAULT) < 0)
    throw Refusal{"damaged: its groups cannot be read"};
  const std::string start = parent == "/" ? parent : parent + '/';
  for (const std::string& name : names) {
    const Id group(H5Gopen2(file, (start + name).c_str(), H5P_DEFAULT));
    if (!group.is_open()) continue;
    answer.add("name", start + name);
    add_attributes(group, "", answer);
    answer.next_record();
  }
}

}  // namespace
}  // namespace diffdvr::hdf5

void diffdvr_hdf5_versions(const DiffdvrAnswer* answer) {
  diffdvr::answer_with(answer, [](const diffdvr::Answer& each) { each.add("versions", "HDF5 " H5_PACKAGE_VERSION); });
}

void diffdvr_hdf5_describe(const char* path, const char* name, const DiffdvrAnswer* answer) {
  diffdvr::answer_with(answer, [&](diffdvr::Answer& each) {
    diffdvr::hdf5::with_file(path, [&](hid_t file) {
      for (const std::string& one : *name != '\0' ? std::vector<std::string>{name} : diffdvr::hdf5::all_names(file))
        diffdvr::hdf5::describe(file, one, *name != '\0', each);
    });
  });
}

void diffdvr_hdf5_groups(const char* path, const char* name, const DiffdvrAnswer* answer) {
  diffdvr::answer_with(answer, [&](diffdvr::Answer& each) {
    diffdvr::hdf5::with_file(path, [&](hid_t file) { diffdvr::hdf5::list_groups(file, name, each); });
  });
}

void diffdvr_hdf5_links(const char* path, const DiffdvrAnswer* answer) {
  diffdvr::answer_with(answer, [&](const diffdvr::Answer& each) {
    diffdvr::hdf5::with_file(path, [&](hid_t file) {
      for (const std::string& name : diffdvr::hdf5::linked_files(file)) each.add("file", name);
    });
  });
}

void diffdvr_hdf5_read(const char* path, const char* name, const uint64_t* starts, const uint64_t* counts, void* values,
                       uint64_t bytes, const DiffdvrAnswer* answer) {
  diffdvr::answer_with(answer, [&](const diffdvr::Answer& each) {
    diffdvr::hdf5::with_file(path, [&](hid_t file) {
      diffdvr::hdf5::read_values(diffdvr::hdf5::Id(H5Dopen2(file, name, H5P_DEFAULT)), starts, counts, values, bytes,
                                 each);
    });
  });
}
