// The tasks that fill a pose's bins: listing the pieces, guessing the roots, and finding what is transparent.
#pragma once

#include "kernels/march/job.hpp"
#include "kernels/pose/lattice.hpp"
#include "kernels/pose/roots.hpp"

namespace diffdvr {

/// A box of positions, or of places.
struct Extent {
  Vec3<float> middle, half;

  DVR_INLINE static Extent between(const Vec3<float>& low, const Vec3<float>& high) {
    return {(low + high) * 0.5F, (high - low) * 0.5F};
  }
  DVR_INLINE Vec3<float> low() const { return middle - half; }
  DVR_INLINE Vec3<float> high() const { return middle + half; }
};

DVR_INLINE Extent bin_extent(const BinsView& bins, const Vec3<int>& bin) {
  const Vec3<float> side{1 / bins.per_position.x, 1 / bins.per_position.y, 1 / bins.per_position.z};
  return {vec3<float>(bins.low) + (vec3<float>(bin) + filled(0.5F)) * side, side * 0.501F};
}

/// Those of a grid, from 0 to `size`, that a box meets.
DVR_INLINE Nodes cells_meeting(const Vec3<float>& low, const Vec3<float>& high, const Triple<int>& size) {
  const Vec3<float> end = vec3<float>(size);
  const auto cell = [&](const Vec3<float>& at)
                        DVR_INLINE_LAMBDA { return vec3<int>(locate(at, Filter::trilinear).cell); };
  return {cell(clamp(low, {}, end)), cell(clamp(high, filled(-1), end - filled(1)))};
}

DVR_INLINE Nodes bins_meeting(const BinsView& bins, const Extent& positions) {
  const Vec3<float> first = vec3<float>(bins.low), scale = vec3<float>(bins.per_position);
  return cells_meeting((positions.low() - first) * scale, (positions.high() - first) * scale, bins.size);
}

DVR_INLINE bool may_meet(const Piece& piece, const Extent& positions) {
  const auto within = [&](const Rgba<float>& slab) DVR_INLINE_LAMBDA {
    return abs(row_times(slab, positions.middle)) <= 1 + dot(magnitudes(first_three(slab)), positions.half);
  };
  return within(piece.slabs[0]) && within(piece.slabs[1]) && within(piece.slabs[2]);
}

/// Runs twice: it counts each bin's entries, and after `Allot` it writes them. A piece may reach many bins, so on a GPU
/// several items share them.
struct ListPieces {
  BinsView bins;
  int pieces;
  int interleave;  ///< an item takes every so-manieth bin along each axis
  int* counts;
  bool writes;

  DVR_INLINE int items_each() const { return interleave * interleave * interleave; }
  DVR_INLINE std::int64_t count() const { return std::int64_t{pieces} * items_each(); }

  DVR_INLINE void operator()(std::int64_t item) const {
    const int number = static_cast<int>(item) / items_each();
    const Piece piece = bins.pieces[number];
    const auto [first, last] = bins_meeting(bins, Extent::between(vec3<float>(piece.low), vec3<float>(piece.high)));
    const auto list = [&](const Vec3<int>& bin) DVR_INLINE_LAMBDA {
      if (!may_meet(piece, bin_extent(bins, bin))) return;
      const int entry = fetch_add(counts + index_of(bin, bins.size), 1);
      if (writes) bins.entries[entry] = static_cast<float>(number);
    };
    const Vec3<int> own = node_at(static_cast<int>(item) % items_each(), {interleave, interleave, interleave});
    each_node({first + own, last}, list, interleave);
  }
};

/// Turns each count into the start of that many places in one array.
struct Allot {
  int* counts;
  std::int64_t size;
  int* total;          ///< zero at first
  Rgba<float>* heads;  ///< of the bins; or null

  DVR_INLINE std::int64_t count() const { return size; }

  DVR_INLINE void operator()(std::int64_t index) const {
    const int own = counts[index];
    counts[index] = own == 0 ? 0 : fetch_add(total, own);
    if (heads != nullptr)
      heads[index] = {static_cast<float>(counts[index]), static_cast<float>(own), BinsView::no_guess, 0};
  }
};

/// Gives a bin the affine inverse of F at its middle, if all its pieces lie together and have much the same Jacobian.
/// Then F is one-to-one there, and steps with that inverse converge.
struct GuessRoots {
  static constexpr float max_slack = 0.6F;

  LatticeView lattice;
  BinsView bins;
  Triple<float> reach;  ///< see `CutPieces`

  DVR_INLINE std::int64_t count() const { return bins.size.x * bins.size.y * bins.size.z; }

