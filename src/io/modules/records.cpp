#include "io/modules/records.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/number.hpp"
#include "io/modules/itk_module.h"
#include "io/stream/scalar_type.hpp"

namespace diffdvr {
namespace {

std::string versions(Module (*load)(), const char* function) {
  try {
    return ask(load().function<decltype(diffdvr_itk_versions)>(function)).at(0).text("versions");
  } catch (const MachineError& error) {
    return fmt::format("none: {}", error.what());
  }
}

}  // namespace

std::string Record::text(const std::string& name) const { return has(name) ? texts_.at(name).front() : ""; }

std::vector<std::string> Record::texts(const std::string& name) const {
  return has(name) ? texts_.at(name) : std::vector<std::string>();
}

std::vector<double> Record::numbers(const std::string& name) const {
  std::vector<double> found;
  for (const std::string& text : texts(name)) {
    for (std::size_t at = 0; (at = text.find_first_not_of(" \\", at)) != std::string::npos;) {
      const std::size_t end = std::min(text.find_first_of(" \\", at), text.size());
      const std::optional<double> number = to_number<double>(text.substr(at, end - at));
      if (!number) throw InputError("its {} is \"{}\", where numbers should be", name, text);
      found.push_back(*number);
      at = end;
    }
  }
  return found;
}

double Record::number(const std::string& name, double fallback) const {
  const std::vector<double> all = numbers(name);
  return all.empty() ? fallback : all.front();
}

ScalarType Record::type() const {
  auto type = ScalarType::u8;
  while (scalar_name(type) != text("type")) type = static_cast<ScalarType>(static_cast<int>(type) + 1);
  return type;
}

std::vector<Record> ask(const std::function<void(const DiffdvrAnswer*)>& call) {
  struct Gathered {
    std::vector<Record> records;
    bool is_whole = true;
  } gathered;
  const auto add = [](void* owner, int record, const char* name, const char* text) noexcept {
    auto& [records, is_whole] = *static_cast<Gathered*>(owner);
    try {
      if (std::ssize(records) <= record) records.resize(record + 1);
      records[record].add(name, text);
    } catch (const std::exception&) {
      is_whole = false;
    }
  };
  const DiffdvrAnswer answer{&gathered, add};
  call(&answer);
  if (!gathered.is_whole) throw MachineError("out of memory");
  if (gathered.records.empty()) return {};
  const Record& first = gathered.records.front();
  if (first.has("machine_error")) throw MachineError("{}", first.text("machine_error"));
  if (first.has("error")) throw InputError("{}", first.text("error"));
  return std::move(gathered.records);
}

Module itk_module() { return {"itk", "libinsighttoolkit5-dev"}; }
Module hdf5_module() { return {"hdf5", "libhdf5-dev"}; }
Module netcdf_module() { return {"netcdf", "libnetcdf-dev"}; }
Module matlab_module() { return {"matlab", "libmatio-dev"}; }
Module meshes_module() { return {"meshes", "libassimp-dev with libtinyobjloader-dev"}; }
Module openvdb_module() { return {"openvdb", "libopenvdb-dev with libboost-dev"}; }
Module http_module() { return {"http", "libcpp-httplib-dev"}; }

std::vector<std::pair<std::string, std::string>> reader_modules() {
  return {{"itk", versions(itk_module, "diffdvr_itk_versions")},
          {"hdf5", versions(hdf5_module, "diffdvr_hdf5_versions")},
          {"netcdf", versions(netcdf_module, "diffdvr_netcdf_versions")},
          {"matlab", versions(matlab_module, "diffdvr_matlab_versions")},
          {"openvdb", versions(openvdb_module, "diffdvr_openvdb_versions")},
          {"meshes", versions(meshes_module, "diffdvr_meshes_versions")}};
}

}  // namespace diffdvr
