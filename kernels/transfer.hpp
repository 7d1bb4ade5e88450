// Transfer functions: from a sampled value to colour and absorption.
//
// Each has three steps. `find` places a value in the function. `shade` gives the sample there, and its slope by the
// value. `spread(at, add)` is for the derivative by the function itself: it calls `add(slot, weight)` for each slot
// whose sum takes that share of the loss's derivative by the sample. src/render/transfer_table.cpp chains those sums on
// to the scene's numbers.
#if defined(DIFFDVR_KERNELS_TRANSFER_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_TRANSFER_HPP
#undef DIFFDVR_KERNELS_TRANSFER_HPP
#else
#define DIFFDVR_KERNELS_TRANSFER_HPP
#endif

#include "kernels/dual.hpp"
#include "kernels/rgba.hpp"

DVR_KERNELS_BEGIN

/// A segment's three rows are its value at the start, its rise to the end, and (start, 1 / width, end, unused) in
/// values.
template <class Real>
struct TablePosition {
  Index<Real> segment;
  Real fraction;
  Plain<Real> per_value;  ///< the fraction's slope
};

template <class Real>
struct Shade {
  Rgba<Real> sample, slope;
};

template <class Real, class Number>
DVR_INLINE Shade<Real> shade_segment(const TransferView<Number>& table, const TablePosition<Real>& at) {
  const auto row = at.segment * TransferView<Number>::rows_per_segment;
  const Rgba<Real> rise = load(table.rows + 1, row);
  return {mul_add(at.fraction, rise, load(table.rows, row)), rise * Real(at.per_value)};
}

template <class Real, class Add>
DVR_INLINE void spread_over_ends(const Index<Real>& first_slot, const Real& fraction, Add add) {
  add(first_slot, Real(1) - fraction);
  add(first_slot + 1, fraction);
}

template <class Real, class Number>
DVR_INLINE Real table_coordinate(const TransferView<Number>& table, const Real& value) {
  return mul_add(value, Real(table.scale), Real(table.offset));
}

/// The last segment starts at the last knot, so that a clamped value needs no case of its own. A slot is a knot.
template <class Number>
struct EvenTable {
  TransferView<Number> view;

  template <class Real>
  DVR_INLINE TablePosition<Real> find(const Real& value) const {
    using P = Plain<Real>;
    const Real coordinate = table_coordinate(view, value), knot = saturate(coordinate) * Real(view.count - 1);
    const auto whole = whole_part(plain(knot));
    return {whole.index, knot - Real(whole.number),
            select(plain(coordinate) >= P(0), P(view.scale * (view.count - 1)), P(0))};
  }

  template <class Real>
  DVR_INLINE Shade<Real> shade(const TablePosition<Real>& at) const {
    return shade_segment(view, at);
  }

  template <class Real, class Add>
  DVR_INLINE void spread(const TablePosition<Real>& at, Add add) const {
    spread_over_ends(at.segment, at.fraction, add);
  }
};

/// The first and the last segment are flat, and reach to infinity. A slot is one end of one segment.
template <class Number>
struct UnevenTable {
  TransferView<Number> view;

  template <class Real>
  DVR_INLINE TablePosition<Real> find(const Real& value) const {
    const auto bin = saturate(table_coordinate(view, plain(value))) * Plain<Real>(view.last_bin);
    auto segment = load(view.bins, whole_part(bin).index);
    Rgba<Real> span = load(view.rows + 2, segment * TransferView<Number>::rows_per_segment);
    while (any(plain(value) >= plain(span.b))) {  // only in the few bins that hold a knot
      segment = select(plain(value) >= plain(span.b), segment + 1, segment);
      span = load(view.rows + 2, segment * TransferView<Number>::rows_per_segment);
    }
    const Real fraction = (value - span.r) * span.g;
    return {segment, with_value(fraction, saturate(plain(fraction))), plain(span.g)};
  }

  template <class Real>
  DVR_INLINE Shade<Real> shade(const TablePosition<Real>& at) const {
    return shade_segment(view, at);
  }

  template <class Real, class Add>
  DVR_INLINE void spread(const TablePosition<Real>& at, Add add) const {
    spread_over_ends(at.segment * 2, at.fraction, add);
  }
};

/// An uneven table whose one sloped segment is held in registers. Its third row ends in the greatest fraction: 1, or
/// infinity for a ramp that goes on rising. Both ends count as sloped, give or take rounding, so that air can fill.
template <class Number>
struct Ramp {
  Rgba<Number> first, rise, span;

  DVR_INLINE Ramp(const TransferView<Number>& view) : first(view.rows[3]), rise(view.rows[4]), span(view.rows[5]) {}

  template <class Real>
  DVR_INLINE TablePosition<Real> find(const Real& value) const {
    using P = Plain<Real>;
    const Real fraction = (value - Real(span.r)) * Real(span.g);
    const P x = plain(fraction), clamped = min(max(x, P(0)), plain(Real(span.a)));
    const auto sloped = abs(x - clamped) <= P(1e-6F);
    return {to_index(select(sloped, P(1), clamped * P(2))), with_value(select(sloped, fraction, Real(0)), clamped),
            select(sloped, plain(Real(span.g)), P(0))};
  }

