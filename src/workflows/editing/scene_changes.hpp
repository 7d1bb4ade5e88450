// Carrying what an optimizer or --set did to a scene over to the JSON that its author wrote, which leaves much unsaid.
#pragma once

#include "config/scene_file.hpp"
#include "io/json/json_text.hpp"

namespace diffdvr {

/// The sections that `written` needs in order to differ as `after` does from `before`. One that is to go is null.
Json changed_sections(const Json& written, const SceneFile& before, const SceneFile& after);

/// The same of an optimizer's result, less what the command has only put aside for its own work.
Json found_sections(const Json& written, const SceneFile& start, const SceneFile& found);

}  // namespace diffdvr
