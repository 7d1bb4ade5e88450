// The files that a named file leads to, whatever its format.
#pragma once

#include "io/json/paths.hpp"

namespace diffdvr {

/// Visits the links below a folder, a header's data, a pattern's slices, a scan's images, and what HDF5 links to.
/// A file that cannot be read leads nowhere.
void visit_linked_files(const std::filesystem::path& path, const PathVisitor& visit);

/// The same for a transfer function's file that only names another, or for a list of views.
void visit_named_functions(const std::filesystem::path& path, const PathVisitor& visit);
void visit_named_images(const std::filesystem::path& path, const PathVisitor& visit);

}  // namespace diffdvr
