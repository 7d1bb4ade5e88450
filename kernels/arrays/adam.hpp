// Adam: Kingma and Ba, "Adam: A Method for Stochastic Optimization", 2015.
#pragma once

#include <cmath>

#include "kernels/lanes.hpp"

namespace diffdvr {

/// The constants of one update.
template <class Real>
struct Adam {
  Real mean_memory, square_memory;  ///< beta 1 and beta 2
  Real rate;                        ///< with the correction for the moments' start at zero

  /// For update `index`, from 0, since the moments were zero.
  static Adam at(int index, double rate, double mean_memory, double square_memory) {
    const double correction =
        std::sqrt(1 - std::pow(square_memory, index + 1)) / (1 - std::pow(mean_memory, index + 1));
    return {static_cast<Real>(mean_memory), static_cast<Real>(square_memory), static_cast<Real>(rate * correction)};
  }

  /// How far to move. With no epsilon to speak of, that does not depend on the scale of the loss.
  DVR_INLINE Real step(Real derivative, Real& mean, Real& square) const {
    mean = mix(derivative, mean, mean_memory);
    square = mix(derivative * derivative, square, square_memory);
    return -rate * mean / sqrt(square + Real(1e-36));
  }
};

}  // namespace diffdvr
