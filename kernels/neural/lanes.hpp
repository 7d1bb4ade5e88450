// What neural models ask of a lane type beyond kernels/math/lanes.hpp, here for float. A lane is a point of a batch.
// kernels/cpu/neural_lanes.hpp has the same for packets.
#if defined(DIFFDVR_KERNELS_NEURAL_LANES_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_NEURAL_LANES_HPP
#undef DIFFDVR_KERNELS_NEURAL_LANES_HPP
#else
#define DIFFDVR_KERNELS_NEURAL_LANES_HPP
#endif

#include "kernels/math/dual.hpp"
#include "kernels/neural/jobs.hpp"

DVR_KERNELS_BEGIN

DVR_INLINE void load_lanes(const float* first, float& x) { x = *first; }
DVR_INLINE void store_lanes(float* first, float x) { *first = x; }

/// sin(2 pi x)
DVR_INLINE float sine_of_turns(float x) {
#ifdef __CUDA_ARCH__
  return sinpif(2 * x);
#else
  return std::sin(2 * std::numbers::pi_v<float> * (x - std::round(x)));
#endif
}

DVR_INLINE float log_one_plus(float x) { return std::log1p(x); }

/// Rows of a table are found in 32 bits that wrap around.
DVR_INLINE std::uint32_t to_row(float whole) { return static_cast<std::uint32_t>(static_cast<int>(whole)); }
DVR_INLINE std::uint32_t remainder_of(std::uint32_t row, std::uint32_t rows) { return row < rows ? row : row % rows; }

template <class P>
DVR_INLINE Dual<P> sine_of_turns(const Dual<P>& x) {
  return {sine_of_turns(x.value), x.tangent * sine_of_turns(x.value + P(0.25F)) * P(2 * std::numbers::pi)};
}

template <class P>
DVR_INLINE void load_column(const Columns& all, std::int64_t place, P& x) {
  load_lanes(all.values + place, x);
}

template <class P>
DVR_INLINE void load_column(const Columns& all, std::int64_t place, Dual<P>& x) {
  load_lanes(all.values + place, x.value);
  load_lanes(all.tangents + place, x.tangent);
}

template <class P>
DVR_INLINE void store_column(const Columns& all, std::int64_t place, const P& x) {
  store_lanes(all.values + place, x);
}

template <class P>
DVR_INLINE void store_column(const Columns& all, std::int64_t place, const Dual<P>& x) {
  store_lanes(all.values + place, x.value);
  store_lanes(all.tangents + place, x.tangent);
}

/// The points from `first` on, one in each lane.
template <class Real>
struct Points {
  std::int64_t first;

  DVR_INLINE Real get(const Columns& all, int column) const {
    Real x;
    load_column(all, all.place(column, first), x);
    return x;
  }
  DVR_INLINE void set(const Columns& all, int column, const Real& x) const {
    store_column(all, all.place(column, first), x);
  }
  DVR_INLINE void add(const Columns& all, int column, const Real& x) const { set(all, column, get(all, column) + x); }
};

/// What a derivative by the weights sums: for a second derivative, the tangent.
template <class P>
DVR_INLINE P summed_part(const P& x) {
  return x;
}

template <class P>
DVR_INLINE P summed_part(const Dual<P>& x) {
  return x.tangent;
}

DVR_KERNELS_END
#endif
