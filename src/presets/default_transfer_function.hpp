// The function of a scene that names none.
#pragma once

#include "scene/scene.hpp"

namespace diffdvr {

/// A function that hides the volume's background and shows the rest, whatever its size in the world.
TransferFunction default_transfer_function(const PlacedVolume& volume);

}  // namespace diffdvr
