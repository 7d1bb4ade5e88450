// The scene that `init` would write, for a caller that keeps it in memory.
#pragma once

#include "workflows/context.hpp"
#include "workflows/options.hpp"

namespace diffdvr {

struct SceneText {
  std::string text;
  std::string kind;  ///< what the inputs were taken for
  std::string_view next_command = "render";
};

/// For the options' inputs, as a file in `folder`.
SceneText initial_scene(const Options& options, const Context& context, const std::filesystem::path& folder);

/// scan.nii.gz gives scan.json. A folder, or a pattern for its slices, gives the folder's name.
std::filesystem::path scene_name(const std::filesystem::path& volume);

}  // namespace diffdvr
