// The part of the HDF5 module that finds the other files which a file leads to.
#pragma once

#include <set>

#include "hdf5_values.hpp"

namespace diffdvr::hdf5 {

/// As its external links, virtual data sets and external storage name them. None of them is opened.
std::set<std::string> linked_files(hid_t file);

}  // namespace diffdvr::hdf5
