// Transfer functions: from a field's value to colour and absorption.
//
// Each has three steps. `find` places a value in the function. `shade` gives the colour there, and its slope by the
// value. `backward(at, slots)` is for the derivative by the function itself: it calls `slots.add(slot, weight)` for
// each slot whose sum takes that share of the loss's derivative by the colour. The host chains those sums on to the
// scene's numbers.
#if defined(DIFFDVR_KERNELS_OPTICS_TRANSFER_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_OPTICS_TRANSFER_HPP
#undef DIFFDVR_KERNELS_OPTICS_TRANSFER_HPP
#else
#define DIFFDVR_KERNELS_OPTICS_TRANSFER_HPP
#endif

#include "kernels/math/dual.hpp"
#include "kernels/math/rgba.hpp"
#include "kernels/optics/views.hpp"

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
  Rgba<Real> color, slope;

  /// From the loss's derivative by the colour to that by the value.
  DVR_INLINE Real d_value(const Rgba<Real>& d_color, Optics optics) const {
    return optics == Optics::depth_only ? slope.a * d_color.a : dot(slope, d_color);
  }
};

template <class Real>
DVR_INLINE Shade<Real> shade_between(const Rgba<Real>& start, const Rgba<Real>& rise, const TablePosition<Real>& at) {
  return {mul_add(at.fraction, rise, start), rise * Real(at.per_value)};
}

template <class Real, class Number>
DVR_INLINE Shade<Real> shade_segment(const TransferView<Number>& table, const TablePosition<Real>& at) {
  const auto row = at.segment * TransferView<Number>::rows_per_segment;
  const Rgba<Real> rise = load(table.rows + 1, row), start = load(table.rows, row);
  return shade_between(start, rise, at);
}

template <class Real, class Slots>
DVR_INLINE void add_to_ends(const Index<Real>& first_slot, const Real& fraction, const Slots& slots) {
  slots.add(first_slot, Real(1) - fraction);
  slots.add(first_slot + 1, fraction);
}

template <class Real, class Number>
DVR_INLINE Real table_coordinate(const TransferView<Number>& table, const Real& value) {
  return mul_add(value, Real(table.scale), Real(table.offset));
}

/// The last segment starts at the last knot, so that a clamped value needs no case of its own. A slot is a knot.
template <class Number>
struct EvenTable {
  static constexpr bool serves(TransferKind kind) { return kind == TransferKind::even_table; }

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

  template <class Real, class Slots>
  DVR_INLINE void backward(const TablePosition<Real>& at, const Slots& slots) const {
    add_to_ends(at.segment, at.fraction, slots);
  }
};

/// The first and the last segment are flat, and have no outer end. A slot is one end of one segment.
template <class Number>
struct UnevenTable {
  static constexpr bool serves(TransferKind kind) { return kind == TransferKind::uneven_table; }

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
    return within(segment, span, value);
  }

  /// The value's segment again, found without the bins.
  template <class P>
  DVR_INLINE Index<P> ends_passed(const P& value) const {
    P passed(0);
    for (int segment = 0; segment < view.count - 1; ++segment) {
      const P end(view.rows[segment * TransferView<Number>::rows_per_segment + 2].b);
      passed = passed + select(value >= end, P(1), P(0));
    }
    return whole_part(passed).index;
  }

  /// `span` is the segment's third row.
  template <class Real>
  DVR_INLINE static TablePosition<Real> within(const Index<Real>& segment, const Rgba<Real>& span, const Real& value) {
    const Real fraction = (value - span.r) * span.g;
    return {segment, with_value(fraction, saturate(plain(fraction))), plain(span.g)};
  }

  template <class Real>
  DVR_INLINE Shade<Real> shade(const TablePosition<Real>& at) const {
    return shade_segment(view, at);
  }

  template <class Real, class Slots>
  DVR_INLINE void backward(const TablePosition<Real>& at, const Slots& slots) const {
    add_to_ends(at.segment * 2, at.fraction, slots);
  }
};

/// An uneven table whose one sloped segment is held in registers. Its third row ends in the greatest fraction: 1, or
/// infinity for a ramp that goes on rising. Both ends count as sloped, give or take rounding, so that empty
/// voxels get a gradient.
template <class Number>
struct Ramp {
  static constexpr bool serves(TransferKind kind) { return kind == TransferKind::ramp; }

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

  template <class Real, class Slots>
  DVR_INLINE void backward(const TablePosition<Real>& at, const Slots& slots) const {
    add_to_ends(at.segment * 2, at.fraction, slots);
  }
};

/// A peak ends where it has fallen to 2^-40, at 7.4 widths: far below a float's precision, and space beyond it can be
/// skipped exactly.
inline constexpr float gaussian_cutoff = 40;

/// A peak's two rows are its colour and absorption, and (centre, sharpness, unused, unused) in values. Its shape is
/// 2^-u^2 with u = (value - centre) * sharpness, and its three slots take that times 1, u and u^2.
template <class Number>
struct Gaussians {
  static constexpr bool serves(TransferKind kind) { return kind == TransferKind::gaussians; }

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
      sum.color = mul_add(height, color, sum.color);
      sum.slope = mul_add(height * u * Real(rows(peak)[1].g) * Real(-2 / log2_e), color, sum.slope);
    }
    return sum;
  }

  template <class Real, class Slots>
  DVR_INLINE void backward(const TablePosition<Real>& at, const Slots& slots) const {
    for (int peak = 0; peak < view.count; ++peak) {
      const Real u = distance(peak, at.fraction), height = bell(u);
      if (!any(height > Real(0))) continue;
      slots.add(at.segment + 3 * peak, height);
      slots.add(at.segment + (3 * peak + 1), height * u);
      slots.add(at.segment + (3 * peak + 2), height * u * u);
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
  static constexpr bool serves(TransferKind kind) { return kind != TransferKind::preshaded; }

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

  template <class Real, class Slots>
  DVR_INLINE void backward(const TablePosition<Real>& at, const Slots& slots) const {
    with_kind([&](const auto& transfer) DVR_INLINE_LAMBDA { transfer.backward(at, slots); });
  }
};

/// For a field that holds colour and absorption itself.
template <class Number>
struct Preshaded {
  static constexpr bool serves(TransferKind kind) { return kind == TransferKind::preshaded; }

  TransferView<Number> view;

  template <class Real>
  struct Color {
    Rgba<Real> color;

    DVR_INLINE Rgba<Real> d_value(const Rgba<Real>& d_color, Optics /*optics*/) const { return d_color; }
  };

  template <class Real>
  DVR_INLINE Color<Real> find(const Rgba<Real>& value) const {
    return {value};
  }

  template <class Real>
  DVR_INLINE Color<Real> shade(const Color<Real>& at) const {
    return at;
  }
};

template <class Transfer, class Value>
DVR_INLINE auto apply(const Transfer& transfer, const Value& value) {
  return transfer.shade(transfer.find(value)).color;
}

DVR_KERNELS_END
#endif
