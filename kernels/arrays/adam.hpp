// Adam: Kingma and Ba, "Adam: A Method for Stochastic Optimization", 2015.
#pragma once

#include <cmath>

#include "kernels/math/lanes.hpp"

namespace diffdvr {

/// The constants of one update.
template <class Real>
struct Adam {
  Real beta1, beta2;
  Real rate;  ///< with the correction for the moments' start at zero

  /// For update `index`, from 0, since the moments were zero.
  static Adam at(int index, double rate, double beta1, double beta2) {
    const double correction = std::sqrt(1 - std::pow(beta2, index + 1)) / (1 - std::pow(beta1, index + 1));
    return {static_cast<Real>(beta1), static_cast<Real>(beta2), static_cast<Real>(rate * correction)};
  }

  /// How far to move. With no epsilon to speak of, that does not depend on the scale of the loss.
  DVR_INLINE Real step(Real derivative, Real& mean, Real& square) const {
    mean = mix(derivative, mean, beta1);
    square = mix(derivative * derivative, square, beta2);
    return -rate * mean / sqrt(square + Real(1e-36));
  }
};

}  // namespace diffdvr
