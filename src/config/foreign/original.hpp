// The settings files of the original DiffDVR.
#pragma once

#include "config/scene_json.hpp"

namespace diffdvr {

/// A settings file of the original DiffDVR as a scene file in the same folder would hold it. docs/original.md has the
/// rules. The volume is not read: what depends on it is left to `Placement::original` and `original_step`.
Json convert_original(const Json& json);

}  // namespace diffdvr
