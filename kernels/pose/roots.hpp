// The places that a pose takes to a position: the roots of F(x) - y.
//
// Beyond the box, F goes on as it does at the nearest place inside, so that a sample just outside has a root too.
#if defined(DIFFDVR_KERNELS_POSE_ROOTS_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_POSE_ROOTS_HPP
#undef DIFFDVR_KERNELS_POSE_ROOTS_HPP
#else
#define DIFFDVR_KERNELS_POSE_ROOTS_HPP
#endif

#include "kernels/pose/skin.hpp"

DVR_KERNELS_BEGIN

template <class P>
struct Solution {
  Vec3<P> place;
  Matrix3<P> inverse;  ///< of the Jacobian
  Mask<P> is_root;
};

/// Newton's method, held between two nodes; see `Piece` for `sign`. A lane's result does not depend on how long the
/// others take.
template <class P>
DVR_INLINE Solution<P> solve(const LatticeView& lattice, const Vec3<P>& position, Vec3<P> held, const Vec3<P>& first,
                             const Vec3<P>& last, const P& sign, const Mask<P>& is_wanted) {
  constexpr int max_steps = 10;
  const P tolerance(lattice.tolerance);
  Solution<P> found{held, {{held, held, held}}};
  P moved = select(is_wanted, P(1), P(0)), determinant(0), last_outside(3e38F);
  for (int step = 0; step < max_steps && any(moved > tolerance); ++step) {
    const Mask<P> goes_on = moved > tolerance;
    const Linearized<P> here = linearize(lattice, locate_before(held, last), position);
    const Matrix3<P> inverse = here.jacobian.inverse(lattice.min_determinant);
    found.place = select(goes_on, held - inverse * here.miss, found.place);
    DVR_UNROLL
    for (int row = 0; row < 3; ++row)
      found.inverse.rows[row] = select(goes_on, inverse.rows[row], found.inverse.rows[row]);
    determinant = select(goes_on, here.jacobian.determinant(), determinant);
    const Vec3<P> next = clamp(found.place, first, last);
    // Without a root, the steps may go back and forth between two corners. They end once they aim no nearer.
    const P outside = max_norm(into_box(lattice, found.place) - next);
    moved = select(outside > max(last_outside * P(0.5F), P(0.125F)), P(0), max_norm(next - held));
    last_outside = select(outside > P(0), outside, P(3e38F));
    held = next;
  }
  const Mask<P> is_between = max_norm(into_box(lattice, found.place) - held) <= tolerance * P(0.125F);
  const Mask<P> is_regular = both(abs(determinant) >= P(lattice.min_determinant), determinant * sign >= P(0));
  found.is_root = both(both(moved <= tolerance, is_between), is_regular);
  return found;
}

/// One piece for each lane.
template <class P>
struct PieceRows {
  const Piece* pieces;
  Index<P> first_row;

  DVR_INLINE PieceRows(const BinsView& bins, const P& number)
      : pieces(bins.pieces), first_row(to_index(number) * Piece::row_count) {}

  DVR_INLINE Vec3<P> in_slabs(const Vec3<P>& position) const {
    const auto along = [&](int axis)
                           DVR_INLINE_LAMBDA { return row_times(load(pieces->slabs + axis, first_row), position); };
    return {along(0), along(1), along(2)};
  }

  DVR_INLINE Vec3<P> first() const { return first_three(load(&pieces->first, first_row)); }
  DVR_INLINE P sign() const { return load(&pieces->first, first_row).a; }
  DVR_INLINE Vec3<P> last() const { return first_three(load(&pieces->last, first_row)); }

  DVR_INLINE Vec3<P> start(const Vec3<P>& position) const {
    const Rgba<P> shares = load(&pieces->start, first_row);
    const Vec3<P> across = in_slabs(position), low = first(), high = last();
    return clamp(low + (high - low) * (first_three(shares) + across * shares.a), low, high);
  }
};

/// The bin of a position. Outside the grid it has no pieces.
template <class P>
struct Bin {
  Index<P> index;
  P first, count, slack, is_plain;  ///< see `BinsView::heads`

