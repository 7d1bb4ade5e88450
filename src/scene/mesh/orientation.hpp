// Telling a closed mesh's inside from its outside, however its file winds it.
#pragma once

#include <cstdint>

#include "io/mesh/mesh.hpp"

namespace diffdvr {

/// Winds every triangle counter-clockwise as seen from outside the solid, and returns 0. A shell that lies wholly in a
/// solid is a cavity, and one in a cavity is solid again; shells that cross each other are both solid.
/// A mesh that is not closed stays as it is, and the result counts the edges that are on its border, or that no winding
/// suits.
std::int64_t orient_outward(Mesh& mesh);

}  // namespace diffdvr
