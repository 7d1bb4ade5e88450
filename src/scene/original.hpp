#pragma once

#include "scene/scene_file.hpp"

namespace diffdvr {

/// A settings file of the original DiffDVR as a scene file in the same folder would hold it. docs/original.md has the
/// rules. The volume is not read: what depends on it is left to `Placement::original` and `original_step`.
Json convert_original(const Json& json);

}  // namespace diffdvr
