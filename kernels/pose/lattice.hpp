// The tasks that a new pose starts with: blending the bones at the lattice's nodes, and cutting it into pieces.
#pragma once

#include "kernels/arrays/greatest.hpp"
#include "kernels/math/numbers.hpp"
#include "kernels/pose/skin.hpp"

namespace diffdvr {

/// What the host must know of a pose before it bins the pieces. All zero at first.
struct PoseTotals {
  static constexpr float bias = 0x1p22F;  ///< no bound that is of use is further out, and `raise_to` takes no sign

  double extents[3];            ///< see `SumExtents`
  float low[3], high[3];        ///< bias - the least position, and bias + the greatest; in whole cells of the lattice
  float greatest_sum, per_sum;  ///< of a node's weights, and of 1 over that
  float has_bad_weights;        ///< a negative one, or a node without any
  int waiting[2], pieces, entries;
};

DVR_INLINE Vec3<int> node_at(int index, const Triple<int>& size) {
  return {index % size.x, index / size.x % size.y, index / size.x / size.y};
}

DVR_INLINE int index_of(const Vec3<int>& node, const Triple<int>& size) {
  return (node.z * size.y + node.y) * size.x + node.x;
}

/// A box of a grid's nodes, or of its cells.
struct Nodes {
  Vec3<int> first, last;
};

template <class Action>
DVR_INLINE void each_node(const Nodes& box, Action action, int stride = 1) {
  for (int z = box.first.z; z <= box.last.z; z += stride) {
    for (int y = box.first.y; y <= box.last.y; y += stride) {
      for (int x = box.first.x; x <= box.last.x; x += stride) action(Vec3<int>{x, y, z});
    }
  }
}

DVR_INLINE Vec3<float> filled(float each) { return {each, each, each}; }
DVR_INLINE float sum_norm(const Vec3<float>& v) { return abs(v.x) + abs(v.y) + abs(v.z); }

struct BlendNodes {
  PoseView<float> pose;
  bool is_refined;  ///< the lattice has other nodes than the weights
  PoseTotals* totals;

  DVR_INLINE std::int64_t count() const { return pose.lattice.size.x * pose.lattice.size.y * pose.lattice.size.z; }

  DVR_INLINE void operator()(std::int64_t index) const {
    const Vec3<float> place = vec3<float>(node_at(static_cast<int>(index), pose.lattice.size));
    const WeightCell<float> cell(pose.skinning, place);
    const auto weight = [&](int bone) DVR_INLINE_LAMBDA {
      return is_refined ? interpolate(cell.weights(bone), cell.at.fraction)
                        : pose.skinning.weights[index * pose.skinning.bones + bone];
    };
    BoneMap<float> map{};
    float sum = 0;
    for (int bone = 0; bone < pose.skinning.bones; ++bone) {
      const float own = weight(bone);
      if (own == 0) continue;
      if (!(own > 0)) raise_to(&totals->has_bad_weights, 1);
      sum += own;
      DVR_UNROLL
      for (int row = 0; row < 3; ++row) map.rows[row] = mul_add(own, pose.bones[bone].rows[row], map.rows[row]);
    }
    if (sum < 1e-20F || sum > 1e20F) raise_to(&totals->has_bad_weights, 1);
    raise_to(&totals->greatest_sum, sum);
    raise_to(&totals->per_sum, 1 / sum);
    DVR_UNROLL
    for (Rgba<float>& row : map.rows) row = Rgba<float>{row.r, row.g, row.b, row_times(row, place)} * (1 / sum);
    pose.lattice.maps[index] = swap_shifts(map);
    pose.lattice.sums[index] = sum;
  }
};

/// How F behaves over a box of the lattice's cells.
class BoxSurvey {
 public:
  DVR_INLINE BoxSurvey(const LatticeView& lattice, const Vec3<int>& first, const Vec3<int>& last)
      : lattice_(lattice), first_(first), last_(last), origin_(position(first)) {
    DVR_UNROLL
    for (int corner = 0; corner < 8; ++corner) {
      const Vec3<float> there = position(corner_node(corner)) - origin_;
      DVR_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const float share = ((corner >> axis & 1) != 0 ? 0.25F : -0.25F) / static_cast<float>(last[axis] - first[axis]);
        columns_.rows[axis] = columns_.rows[axis] + there * share;
      }
    }
    inverse_ = columns_.transposed().inverse(lattice.min_determinant);
    each_node({first, last}, [&](const Vec3<int>& node) DVR_INLINE_LAMBDA { include(node); });
  }

  /// See `Piece`.
  DVR_INLINE float unevenness() const {
    const auto along = [&](int axis) DVR_INLINE_LAMBDA { return sum_norm(inverse_.reach(bends_[axis])); };
    return off_mean_ + max(max(along(0), along(1)), along(2));
  }

