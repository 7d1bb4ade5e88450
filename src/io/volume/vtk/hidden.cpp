#include "io/volume/vtk/hidden.hpp"

#include <memory>

#include "core/error.hpp"

namespace diffdvr::vtk {
namespace {

constexpr std::string_view ghost_name = "vtkGhostType", valid_name = "vtkValidPointMask";
constexpr int hidden_point_bit = 2, hidden_cell_bit = 32;

/// A flag for each point, or for each cell; none if the file has no marks there.
using Flags = std::vector<bool>;

void add_marks(Flags& hidden, const std::optional<Volume>& marks, const std::function<bool(int)>& hides) {
  if (!marks) return;
  const auto* bytes = std::get_if<Array<std::uint8_t>>(&marks->voxels);
  if (bytes == nullptr) throw InputError("its {} or {} is not one byte for each point or cell", ghost_name, valid_name);
  hidden.resize(bytes->size());
  for (std::size_t i = 0; i < bytes->size(); ++i) {
    if (hides(static_cast<int>(marks->intercept) + (*bytes)[i])) hidden[i] = true;
  }
}

Flags marked(const ReadMarks& read, bool of_cells) {
  Flags hidden;
  const int bit = of_cells ? hidden_cell_bit : hidden_point_bit;
  add_marks(hidden, read(ghost_name, of_cells), [bit](int type) { return (type & bit) != 0; });
  add_marks(hidden, read(valid_name, of_cells), [](int valid) { return valid == 0; });
  return hidden;
}

/// Calls `visit(cell, point)`, by their indices, for each corner of each cell.
template <class Visit>
void for_each_corner(const Size3& points, Visit visit) {
  std::size_t cell = 0;
  for (std::int64_t z = 0; z + 1 < points.z; ++z) {
    for (std::int64_t y = 0; y + 1 < points.y; ++y) {
      for (std::int64_t x = 0; x + 1 < points.x; ++x, ++cell) {
        for (int i = 0; i < 8; ++i) visit(cell, ((z + i / 4) * points.y + y + i / 2 % 2) * points.x + x + i % 2);
      }
    }
  }
}

/// A cell is hidden with any of its corners.
Flags hidden_cells(const Size3& points, const ReadMarks& read) {
  Flags cells = marked(read, true);
  const Flags corners = marked(read, false);
  if (corners.empty()) return cells;
  cells.resize(product(points - Size3{1, 1, 1}));
  for_each_corner(points, [&](std::size_t cell, std::size_t point) { cells[cell] = cells[cell] || corners[point]; });
  return cells;
}

/// Where only cells are marked, a point is hidden if all cells around it are.
Flags hidden_points(const Size3& points, const ReadMarks& read) {
  Flags corners = marked(read, false);
  if (!corners.empty() || std::min({points.x, points.y, points.z}) < 3) return corners;
  const Flags cells = marked(read, true);
  if (cells.empty()) return corners;
  corners.assign(product(points), true);
  for_each_corner(points, [&](std::size_t cell, std::size_t point) { corners[point] = corners[point] && cells[cell]; });
  return corners;
}

}  // namespace

bool is_mark(std::string_view name) { return name.starts_with(ghost_name) || name.starts_with(valid_name); }

MissingVoxels hidden_voxels(const Size3& points, bool of_cells, const ReadMarks& read) {
  const auto hidden = std::make_shared<Flags>((of_cells ? hidden_cells : hidden_points)(points, read));
  if (hidden->empty()) return {};
  return {[hidden](std::size_t index, double /*stored*/) -> bool { return (*hidden)[index]; },
          of_cells ? "hidden cells" : "hidden points"};
}

}  // namespace diffdvr::vtk