  DVR_INLINE Bin(const BinsView& bins, const Vec3<P>& position) {
    const Vec3<P> at = (position - vec3<P>(bins.low)) * vec3<P>(bins.per_position), size = vec3<P>(bins.size);
    const auto along = [&](int axis) DVR_INLINE_LAMBDA { return both(at[axis] >= P(0), at[axis] < size[axis]); };
    const Mask<P> is_inside = both(both(along(0), along(1)), along(2));
    index = to_index(select(is_inside, mul_add(mul_add(floor(at.z), size.y, floor(at.y)), size.x, floor(at.x)), P(0)));
    const Rgba<P> head = load(bins.heads, index);
    first = head.r;
    count = select(is_inside, head.g, P(0));
    slack = head.b;
    is_plain = head.a;
  }
};

/// Calls `visit(solution)` for the pieces among `count` entries that may hold a root. Neighbours may find the same.
template <class P, class Visit>
DVR_INLINE void each_root(const LatticeView& lattice, const BinsView& bins, const Vec3<P>& position, P next,
                          const P& count, Visit visit) {
  const P end = next + count;
  P waiting(0), queue[3] = {P(0), P(0), P(0)};
  while (true) {
    // Each lane first gathers a few pieces whose slabs hold its position, so that the lanes stay in step.
    for (Mask<P> seeks; seeks = both(next < end, waiting < P(3)), any(seeks);) {
      const P number = load(bins.entries, to_index(select(seeks, next, P(0))));
      const Mask<P> holds = both(seeks, max_norm(PieceRows(bins, number).in_slabs(position)) <= P(1));
      queue[2] = select(holds, queue[1], queue[2]);
      queue[1] = select(holds, queue[0], queue[1]);
      queue[0] = select(holds, number, queue[0]);
      waiting = select(holds, waiting + P(1), waiting);
      next = select(seeks, next + P(1), next);
    }
    const Mask<P> has_piece = waiting > P(0);
    if (!any(has_piece)) return;
    const PieceRows piece(bins, queue[0]);
    queue[0] = queue[1];
    queue[1] = queue[2];
    waiting = max(waiting - P(1), P(0));
    const Solution<P> found =
        solve(lattice, position, piece.start(position), piece.first(), piece.last(), piece.sign(), has_piece);
    if (any(found.is_root)) visit(found);
  }
}

/// The root that a bin guesses, if it has a guess.
template <class P>
DVR_INLINE Solution<P> guess_root(const BinsView& bins, const Bin<P>& bin, const Vec3<P>& position) {
  const BoneMap<P> guess = load_map<P>(bins.guesses, bin.index);
  return {{row_times(guess.rows[0], position), row_times(guess.rows[1], position), row_times(guess.rows[2], position)},
          {{first_three(guess.rows[0]), first_three(guess.rows[1]), first_three(guess.rows[2])}},
          bin.slack >= P(0)};
}

/// What a step from a guess takes off it, where F has no bends.
template <class P>
DVR_INLINE Vec3<P> plain_step(const LatticeView& lattice, const Solution<P>& guess, const Vec3<P>& position) {
  const Vec3<P> held = into_box(lattice, guess.place);
  return guess.place - held +
         guess.inverse * (blend_positions(lattice, locate_before(held, vec3<P>(lattice.last))) - position);
}

/// The root in a bin that has a guess. Its steps keep the guess's Jacobian.
template <class P>
DVR_INLINE Solution<P> follow_guess(const LatticeView& lattice, const BinsView& bins, const Bin<P>& bin,
                                    const Vec3<P>& position, const Mask<P>& is_wanted) {
  constexpr int max_steps = 4;
  Solution<P> found = guess_root(bins, bin, position);
  const P tolerance(lattice.tolerance);
  P error = select(both(is_wanted, bin.slack > P(0)), P(1), P(0));
  for (int step = 0; step < max_steps && any(error > tolerance); ++step) {
    const Vec3<P> held = into_box(lattice, found.place);
    const Vec3<P> miss = blend_nodes(lattice, locate_before(held, vec3<P>(lattice.last)), position).miss;
    const Vec3<P> next = select(error > tolerance, held - found.inverse * miss, found.place);
    error = max_norm(next - found.place) * bin.slack;
    found.place = next;
  }
  found.is_root = both(is_wanted, error <= tolerance);
  return found;
}

/// 1 if `a` comes after `b` in the order of z, y and x; -1 if before; and 0 if they are the same.
template <class P>
DVR_INLINE P compare_places(const Vec3<P>& a, const Vec3<P>& b) {
  return compare(P(4) * compare(a.z, b.z) + P(2) * compare(a.y, b.y) + compare(a.x, b.x), P(0));
}

DVR_KERNELS_END
#endif