  /// It also holds the positions within `reach` of its own.
  DVR_INLINE Piece piece(const Vec3<float>& reach) const {
    const Vec3<float> rounding = vec3<float>(lattice_.spacing) * lattice_.tolerance + magnitudes(origin_) * 1e-6F;
    const Vec3<float> bulge = (bends_[0] + bends_[1] + bends_[2]) * 0.25F, margin = bulge + reach + rounding;
    const Vec3<float> half = (slab_high_ - slab_low_) * 0.5F + inverse_.reach(margin);
    const auto slab = [&](int axis) DVR_INLINE_LAMBDA {
      const Vec3<float> normal = inverse_.rows[axis];
      const float middle = dot(normal, origin_) + (slab_low_[axis] + slab_high_[axis]) / 2;
      return Rgba<float>{normal.x, normal.y, normal.z, -middle} * (1 / max(half[axis], 1e-20F));
    };
    const auto row = [](const Vec3<float>& v, float last)
                         DVR_INLINE_LAMBDA { return Rgba<float>{v.x, v.y, v.z, last}; };
    return {{slab(0), slab(1), slab(2)},
            row(vec3<float>(first_), 0),
            row(vec3<float>(last_), max_norm(inverse_.reach(bulge))),
            {0.5F, 0.5F, 0.5F, 0.5F},
            as_numbers(origin_ + low_ - margin),
            as_numbers(origin_ + high_ + margin),
            {as_numbers(columns_.rows[0]), as_numbers(columns_.rows[1]), as_numbers(columns_.rows[2])},
            unevenness()};
  }

  /// The corner of a cell where the Jacobian has the greatest determinant of this sign; -1 if none has that sign.
  DVR_INLINE int extreme_corner(float sign) const {
    float greatest = 0;
    int best = -1;
    for (int corner = 0; corner < 8; ++corner) {
      const CellPosition<float> at{vec3<float>(first_), vec3<float>(corner_node(corner) - first_)};
      const float determinant = sign * linearize(lattice_, at, origin_).jacobian.determinant();
      if (determinant > greatest) best = corner;
      greatest = max(determinant, greatest);
    }
    return best;
  }

 private:
  DVR_INLINE static Vec3<float> column(const BoneMap<float>& map, int index) {
    const auto of = [&](const Rgba<float>& row)
                        DVR_INLINE_LAMBDA { return index == 3 ? row.a : first_three(row)[index]; };
    return {of(map.rows[0]), of(map.rows[1]), of(map.rows[2])};
  }

  DVR_INLINE Vec3<float> position(const Vec3<int>& node) const {
    return column(swap_shifts(lattice_.maps[index_of(node, lattice_.size)]), 3);
  }

  DVR_INLINE Vec3<int> corner_node(int corner) const {
    return first_ + (last_ - first_) * Vec3<int>{corner % 2, corner / 2 % 2, corner / 4};
  }

  // Along an edge, F leaves the straight line by t (1 - t) times the change of the maps' column for that axis. Unequal
  // sums of weights also bend the way in which one map gives way to the other.
  DVR_INLINE void include(const Vec3<int>& node) {
    const int index = index_of(node, lattice_.size);
    const BoneMap<float> own = swap_shifts(lattice_.maps[index]);
    const Vec3<float> offset = column(own, 3) - origin_, across = inverse_ * offset;
    low_ = min(low_, offset);
    high_ = max(high_, offset);
    slab_low_ = min(slab_low_, across);
    slab_high_ = max(slab_high_, across);
    DVR_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      if (node[axis] == last_[axis]) continue;
      const Vec3<int> along{axis == 0 ? 1 : 0, axis == 1 ? 1 : 0, axis == 2 ? 1 : 0};
      const int next = index + index_of(along, lattice_.size);
      const BoneMap<float> other = swap_shifts(lattice_.maps[next]);
      const Vec3<float> edge = column(other, 3) - column(own, 3);
      const float sum = lattice_.sums[index], next_sum = lattice_.sums[next];
      const float skew = min(abs(next_sum - sum) / min(sum, next_sum), 4.0F);
      off_mean_ = max(sum_norm(inverse_ * edge - vec3<float>(along)), off_mean_);
      bends_[axis] =
          max(magnitudes(column(other, axis) - column(own, axis)) + magnitudes(edge - column(own, axis)) * skew,
              bends_[axis]);
    }
  }

  const LatticeView& lattice_;
  Vec3<int> first_, last_;
  Vec3<float> origin_;
  Matrix3<float> columns_{}, inverse_{};  ///< of the mean Jacobian
  Vec3<float> low_, high_, slab_low_, slab_high_, bends_[3];
  float off_mean_ = 0;
};

