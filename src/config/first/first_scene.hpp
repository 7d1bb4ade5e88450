// The scene file that `init` writes for one volume or several.
#pragma once

#include <filesystem>
#include <string>

#include "config/scene_file.hpp"
#include "io/json/json_text.hpp"

namespace diffdvr {

/// `settings` say where the volume was read from, and go into the scene. It has not been downsampled yet, as that
/// depends on what it holds.
struct FirstInput {
  Volume volume;
  VolumeSettings settings;
};

struct FirstScene {
  SceneFile scene;
  std::string kind;  ///< what the volumes were taken for, such as "a CT scan"
  bool is_anatomical = false;
};

/// A scene that shows them well, each as a layer. There are from 1 to `max_layers` + 1.
FirstScene first_scene(std::vector<FirstInput> inputs);
FirstScene first_scene(Volume volume, const VolumeSettings& settings);

/// As a short, commented file in `folder`.
std::string first_scene_text(const FirstScene& first, const std::filesystem::path& folder);

}  // namespace diffdvr
