// views.json: images, each with the camera that took it.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "config/scene_file.hpp"

namespace diffdvr {

struct ImageView {
  Camera camera;
  std::filesystem::path image;  ///< ready to open from the working folder; the file holds it relative to itself
  std::optional<std::filesystem::path> mask;          ///< of this view alone, which only a transforms.json can give
  std::optional<std::filesystem::path> inverse_mask;  ///< likewise; it leaves out the pixels that are not black
};

struct ImageViews {
  std::vector<ImageView> views;
  std::vector<std::string> warnings;
};

/// Also takes a NeRF transforms.json.
ImageViews read_views(const std::filesystem::path& path);
void write_views(const std::filesystem::path& path, std::span<const ImageView> views);

}  // namespace diffdvr
