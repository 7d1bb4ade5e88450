// By the divergence theorem, a solid's volume in a row of cells is the sum of the signed prisms that its surface casts
// along -x. So a piece of a triangle adds part of its prism to its own cell, and its whole shadow to each before that.
#include "scene/mesh/cell_shares.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace diffdvr {
namespace {

/// Convex, and placed so that cell i reaches from i to i + 1.
using Outline = std::vector<Vec3d>;

constexpr Vec3d half_cell{0.5, 0.5, 0.5};

/// From -1, for all before the first cell, to `count`, for all beyond the last.
std::int64_t cell_of(double position, std::int64_t count) {
  return static_cast<std::int64_t>(std::clamp(std::floor(position), -1.0, static_cast<double>(count)));
}

std::pair<std::int64_t, std::int64_t> cells_of(const Outline& outline, int axis, std::int64_t count) {
  const auto [low, high] = std::ranges::minmax(outline, {}, [&](const Vec3d& point) { return point[axis]; });
  return {cell_of(low[axis], count), cell_of(high[axis], count)};
}

/// The same for both triangles of an edge, and reckoned from the nearer end, which keeps more digits.
Vec3d crossing(Vec3d a, Vec3d b, int axis, double plane) {
  if (std::pair(std::abs(a[axis] - plane), a[axis]) > std::pair(std::abs(b[axis] - plane), b[axis])) std::swap(a, b);
  Vec3d point = a + (b - a) * ((plane - a[axis]) / (b[axis] - a[axis]));
  point[axis] = plane;
  return point;
}

struct Cell {
  double shadow = 0, prism = 0;
  bool is_entered = false;
};

/// The cells of one z.
class Layer {
 public:
  Layer(const Size3& size, std::int64_t z) : size_(size), z_(z), cells_((size.x + 1) * size.y) {}

  void add(const Outline& triangle) {
    rest_ = triangle;
    cut_off(rest_, 2, z_, band_);
    cut_off(rest_, 2, z_ + 1, band_);
    if (band_.empty()) return;
    const auto [first, last] = cells_of(band_, 1, size_.y);
    for (std::int64_t y = first; y <= std::min(last, size_.y - 1); ++y) {
      cut_off(band_, 1, y + 1, strip_);
      if (y >= 0 && !strip_.empty()) add_strip(&cells_[y * (size_.x + 1)]);
    }
  }

  void add_to(std::span<float> shares) const {
    for (std::int64_t y = 0; y < size_.y; ++y) {
      const Cell* row = &cells_[y * (size_.x + 1)];
      double shadow = 0;
      for (std::int64_t x = size_.x; x-- > 0;) {
        shadow += row[x + 1].shadow;
        const double share = shadow + row[x].prism, whole = std::round(share);
        // A triangle may only touch a cell, which is then whole but for rounding.
        const bool is_whole = !row[x].is_entered || std::abs(share - whole) < 1e-10;
        shares[y * size_.x + x] += static_cast<float>(std::max(0.0, is_whole ? whole : share));
      }
    }
  }

 private:
  /// Moves the part of `outline` that lies before the wall into `before`. What lies in the wall stays.
  void cut_off(Outline& outline, int axis, std::int64_t wall, Outline& before) {
    const auto plane = static_cast<double>(wall);
    before.clear();
    beyond_.clear();
    for (std::size_t i = 0; i < outline.size(); ++i) {
      const Vec3d &a = outline[i], &b = outline[i + 1 == outline.size() ? 0 : i + 1];
      (a[axis] < plane ? before : beyond_).push_back(a);
      if ((a[axis] < plane) == (b[axis] < plane)) continue;
      before.push_back(crossing(a, b, axis, plane));
      beyond_.push_back(before.back());
    }
    outline.swap(beyond_);
  }

  void add_strip(Cell* row) {
    const auto [first, last] = cells_of(strip_, 0, size_.x);
    for (std::int64_t x = first; x < last; ++x) {
      cut_off(strip_, 0, x + 1, piece_);
      if (x >= 0) add_piece(piece_, x, row[x]);
    }
    if (last >= 0) add_piece(strip_, last, row[last]);
  }

  static void add_piece(const Outline& piece, std::int64_t x, Cell& cell) {
    for (std::size_t i = 2; i < piece.size(); ++i) {
      const Vec3d u = piece[i - 1] - piece[0], v = piece[i] - piece[0];
      const double shadow = cross(u, v).x / 2;
      cell.shadow += shadow;
      cell.prism += shadow * (piece[0].x - static_cast<double>(x) + (u.x + v.x) / 3);
      cell.is_entered = true;
    }
  }

  Size3 size_;
  std::int64_t z_;
  std::vector<Cell> cells_;                       ///< each row has one more, for all that lies beyond it
  Outline rest_, band_, strip_, piece_, beyond_;  ///< kept for their memory
};

}  // namespace

void add_cell_shares(std::span<const Vec3d> vertices, std::span<const Triangle> triangles, const Size3& size,
                     std::span<float> shares) {
  const auto place = [&](const Triangle& triangle, Outline& outline) {
    outline.clear();
    for (const int vertex : triangle) outline.push_back(vertices[vertex] + half_cell);
  };
  std::vector<std::vector<const Triangle*>> by_layer(size.z);
  for (Outline outline; const Triangle& triangle : triangles) {
    place(triangle, outline);
    const auto [first, last] = cells_of(outline, 2, size.z);
    for (std::int64_t z = std::max<std::int64_t>(first, 0); z <= std::min(last, size.z - 1); ++z)
      by_layer[z].push_back(&triangle);
  }
  tbb::parallel_for(std::int64_t{0}, size.z, [&](std::int64_t z) {
    if (by_layer[z].empty()) return;
    Layer layer(size, z);
    for (Outline outline; const Triangle* triangle : by_layer[z]) {
      place(*triangle, outline);
      layer.add(outline);
    }
    layer.add_to(shares.subspan(z * size.x * size.y));
  });
}

}  // namespace diffdvr
