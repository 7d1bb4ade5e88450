// A picture for the editor's page. It is cut into bands, each a PNG, so that all cores encode it.
#pragma once

#include <string>
#include <vector>

#include "core/image.hpp"

namespace diffdvr {

/// From the top down.
using Bands = std::vector<std::string>;

Bands encode_bands(const Image& image);

}  // namespace diffdvr