/// One level of the cutting. A box in which F is nearly affine becomes a piece, and any other waits for the next level,
/// which takes its eighths. A single cell may hold a crease, with a root on either side, and then becomes two pieces.
struct CutPieces {
  static constexpr float max_unevenness = 0.3F;

  LatticeView lattice;
  Triple<float> reach;  ///< of a sample, which at a face may lie that far outside
  int top_side, side;   ///< of a box at the first level, which is 4 or 2, and at this one
  Triple<int> top_boxes;
  int* waiting[2];  ///< the first nodes of the boxes that the first and the second level leave
  Piece* pieces;
  int capacity;  ///< if `totals` counts more pieces, the rest are lost
  PoseTotals* totals;

  DVR_INLINE int level() const { return top_side / side / 2; }
  DVR_INLINE std::int64_t count() const { return std::int64_t{top_boxes.x} * top_boxes.y * top_boxes.z << 3 * level(); }

  DVR_INLINE void operator()(std::int64_t item) const {
    const auto index = static_cast<int>(item);
    if (level() > 0 && index / 8 >= totals->waiting[level() - 1]) return;
    const Vec3<int> first =
        level() == 0 ? node_at(index, top_boxes) * side
                     : node_at(waiting[level() - 1][index / 8], lattice.size) + node_at(index % 8, {2, 2, 2}) * side;
    const Vec3<float> low = vec3<float>(first), end = vec3<float>(lattice.last);
    if (low.x >= end.x || low.y >= end.y || low.z >= end.z) return;
    const BoxSurvey survey(lattice, first, vec3<int>(min(low + filled(static_cast<float>(side)), end)));
    if (side > 1 && survey.unevenness() > max_unevenness) {
      waiting[level()][fetch_add(&totals->waiting[level()], 1)] = index_of(first, lattice.size);
      return;
    }
    Piece piece = survey.piece({});
    if (is_at_face(piece)) piece = survey.piece(vec3<float>(reach));
    const int upright = piece.unevenness > max_unevenness ? survey.extreme_corner(1) : -1,
              flipped = upright < 0 ? -1 : survey.extreme_corner(-1);
    if (flipped < 0) return add(piece);
    add(side_of_crease(piece, upright, 1));
    add(side_of_crease(piece, flipped, -1));
  }

  DVR_INLINE static Piece side_of_crease(Piece piece, int corner, float sign) {
    const auto share = [&](int bit) DVR_INLINE_LAMBDA { return (corner & bit) != 0 ? 0.95F : 0.05F; };
    piece.start = {share(1), share(2), share(4), 0};
    piece.first.a = sign;
    piece.unevenness = float_infinity;
    return piece;
  }

  DVR_INLINE bool is_at_face(const Piece& piece) const {
    const Vec3<float> room = min(first_three(piece.first), vec3<float>(lattice.last) - first_three(piece.last));
    return room.x * room.y * room.z == 0;
  }

  DVR_INLINE void add(const Piece& piece) const {
    if (const int number = fetch_add(&totals->pieces, 1); number < capacity) pieces[number] = piece;
    const Vec3<float> spacing = vec3<float>(lattice.spacing);
    DVR_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const auto biased = [&](float x) DVR_INLINE_LAMBDA { return PoseTotals::bias - floor(-x / spacing[axis]); };
      raise_to(totals->low + axis, biased(-vec3<float>(piece.low)[axis]));
      raise_to(totals->high + axis, biased(vec3<float>(piece.high)[axis]));
    }
  }
};

/// With a piece's bounds x, y and z cells wide, it sums x + y + z, x y + y z + z x and x y z. Those bound the entries
/// for bins of any size. They are whole numbers, so the pieces' order does not change them.
struct SumExtents {
  static constexpr int width = 3;

  CutPieces cut;
  double* sums;

  DVR_INLINE static std::int64_t groups() { return 1; }
  DVR_INLINE std::int64_t count() const { return cut.capacity; }

  DVR_INLINE void add(std::int64_t /*group*/, std::int64_t number, double* sum) const {
    if (number >= cut.totals->pieces) return;
    const Vec3<float> sides = vec3<float>(cut.pieces[number].high) - vec3<float>(cut.pieces[number].low);
    const auto cells = [&](int axis) DVR_INLINE_LAMBDA {
      return floor(double{sides[axis] / vec3<float>(cut.lattice.spacing)[axis]}) + 1;
    };
    const double x = cells(0), y = cells(1), z = cells(2);
    sum[0] += x + y + z;
    sum[1] += x * y + y * z + z * x;
    sum[2] += x * y * z;
  }
};

}  // namespace diffdvr
