// The program's side of io/modules/answer.h.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/module.hpp"
#include "io/modules/answer.h"
#include "io/volume/volume.hpp"

namespace diffdvr {

class Record {
 public:
  void add(const std::string& name, const std::string& text) { texts_[name].push_back(text); }

  bool has(const std::string& name) const { return texts_.contains(name); }
  /// The first of that name; empty if there is none.
  std::string text(const std::string& name) const;
  std::vector<std::string> texts(const std::string& name) const;
  /// Parted by spaces or, as in DICOM, by backslashes. Throws if one is not a number.
  std::vector<double> numbers(const std::string& name) const;
  double number(const std::string& name, double fallback = 0) const;
  /// By its "type".
  ScalarType type() const;

 private:
  std::map<std::string, std::vector<std::string>> texts_;
};

/// What `call` has a module answer. Throws the error that the module reports.
std::vector<Record> ask(const std::function<void(const DiffdvrAnswer*)>& call);

Module itk_module();
Module hdf5_module();
Module netcdf_module();
Module matlab_module();
Module meshes_module();
Module openvdb_module();
Module http_module();

/// For each module that reads files, its name, and its libraries' versions or else why it cannot be loaded.
std::vector<std::pair<std::string, std::string>> reader_modules();

}  // namespace diffdvr
