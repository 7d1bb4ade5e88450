// The encodings without weights. Each tells a visitor its columns' values, and their slopes by the inputs.
// Frequencies: Mildenhall and others, "NeRF", 2020. One-blob: Mueller and others, "Neural Importance Sampling", 2019.
// Triangle waves: Mueller and others, "Real-time Neural Radiance Caching for Path Tracing", 2021.
#if defined(DIFFDVR_KERNELS_NEURAL_FIXED_ENCODINGS_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_NEURAL_FIXED_ENCODINGS_HPP
#undef DIFFDVR_KERNELS_NEURAL_FIXED_ENCODINGS_HPP
#else
#define DIFFDVR_KERNELS_NEURAL_FIXED_ENCODINGS_HPP
#endif

#include "kernels/neural/lanes.hpp"

DVR_KERNELS_BEGIN

/// Stores the values. Columns and inputs count from the part's first.
template <class Real>
struct ValueWriter {
  const EncodingJob& job;
  Points<Real> at;
  int first_column;

  DVR_INLINE void value(int column, const Real& x) const { at.set(job.features, first_column + column, x); }
  DVR_INLINE void slope(int /*column*/, int /*input*/, const Real& /*x*/) const {}
};

/// Adds to `d_points`.
template <class Real>
struct SlopeChainer {
  const EncodingJob& job;
  Points<Real> at;
  int first_column;

  DVR_INLINE void value(int /*column*/, const Real& /*x*/) const {}
  DVR_INLINE void slope(int column, int input, const Real& x) const {
    at.add(job.d_points, job.part.first_input + input, x * at.get(job.d_features, first_column + column));
  }
};

template <class Real, class Visitor>
DVR_INLINE void visit_frequencies(int count, int input, const Real& x, const Visitor& visitor) {
  float rate = 0.5F;  // turns for each unit
  for (int column = 2 * count * input; column < 2 * count * (input + 1); column += 2, rate *= 2) {
    const Real turns = x * Real(rate) - Real(floor(plain(x) * Plain<Real>(rate)));
    const Real sine = sine_of_turns(turns), cosine = sine_of_turns(turns + Real(0.25F));
    const Real speed(2 * std::numbers::pi_v<float> * rate);
    visitor.value(column, sine);
    visitor.value(column + 1, cosine);
    visitor.slope(column, input, cosine * speed);
    visitor.slope(column + 1, input, -sine * speed);
  }
}

template <class Real, class Visitor>
DVR_INLINE void visit_triangle_waves(int count, int input, const Real& x, const Visitor& visitor) {
  float rate = 0.5F;
  for (int wave = 0; wave < count; ++wave, rate *= 2) {
    const Real turns = x * Real(rate) + Real(0.25F * static_cast<float>(wave));
    const Real offset = turns - Real(floor(plain(turns))) - Real(0.5F);
    const Real steepness = select(plain(offset) < Plain<Real>(0), Real(-4), Real(4));
    visitor.value(count * input + wave, offset * steepness - Real(1));
    visitor.slope(count * input + wave, input, steepness * Real(rate));
  }
}

/// How much of a quartic blob about x, one bin wide to each side, lies below an edge. It wraps around [0, 1].
template <class Real>
struct BlobShare {
  Real value, slope;

  DVR_INLINE BlobShare(int bins, int edge, const Real& x) : value(0), slope(0) {
    for (int turn = -1; turn <= 1; ++turn) {
      const Real u = min(max(Real(edge + turn * bins) - x * Real(bins), Real(-1)), Real(1)), square = u * u;
      value = value + Real(0.5F) + u * (Real(15) + square * (square * Real(3) - Real(10))) * Real(1.0F / 16);
      slope = slope - (Real(1) - square) * (Real(1) - square) * Real(15.0F / 16 * static_cast<float>(bins));
    }
  }
};

template <class Real, class Visitor>
DVR_INLINE void visit_blob(int bins, int input, const Real& x, const Visitor& visitor) {
  BlobShare<Real> below(bins, 0, x);
  for (int bin = 0; bin < bins; ++bin) {
    const bool is_last = bin + 1 == bins;
    const BlobShare<Real> above(bins, is_last ? 0 : bin + 1, x);
    visitor.value(bins * input + bin, above.value - below.value + Real(is_last ? 1 : 0));
    visitor.slope(bins * input + bin, input, above.slope - below.slope);
    below = above;
  }
}

