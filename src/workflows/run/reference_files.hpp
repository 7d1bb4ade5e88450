// A scene's `reference`, brought to the device.
#pragma once

#include "config/loaded_scene.hpp"
#include "config/sources/part_source.hpp"
#include "device/device.hpp"
#include "render/view.hpp"

namespace diffdvr {

class Projections;

struct ReferenceViews {
  std::vector<View> views;
  std::vector<View> held_out;                ///< for judging a result, and not among `views`
  std::vector<std::filesystem::path> files;  ///< that were read
  std::vector<std::string> warnings;
};

/// The scene's views, each with its reference if the scene has one. Errors name the scene and the key.
ReferenceViews load_references(Device& device, const LoadedScene& loaded, const VolumeRoom& room = {});

/// The views that its file lists, without references.
std::vector<View> scene_views(const LoadedScene& loaded);
/// The same, with the projections' pixels.
std::vector<View> projection_views(const LoadedScene& loaded, const Projections& projections);

}  // namespace diffdvr
