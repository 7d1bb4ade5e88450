// views.json: images, each with the camera that took it.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "scene/scene.hpp"

namespace diffdvr {

struct ImageView {
  Camera camera;
  std::filesystem::path image;  ///< ready to open from the working folder; the file holds it relative to itself
};

std::vector<ImageView> read_views(const std::filesystem::path& path);
void write_views(const std::filesystem::path& path, std::span<const ImageView> views);

}  // namespace diffdvr