/// Real spherical harmonics, as polynomials. That of band l and order +-a is a constant, times the a-th derivative of
/// Legendre's P_l at z, times the real or the imaginary part of (x + iy)^a.
template <class Real, class Visitor>
DVR_INLINE void visit_harmonics(int bands, const Real& x, const Real& y, const Real& z, const Visitor& visitor) {
  Real real(1), imaginary(0), d_real(0), d_imaginary(0);  // the power, and its slope by x
  float first_derivative = 1, factorial = 1;              // (2a - 1)!!, and (2a)!
  for (int a = 0; a < bands; ++a) {
    Real legendre(first_derivative), d_legendre(0), before(0), d_before(0);
    float ratio = factorial;  // (l + a)! / (l - a)!
    for (int l = a; l < bands; ++l) {
      const float size =
          std::sqrt(static_cast<float>((a == 0 ? 1 : 2) * (2 * l + 1)) / (4 * std::numbers::pi_v<float> * ratio));
      const Real factor(a % 2 == 0 ? size : -size),
          twice = factor * Real(2);  // x, y and z span twice the inputs' range
      const auto tell = [&](int column, const Real& part, const Real& by_x, const Real& by_y) DVR_INLINE_LAMBDA {
        visitor.value(column, factor * legendre * part);
        visitor.slope(column, 0, twice * legendre * by_x);
        visitor.slope(column, 1, twice * legendre * by_y);
        visitor.slope(column, 2, twice * d_legendre * part);
      };
      tell(l * l + l + a, real, d_real, -d_imaginary);
      if (a > 0) tell(l * l + l - a, imaginary, d_imaginary, d_real);

      const Real rise(2 * l + 1), fall(l + a), share(1.0F / static_cast<float>(l + 1 - a));
      const Real next = (rise * z * legendre - fall * before) * share;
      const Real d_next = (rise * (legendre + z * d_legendre) - fall * d_before) * share;
      before = legendre;
      d_before = d_legendre;
      legendre = next;
      d_legendre = d_next;
      ratio *= static_cast<float>(l + 1 + a) / static_cast<float>(l + 1 - a);
    }
    d_real = real * Real(a + 1);
    d_imaginary = imaginary * Real(a + 1);
    const Real next_real = real * x - imaginary * y;
    imaginary = real * y + imaginary * x;
    real = next_real;
    first_derivative *= static_cast<float>(2 * a + 1);
    factorial *= static_cast<float>((2 * a + 1) * (2 * a + 2));
  }
}

template <template <class> class Visitor, class Real>
DVR_INLINE void visit_columns(const EncodingJob& job, const Points<Real>& at) {
  using enum EncodingPart::Kind;
  const EncodingPart& part = job.part;
  const Visitor<Real> visitor{job, at, part.first_column + (part.kind == harmonics ? part.padding : 0)};
  const auto input = [&](int index) DVR_INLINE_LAMBDA { return at.get(job.points, part.first_input + index); };
  if (part.kind == harmonics) {
    const auto centered = [&](int index) DVR_INLINE_LAMBDA { return input(index) * Real(2) - Real(1); };
    return visit_harmonics(part.count, centered(0), centered(1), centered(2), visitor);
  }
  for (int index = 0; part.columns > 0 && index < part.inputs; ++index) {
    const Real x = input(index);
    if (part.kind == frequency) visit_frequencies(part.count, index, x, visitor);
    if (part.kind == triangle_wave) visit_triangle_waves(part.count, index, x, visitor);
    if (part.kind == one_blob) visit_blob(part.count, index, x, visitor);
    if (part.kind != identity) continue;
    visitor.value(index, x * Real(part.scale) + Real(part.offset));
    visitor.slope(index, index, Real(part.scale));
  }
}

/// The sum or product of one column of each operand, but for the operand `left_out`.
template <class Real>
DVR_INLINE Real reduced(const EncodingJob& job, const Points<Real>& at, int column, int left_out = -1) {
  const bool is_sum = job.part.kind == EncodingPart::Kind::sum;
  Real result(is_sum ? 0 : 1);
  for (int operand = 0; operand < job.part.count; ++operand) {
    if (operand == left_out) continue;
    const Real x = at.get(job.features, job.part.first_operand + operand * job.part.columns + column);
    result = is_sum ? result + x : result * x;
  }
  return result;
}

/// All that no table goes into: a grid's padding, or the whole of any other part.
template <class Real>
DVR_INLINE void encode_fixed(const EncodingJob& job, const Points<Real>& at) {
  const EncodingPart& part = job.part;
  const bool is_grid = part.kind == EncodingPart::Kind::grid;
  const int first_padding = part.first_column + (part.kind == EncodingPart::Kind::harmonics ? 0 : part.columns);
  for (int i = 0; i < part.padding; ++i) at.set(job.features, first_padding + i, Real(is_grid ? 0 : 1));
  if (is_grid) return;
  if (!part.is_reduction()) return visit_columns<ValueWriter>(job, at);
  for (int column = 0; column < part.columns; ++column)
    at.set(job.features, part.first_column + column, reduced(job, at, column));
}

/// Of any part but a grid. A sum or product hands its derivative on to its operands' columns.
template <class Real>
DVR_INLINE void fixed_backward(const EncodingJob& job, const Points<Real>& at) {
  const EncodingPart& part = job.part;
  if (!part.is_reduction()) return visit_columns<SlopeChainer>(job, at);
  for (int column = 0; column < part.columns; ++column) {
    const Real d = at.get(job.d_features, part.first_column + column);
    for (int operand = 0; operand < part.count; ++operand) {
      at.set(job.d_features, part.first_operand + operand * part.columns + column,
             part.kind == EncodingPart::Kind::sum ? d : d * reduced(job, at, column, operand));
    }
  }
}

DVR_KERNELS_END
#endif
