// A neuron's activation, with its slope.
#if defined(DIFFDVR_KERNELS_NEURAL_ACTIVATION_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_NEURAL_ACTIVATION_HPP
#undef DIFFDVR_KERNELS_NEURAL_ACTIVATION_HPP
#else
#define DIFFDVR_KERNELS_NEURAL_ACTIVATION_HPP
#endif

#include "kernels/neural/lanes.hpp"

DVR_KERNELS_BEGIN

template <class P>
struct Activated {
  P value, slope;
};

template <class P>
DVR_INLINE P logistic(const P& x) {
  return P(1) / (P(1) + pow2(min(P(100), x * P(-log2_e))));
}

template <Activation Kind, class P>
DVR_INLINE Activated<P> activate(const P& x) {
  using enum Activation;
  if constexpr (Kind == relu || Kind == leaky_relu) {
    const P slope = select(x > P(0), P(1), P(Kind == relu ? 0 : 0.01F));
    return {x * slope, slope};
  } else if constexpr (Kind == exponential) {
    const P y = pow2(x * P(log2_e));
    return {y, y};
  } else if constexpr (Kind == sine) {
    const P turns = x * P(0.5 / std::numbers::pi);
    return {sine_of_turns(turns), sine_of_turns(turns + P(0.25F))};
  } else if constexpr (Kind == sigmoid) {
    const P y = logistic(x);
    return {y, y * (P(1) - y)};
  } else if constexpr (Kind == tanh) {
    const P y = P(2) * logistic(x + x) - P(1);
    return {y, P(1) - y * y};
  } else if constexpr (Kind == silu) {
    const P gate = logistic(x);
    return {x * gate, gate * (P(1) + x * (P(1) - gate))};
  } else if constexpr (Kind == softplus) {  // ln(1 + e^10x) / 10
    return {max(P(0), x) + log_one_plus(pow2(abs(x) * P(-10 * log2_e))) * P(0.1F), logistic(x * P(10))};
  } else if constexpr (Kind == squareplus) {
    const P root = sqrt(mul_add(x, x, P(0.04F))), y = (x + root) * P(0.5F);
    return {y, y / root};
  } else {
    return {x, P(1)};
  }
}

/// Calls `take(i, activated)` for each of `Count` values. It chooses the kind once for all of them.
template <Activation Kind = Activation::none, class P, int Count, class Take>
DVR_INLINE void activate_each(Activation kind, const P (&x)[Count], Take take) {
  if (kind == Kind) {
    DVR_UNROLL
    for (int i = 0; i < Count; ++i) take(i, activate<Kind>(x[i]));
  } else if constexpr (Kind != Activation::squareplus) {
    activate_each<static_cast<Activation>(static_cast<int>(Kind) + 1)>(kind, x, take);
  }
}

DVR_KERNELS_END
#endif
