// optimize-pose, for a scene with a deformation.
#pragma once

#include "workflows/run/session.hpp"

namespace diffdvr {

Result find_bones(Session& session);

}  // namespace diffdvr
