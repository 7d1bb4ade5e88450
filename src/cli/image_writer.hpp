#pragma once

#include <functional>
#include <span>
#include <string>

#include "cli/output_folder.hpp"
#include "render/renderer.hpp"

namespace diffdvr {

struct ImageNames {
  std::vector<ImageFormat> formats;
  std::function<std::string(std::int64_t view, ImageFormat)> name = view_name;
};

/// For a file name such as "side.png" or "turn_%04d.exr". Throws if the name cannot serve `view_count` views.
ImageNames names_from_pattern(const std::string& pattern, std::size_t view_count);

/// Renders the views and writes them. The other threads encode while one renders.
void write_views(Renderer& renderer, std::span<const View> views, const OutputFolder& folder, const ImageNames& names);

}  // namespace diffdvr
