// The points and cells that VTK's own arrays mark as hidden, as Resample To Image does outside its source.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "io/volume/reading/voxels.hpp"

namespace diffdvr::vtk {

/// Whether an array of that name is one of those marks, and no data.
bool is_mark(std::string_view name);

/// The file's array of that name on its points or on its cells, if it has one.
using ReadMarks = std::function<std::optional<Volume>(std::string_view name, bool of_cells)>;

/// For an array on the points, or the cells, of a grid with this many points.
MissingVoxels hidden_voxels(const Size3& points, bool of_cells, const ReadMarks& read);

}  // namespace diffdvr::vtk