  template <class Real>
  DVR_INLINE Shade<Real> shade(const TablePosition<Real>& at) const {
    return {mul_add(at.fraction, rgba<Real>(rise), rgba<Real>(first)), rgba<Real>(rise) * Real(at.per_value)};
  }

  template <class Real, class Add>
  DVR_INLINE void spread(const TablePosition<Real>& at, Add add) const {
    spread_over_ends(at.segment * 2, at.fraction, add);
  }
};

/// A peak ends where it has fallen to 2^-40, at 7.4 widths: far below a float's precision, and space beyond it can be
/// skipped exactly.
inline constexpr float gaussian_cutoff = 40;

/// A peak's two rows are its colour and absorption, and (centre, sharpness, unused, unused) in values. Its shape is
/// 2^-u^2 with u = (value - centre) * sharpness, and its three slots take that times 1, u and u^2.
template <class Number>
struct Gaussians {
  TransferView<Number> view;

  template <class Real>
  DVR_INLINE TablePosition<Real> find(const Real& value) const {
    return {to_index(Plain<Real>(0)), value, Plain<Real>(1)};
  }

  template <class Real>
  DVR_INLINE Shade<Real> shade(const TablePosition<Real>& at) const {
    Shade<Real> sum{zero_rgba<Real>(), zero_rgba<Real>()};
    for (int peak = 0; peak < view.count; ++peak) {
      const Rgba<Real> color = rgba<Real>(rows(peak)[0]);
      const Real u = distance(peak, at.fraction), height = bell(u);
      sum.sample = mul_add(height, color, sum.sample);
      sum.slope = mul_add(height * u * Real(rows(peak)[1].g) * Real(-2 / log2_e), color, sum.slope);
    }
    return sum;
  }

  template <class Real, class Add>
  DVR_INLINE void spread(const TablePosition<Real>& at, Add add) const {
    for (int peak = 0; peak < view.count; ++peak) {
      const Real u = distance(peak, at.fraction), height = bell(u);
      if (!any(height > Real(0))) continue;
      add(at.segment + 3 * peak, height);
      add(at.segment + (3 * peak + 1), height * u);
      add(at.segment + (3 * peak + 2), height * u * u);
    }
  }

  DVR_INLINE const Rgba<Number>* rows(int peak) const { return view.rows + peak * TransferView<Number>::rows_per_peak; }

  template <class Real>
  DVR_INLINE Real distance(int peak, const Real& value) const {
    const Rgba<Number> shape = rows(peak)[1];
    return (value - Real(shape.r)) * Real(shape.g);
  }

  template <class Real>
  DVR_INLINE static Real bell(const Real& u) {
    const Real exponent = u * u;
    return select(plain(exponent) < Plain<Real>(gaussian_cutoff), pow2(-exponent), Real(0));
  }
};

/// Whichever of the functions above the view names.
template <class Number>
struct AnyTransfer {
  TransferView<Number> view;

  template <class Action>
  DVR_INLINE auto with_kind(Action action) const {
    if (view.kind == TransferKind::even_table) return action(EvenTable<Number>{view});
    if (view.kind == TransferKind::uneven_table) return action(UnevenTable<Number>{view});
    if (view.kind == TransferKind::ramp) return action(Ramp<Number>{view});
    return action(Gaussians<Number>{view});
  }

  template <class Real>
  DVR_INLINE TablePosition<Real> find(const Real& value) const {
    return with_kind([&](const auto& transfer) DVR_INLINE_LAMBDA { return transfer.find(value); });
  }

  template <class Real>
  DVR_INLINE Shade<Real> shade(const TablePosition<Real>& at) const {
    return with_kind([&](const auto& transfer) DVR_INLINE_LAMBDA { return transfer.shade(at); });
  }

  template <class Real, class Add>
  DVR_INLINE void spread(const TablePosition<Real>& at, Add add) const {
    with_kind([&](const auto& transfer) DVR_INLINE_LAMBDA { transfer.spread(at, add); });
  }
};

/// The voxels hold colour and absorption themselves.
template <class Number>
struct Preshaded {
  TransferView<Number> view;

  template <class Real>
  struct Color {
    Rgba<Real> sample;
  };

  template <class Real>
  DVR_INLINE Color<Real> find(const Rgba<Real>& value) const {
    return {value};
  }

  template <class Real>
  DVR_INLINE Color<Real> shade(const Color<Real>& color) const {
    return color;
  }
};

template <class Transfer, class Value>
DVR_INLINE auto apply(const Transfer& transfer, const Value& value) {
  return transfer.shade(transfer.find(value)).sample;
}

/// From the loss's derivative by a sample to that by the value which was shaded.
template <class Shaded, class Real>
DVR_INLINE auto by_value(const Shaded& shaded, const Rgba<Real>& by_sample, Optics optics) {
  if constexpr (std::is_same_v<Shaded, Shade<Real>>) {
    return optics == Optics::depth_only ? shaded.slope.a * by_sample.a : dot(shaded.slope, by_sample);
  } else {
    return by_sample;
  }
}

DVR_KERNELS_END
#endif
