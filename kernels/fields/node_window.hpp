// The sums of a box of nodes, in 32 bits, which gather many terms of the derivative by the voxels before the grid does.
#if defined(DIFFDVR_KERNELS_FIELDS_NODE_WINDOW_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_FIELDS_NODE_WINDOW_HPP
#undef DIFFDVR_KERNELS_FIELDS_NODE_WINDOW_HPP
#else
#define DIFFDVR_KERNELS_FIELDS_NODE_WINDOW_HPP
#endif

#include "kernels/fields/node_sums.hpp"

DVR_KERNELS_BEGIN

/// It has room for the terms of `max_rays` rays through any one node. A class that derives from it places the box.
template <int Channels, int Nodes>
class NodeWindow {
 public:
  static constexpr int channels = Channels, nodes = Nodes, capacity = nodes * Channels,
                       max_rays = Tile::side * Tile::side;

  template <class Real>
  DVR_INLINE void add(const Mask<Real>& mask, const CellPosition<Real>& at, const Real& d_value, const Real& limit,
                      int channel = 0) const {
    const Real term = hand_on_large(mask, at, d_value, limit, channel);
    add_here(both(mask, both(abs(term) <= limit, abs(term) > Real(0))), at, term, channel);
  }

  template <class Real>
  DVR_INLINE void add(const Mask<Real>& mask, const CellPosition<Real>& at, const Rgba<Real>& d_value,
                      const Real& limit) const {
    // The weights of a ray's colours add up to at most 1, so these cannot overflow however many there are.
    const Real color_limit = select(limit > Real(0), Real(TileScale::ray_counts), Real(0));
    if constexpr (adds_rows) {
      const auto kept = [&](const Real& d_channel, const Real& most, int channel) DVR_INLINE_LAMBDA {
        const Real term = hand_on_large(mask, at, d_channel, most, channel);
        return select(both(mask, abs(term) <= most), term, Real(0));
      };
      const Rgba<Real> terms{kept(d_value.r, color_limit, 0), kept(d_value.g, color_limit, 1),
                             kept(d_value.b, color_limit, 2), kept(d_value.a, limit, 3)};
      const auto adds = abs(terms.r) + abs(terms.g) + abs(terms.b) + abs(terms.a) > Real(0);
      if (any(adds))
        add_rows_to_corners(counts_, row_length, slice_length, adds, whole_part(node_of(at.cell)).index, at.fraction,
                            terms);
    } else {
      add(mask, at, d_value.r, color_limit, 0);
      add(mask, at, d_value.g, color_limit, 1);
      add(mask, at, d_value.b, color_limit, 2);
      add(mask, at, d_value.a, limit, 3);
    }
  }

  DVR_INLINE bool has_sums(int node) const {
    int any_count = 0;
    for (int channel = 0; channel < Channels; ++channel) any_count |= counts_[index_of(node, channel)];
    return any_count != 0;
  }

  /// Of the window, along x.
  DVR_INLINE int nodes_in_row() const { return row_length; }

  /// Moves a node's sums to their place. A CPU must hold the lock of that row.
  DVR_INLINE void flush(int node, std::int64_t* place) const {
    DVR_UNROLL
    for (int channel = 0; channel < Channels; ++channel) {
      int& count = counts_[index_of(node, channel)];
      add_under_lock(place + channel, static_cast<float>(count) * scales_[channel].to_batch);
      count = 0;
    }
  }

  /// Among all the grid's rows.
  DVR_INLINE int grid_row(const Vec3<int>& grid_node) const { return grid_node.z * job_.march.size.y + grid_node.y; }

  /// Where the grid keeps the sums of one of its nodes.
  DVR_INLINE std::int64_t* place_of(const Vec3<int>& grid_node) const {
    return job_.sums.counts + (std::int64_t{grid_row(grid_node)} * job_.march.size.x + grid_node.x) * Channels;
  }

 protected:
  /// `counts` holds `capacity` zeros. `sensitivity` is the greatest of the rays.
  DVR_INLINE NodeWindow(const FieldAdjointJob& job, const Sensitivity<float>& sensitivity, int* counts)
      // The spare bit lets each ray add twice its `ray_counts`, in this many terms.
      : max_term(TileScale::ray_counts * min(1.0F, 2 / job.sums.scales->terms_per_sum)),
        job_(job),
        scales_(job.sums, sensitivity),
        counts_(counts) {}

  Vec3<float> first_node;
  int row_length = 0, slice_length = 0;
  float max_term;

 private:
  DVR_INLINE static int index_of(int node, int channel) {
    return adds_rows ? node * Channels + channel : channel * nodes + node;
  }

  template <class Real>
  DVR_INLINE Real node_of(const Vec3<Real>& cell) const {
    const Vec3<Real> local = cell - vec3<Real>(first_node);
    return mul_add(local.z, Real(slice_length), mul_add(local.y, Real(row_length), local.x));
  }

  /// Gives the term in the window's counts. Where that is above `limit`, it has gone straight to the grid.
  template <class Real>
  DVR_INLINE Real hand_on_large(const Mask<Real>& mask, const CellPosition<Real>& at, const Real& d_value,
                                const Real& limit, int channel) const {
    const Real term = d_value * Real(scales_[channel].to_tile);
    const auto is_large = both(mask, abs(term) > limit);
    if (any(is_large))
      add_to_nodes(job_.sums.counts + channel, Channels, job_.march.size, is_large, at,
                   term * Real(scales_[channel].to_batch), job_.locks);
    return term;
  }

  template <class Real>
  DVR_INLINE void add_here(const Mask<Real>& mask, const CellPosition<Real>& at, const Real& term, int channel) const {
    if (!any(mask)) return;
    const Real node = node_of(at.cell);
    const CornerGradients<Real> d_corners(at.fraction, term);
    const auto counts = [&](int corner)
                            DVR_INLINE_LAMBDA { return rounded(d_corners.edge(corner), d_corners.side(corner)); };
    const auto add_lane = [sums = counts_ + channel * nodes, row = row_length, slice = slice_length](
                              int first, auto... each) DVR_INLINE_LAMBDA {
      int corner = 0;
      ((add_in_tile(sums + first + corner / 4 * slice + corner / 2 % 2 * row + corner % 2, each), ++corner), ...);
    };
    each_lane(mask, add_lane, whole_part(node).index, counts(0), counts(1), counts(2), counts(3), counts(4), counts(5),
              counts(6), counts(7));
  }

  const FieldAdjointJob& job_;
  TileScales<Channels> scales_;
  int* counts_;
};

DVR_KERNELS_END
#endif
