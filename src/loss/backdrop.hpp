// What a reference image shows behind its object. A screenshot or a with_reference_images is opaque there, and a fit to
// it fills empty space with fog unless the scene has the same background.
#pragma once

#include <optional>
#include <string>

#include "core/geometry.hpp"
#include "core/image.hpp"

namespace diffdvr {

/// A warning, if the image's border shows a background that the scene lacks. Pixels that hold NaN do not count.
std::optional<std::string> background_mismatch(const Image& reference, const std::optional<Vec3d>& background);

}  // namespace diffdvr
