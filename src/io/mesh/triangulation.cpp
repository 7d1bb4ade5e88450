#include "io/mesh/triangulation.hpp"

#include <algorithm>

namespace diffdvr {
namespace {

/// Ear clipping (Meisters, "Polygons have ears", 1975), on a ring of the corners that are left.
class EarClipper {
 public:
  explicit EarClipper(std::span<const Vec3d> outline) : points_(outline), next_(outline.size()) {
    const int count = static_cast<int>(outline.size());
    for (int i = 0; i < count; ++i) {
      next_[i] = (i + 1) % count;
      normal_ = normal_ + cross(points_[i] - points_[0], points_[next_[i]] - points_[0]);
    }
    for (int i = 0; i < count; ++i) {
      if (turn(i, next_[i], next_[next_[i]]) <= 0) dents_.push_back(next_[i]);
    }
  }

  std::vector<Triangle> triangles() {
    std::vector<Triangle> all;
    int at = 0;
    bool is_stuck = false;
    for (std::size_t left = points_.size(), misses = 0; left > 2;) {
      const Triangle ear{at, next_[at], next_[next_[at]]};
      if (left == 3 || is_stuck || is_ear(ear)) {
        all.push_back(ear);
        next_[at] = ear[2];
        std::erase(dents_, ear[1]);
        --left;
        misses = 0;
      } else {
        at = ear[1];
        is_stuck = ++misses == left;
      }
    }
    return all;
  }

 private:
  /// Positive if the three are wound as the polygon is.
  double turn(int a, int b, int c) const {
    return dot(normal_, cross(points_[b] - points_[a], points_[c] - points_[a]));
  }

  bool is_ear(const Triangle& ear) const {
    const auto lies_in = [&](int dent) {
      // A polygon with a hole passes twice through the ends of the bridge to it.
      if (std::ranges::any_of(ear, [&](int corner) { return points_[corner] == points_[dent]; })) return false;
      return turn(ear[0], ear[1], dent) >= 0 && turn(ear[1], ear[2], dent) >= 0 && turn(ear[2], ear[0], dent) >= 0;
    };
    const bool is_repeat = points_[ear[0]] == points_[ear[1]] || points_[ear[1]] == points_[ear[2]];
    return is_repeat || (turn(ear[0], ear[1], ear[2]) > 0 && std::ranges::none_of(dents_, lies_in));
  }

  std::span<const Vec3d> points_;
  std::vector<int> next_;
  std::vector<int> dents_;  ///< the corners that are not convex: if any corner lies in an ear, one of these does
  Vec3d normal_;
};

}  // namespace

std::vector<Triangle> triangulate(std::span<const Vec3d> outline) {
  if (outline.size() == 3) return {{0, 1, 2}};
  return EarClipper(outline).triangles();
}

}  // namespace diffdvr
