// The camera that `init` chooses.
#pragma once

#include "scene/values/value_sample.hpp"

namespace diffdvr {

/// Whether the frame holds a few faint or far voxels. They are noise in a scan, but regions among labels.
enum class Strays : std::uint8_t { left_out, kept };

/// An orbit from a telling side. From any side, its square image holds what `function` makes visible of the sample.
Camera first_camera(const ValueSample& sample, const TransferFunction& function, const PlacedVolume& volume,
                    Strays strays);

}  // namespace diffdvr
