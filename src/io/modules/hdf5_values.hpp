// The part of the HDF5 module that reads a data set's values, and makes sure that they are all there.
#pragma once

#include <hdf5.h>

#include <array>
#include <cstdint>
#include <string>
#include <utility>

#include "answer.hpp"

namespace diffdvr::hdf5 {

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
  hid_t get() const { return id_; }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

/// What one of HDF5's functions for names gives for `arguments`.
template <class Function, class... Arguments>
std::string name_from(Function function, Arguments... arguments) {
  std::array<char, 4096> name{};
  function(arguments..., name.data(), name.size());
  return name.data();
}

/// The name of the type that values are read as, and HDF5's for it. The name is null if they are not numbers.
std::pair<const char*, hid_t> number_type(hid_t type);

/// As `diffdvr_hdf5_read`.
void read_values(hid_t set, const uint64_t* starts, const uint64_t* counts, void* values, uint64_t bytes,
                 const Answer& answer);

}  // namespace diffdvr::hdf5
