// Transfer functions: from a sampled value to colour and absorption.
#if defined(DIFFDVR_KERNELS_TRANSFER_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_TRANSFER_HPP
#undef DIFFDVR_KERNELS_TRANSFER_HPP
#else
#define DIFFDVR_KERNELS_TRANSFER_HPP
#endif

#include "kernels/rgba.hpp"

DVR_KERNELS_BEGIN

/// Where a value falls in a table. A segment's three rows are its value at the start, its rise to the end, and
/// (start, 1 / width, end, unused) in values.
template <class Real>
struct TablePosition {
  decltype(to_index(std::declval<Plain<Real>>())) segment;
  Real fraction;
};

template <class Real, class Number>
DVR_INLINE Rgba<Real> table_value(const TransferView<Number>& table, const TablePosition<Real>& at) {
  const auto row = at.segment * TransferView<Number>::rows_per_segment;
  return mul_add(at.fraction, load(table.rows + 1, row), load(table.rows, row));
}

template <class Real, class Number>
DVR_INLINE Real table_coordinate(const TransferView<Number>& table, const Real& value) {
  return mul_add(value, Real(table.scale), Real(table.offset));
}

/// The last segment starts at the last knot, so that a clamped value needs no case of its own.
template <class Number>
struct EvenTable {
  TransferView<Number> view;

  template <class Real>
  DVR_INLINE TablePosition<Real> find(const Real& value) const {
    const Real knot = saturate(table_coordinate(view, value)) * Real(view.count - 1);
    const auto whole = whole_part(plain(knot));
    return {whole.index, knot - Real(whole.number)};
  }

  template <class Real>
  DVR_INLINE Rgba<Real> operator()(const Real& value) const {
    return table_value(view, find(value));
  }
};

/// The first and the last segment are flat, and reach to infinity.
template <class Number>
struct UnevenTable {
  TransferView<Number> view;

  template <class Real>
  DVR_INLINE TablePosition<Real> find(const Real& value) const {
    const auto bin = saturate(table_coordinate(view, plain(value))) * Plain<Real>(TransferView<Number>::last_bin);
    auto segment = load(view.bins, whole_part(bin).index);
    auto span = load(view.rows + 2, segment * TransferView<Number>::rows_per_segment);
    while (any(value >= span.b)) {  // only in the few bins that hold a knot
      segment = select(value >= span.b, segment + 1, segment);
      span = load(view.rows + 2, segment * TransferView<Number>::rows_per_segment);
    }
    const Real fraction = (value - span.r) * span.g;
    return {segment, with_value(fraction, saturate(plain(fraction)))};
  }

  template <class Real>
  DVR_INLINE Rgba<Real> operator()(const Real& value) const {
    return table_value(view, find(value));
  }
};

/// A peak ends where it has fallen to 2^-40, at 7.4 widths: far below a float's precision, and space beyond it can be
/// skipped exactly.
inline constexpr float gaussian_cutoff = 40;

/// A peak's two rows are its colour and absorption, and (centre, sharpness, unused, unused) in values. Its shape is
/// 2^-((value - centre) * sharpness)^2.
template <class Number>
struct Gaussians {
  TransferView<Number> view;

  template <class Real>
  DVR_INLINE static Real bell(const Real& distance) {
    const Real exponent = distance * distance;
    return select(exponent < Real(gaussian_cutoff), pow2(-exponent), Real(0));
  }

  template <class Real>
  DVR_INLINE Rgba<Real> operator()(const Real& value) const {
    Rgba<Real> sum = zero_rgba<Real>();
    for (int peak = 0; peak < view.count; ++peak) {
      const Rgba<Number>* rows = view.rows + peak * TransferView<Number>::rows_per_peak;
      const Rgba<Real> shape = rgba<Real>(rows[1]);
      sum = mul_add(bell((value - shape.r) * shape.g), rgba<Real>(rows[0]), sum);
    }
    return sum;
  }
};

/// Whichever of the functions above the view names.
template <class Number>
struct AnyTransfer {
  TransferView<Number> view;

  template <class Real>
  DVR_INLINE Rgba<Real> operator()(const Real& value) const {
    if (view.kind == TransferKind::even_table) return EvenTable<Number>{view}(value);
    if (view.kind == TransferKind::uneven_table) return UnevenTable<Number>{view}(value);
    return Gaussians<Number>{view}(value);
  }
};

/// The voxels hold colour and absorption themselves.
template <class Number>
struct Preshaded {
  TransferView<Number> view;

  template <class Real>
  DVR_INLINE Rgba<Real> operator()(const Rgba<Real>& value) const {
    return value;
  }
};

DVR_KERNELS_END
#endif
