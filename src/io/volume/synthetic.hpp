// Volumes made from a formula.
#pragma once

#include <cstdint>

#include "io/volume/volume.hpp"

namespace diffdvr {

/// Numbered as in the original DiffDVR's settings files.
enum class Synthetic : std::uint8_t { marschner_lobb, cube, sphere, inverse_sphere };

/// The function sampled on nodes that span [-1, 1] on each axis. Its values are densities: the nominal range is [0, 1].
Volume make_synthetic(Synthetic kind, const Size3& size);

}  // namespace diffdvr
