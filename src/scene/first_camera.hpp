#pragma once

#include "scene/value_sample.hpp"

namespace diffdvr {

/// An orbit from a telling side, whose square image is filled by what `function` makes visible of the sample.
Camera first_camera(const ValueSample& sample, const TransferFunction& function, const PlacedVolume& volume);

}  // namespace diffdvr
