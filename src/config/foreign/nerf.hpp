// The cameras of NeRF's transforms.json.
#pragma once

#include "config/scene_json.hpp"
#include "config/views_file.hpp"

namespace diffdvr {

/// The frames of a NeRF transforms.json that lies in `folder`, as pinhole cameras for the images at hand.
ImageViews nerf_views(const Json& json, const std::filesystem::path& folder);

}  // namespace diffdvr