  DVR_INLINE void operator()(std::int64_t index) const {
    Rgba<float>& head = bins.heads[index];
    const float *entries = bins.entries + to_index(head.r), *end = entries + to_index(head.g);
    bins.guesses[index] = {};
    if (entries == end) return;
    const Extent bin = bin_extent(bins, node_at(static_cast<int>(index), bins.size));
    const Vec3<float> start = PieceRows(bins, nearest(entries, end, bin.middle)).start(bin.middle);
    const Solution<float> found = solve(lattice, bin.middle, start, {}, vec3<float>(lattice.last), 0.0F, true);
    if (!found.is_root) return;

    const Vec3<float> spread = found.inverse.reach(bin.half), held = into_box(lattice, found.place);
    float slack = 0, bulge = 0;
    for (; entries != end; ++entries) {
      const Piece& piece = bins.pieces[to_index(*entries)];
      const Vec3<float> gap = magnitudes(clamp(held, first_three(piece.first), first_three(piece.last)) - held);
      slack = max(piece.unevenness + difference(found.inverse, piece), slack);
      bulge = max(piece.last.a, bulge);
      if (!(slack <= max_slack) || max_norm(max(gap - spread * 2, {})) > 2) return;
    }
    const float bound = slack * sum_norm(spread) / (1 - slack);  // on the guess's error
    const float margin = bound + max_norm(found.inverse.reach(vec3<float>(reach))) * 1.1F + 2 * lattice.tolerance;
    const Vec3<float> room = min(found.place, vec3<float>(lattice.last) - found.place) - spread;
    const bool is_flat = bulge <= lattice.tolerance;
    const bool is_close =
        bound <= lattice.tolerance / 2 || (is_flat && bound <= 32 * lattice.tolerance && fits_corners(found, bin));
    head.b = is_close ? 0 : slack;
    head.a = is_flat && min(min(room.x, room.y), room.z) > margin ? 1 : 0;
    DVR_UNROLL
    for (int row = 0; row < 3; ++row) {
      const Vec3<float> slope = found.inverse.rows[row];
      bins.guesses[index].rows[row] = {slope.x, slope.y, slope.z, found.place[row] - dot(slope, bin.middle)};
    }
  }

  /// Whether the guess is within the tolerance at the bin's corners, where it is worst.
  DVR_INLINE bool fits_corners(const Solution<float>& middle, const Extent& bin) const {
    for (int corner = 0; corner < 8; ++corner) {
      const Vec3<float> offset = (vec3<float>(node_at(corner, {2, 2, 2})) * 2 - filled(1)) * bin.half;
      const Solution<float> guess{middle.place + middle.inverse * offset, middle.inverse};
      if (max_norm(plain_step(lattice, guess, bin.middle + offset)) > lattice.tolerance) return false;
    }
    return true;
  }

  /// The piece that a position lies deepest in. Their first nodes break a tie.
  DVR_INLINE float nearest(const float* entries, const float* end, const Vec3<float>& position) const {
    float best = *entries, least = float_infinity;
    for (; entries != end; ++entries) {
      const PieceRows piece(bins, *entries);
      const float off = max_norm(piece.in_slabs(position));
      if (off < least || (off == least && compare_places(piece.first(), PieceRows(bins, best).first()) < 0))
        best = *entries;
      least = min(off, least);
    }
    return best;
  }

  /// The norm of inverse x the piece's mean Jacobian, less the identity.
  DVR_INLINE static float difference(const Matrix3<float>& inverse, const Piece& piece) {
    const auto column = [&](int axis, const Vec3<float>& unit)
                            DVR_INLINE_LAMBDA { return sum_norm(inverse * vec3<float>(piece.columns[axis]) - unit); };
    return max(max(column(0, {1, 0, 0}), column(1, {0, 1, 0})), column(2, {0, 0, 1}));
  }
};

/// For each block of the marched box, 1 if all its roots lie where the volume at rest is transparent.
struct FindClearBlocks {
  Deformer pose;
  SkipMapView at_rest;
  Triple<int> size;
  float side;
  std::uint8_t* is_clear;

  DVR_INLINE std::int64_t count() const { return size.x * size.y * size.z; }

  DVR_INLINE void operator()(std::int64_t index) const {
    const Vec3<float> low = vec3<float>(pose.box_low) + vec3<float>(node_at(static_cast<int>(index), size)) * side;
    const Extent block{low + filled(side / 2), filled(side * 0.501F)};
    bool shows = false;
    each_node(bins_meeting(pose.bins, block), [&](const Vec3<int>& bin) DVR_INLINE_LAMBDA {
      const Extent whole = bin_extent(pose.bins, bin);
      shows = shows || may_show(index_of(bin, pose.bins.size),
                                Extent::between(max(block.low(), whole.low()), min(block.high(), whole.high())), whole);
    });
    is_clear[index] = shows ? 0 : 1;
  }

  DVR_INLINE bool may_show(int bin, const Extent& part, const Extent& whole) const {
    const Rgba<float> head = pose.bins.heads[bin];
    if (head.b < 0) {
      for (int entry = to_index(head.r); entry < to_index(head.r + head.g); ++entry) {
        const Piece& piece = pose.bins.pieces[to_index(pose.bins.entries[entry])];
        if (may_meet(piece, part) && shows_at_rest(Extent::between(first_three(piece.first), first_three(piece.last))))
          return true;
      }
      return false;
    }
    const auto& [x, y, z] = pose.bins.guesses[bin].rows;
    const Matrix3<float> inverse{{first_three(x), first_three(y), first_three(z)}};
    const float error = sum_norm(inverse.reach(whole.half)) * head.b / (1 - head.b);
    return shows_at_rest({{row_times(x, part.middle), row_times(y, part.middle), row_times(z, part.middle)},
                          inverse.reach(part.half) + filled(error)});
  }

  DVR_INLINE bool shows_at_rest(const Extent& places) const {
    const auto block = [&](const Vec3<float>& place) DVR_INLINE_LAMBDA {
      return clamp(place * vec3<float>(pose.lattice.spacing), {}, vec3<float>(pose.top)) * at_rest.blocks_per_cell;
    };
    const Vec3<float> margin = filled(2 * pose.lattice.tolerance);
    bool shows = false;
    each_node(cells_meeting(block(places.low() - margin), block(places.high() + margin), at_rest.size),
              [&](const Vec3<int>& at)
                  DVR_INLINE_LAMBDA { shows = shows || at_rest.cubes[index_of(at, at_rest.size)] == 0; });
    return shows;
  }
};

}  // namespace diffdvr
