// Putting text and images into HTML, SVG and XML.
#pragma once

#include <string>
#include <string_view>

#include "core/image.hpp"

namespace diffdvr {

/// Any bytes as plain text in HTML, SVG or XML, between tags or in a quoted attribute. What XML cannot hold, such as
/// a control character or a byte that is not UTF-8, is spelled out as `\x1b`.
std::string escape(std::string_view text);

/// The image as a `data:` address of a PNG.
std::string data_uri(const Image& image);

}  // namespace diffdvr
