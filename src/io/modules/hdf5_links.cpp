#include "hdf5_links.hpp"

#include <vector>

namespace diffdvr::hdf5 {
namespace {

void add_target(hid_t group, const char* name, std::size_t bytes, std::set<std::string>& files) {
  std::vector<char> link(bytes);
  const char* file = nullptr;
  if (H5Lget_val(group, name, link.data(), bytes, H5P_DEFAULT) >= 0 &&
      H5Lunpack_elink_val(link.data(), bytes, nullptr, &file, nullptr) >= 0) {
    files.insert(file);
  }
}

void add_storage(hid_t set, std::set<std::string>& files) {
  const Id properties(H5Dget_create_plist(set));
  std::size_t count = 0;
  if (H5Pget_layout(properties) == H5D_VIRTUAL) H5Pget_virtual_count(properties, &count);
  for (std::size_t i = 0; i < count; ++i) files.insert(name_from(H5Pget_virtual_filename, properties.get(), i));
  for (int i = 0; i < H5Pget_external_count(properties); ++i) {
    files.insert(name_from(
        [&](char* name, std::size_t size) { H5Pget_external(properties, i, size - 1, name, nullptr, nullptr); }));
  }
}

}  // namespace

std::set<std::string> linked_files(hid_t file) {
  std::set<std::string> files;
  const auto visit = [](hid_t group, const char* name, const H5L_info_t* link, void* data) noexcept -> herr_t {
    auto& found = *static_cast<std::set<std::string>*>(data);
    if (link->type == H5L_TYPE_EXTERNAL) add_target(group, name, link->u.val_size, found);
    if (link->type != H5L_TYPE_HARD) return 0;
    if (const Id set(H5Dopen2(group, name, H5P_DEFAULT)); set.is_open()) add_storage(set, found);
    return 0;
  };
  if (H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, visit, &files) < 0)
    throw Refusal{"damaged: its groups cannot be read"};
  files.erase(".");  // the file itself
  return files;
}

}  // namespace diffdvr::hdf5
