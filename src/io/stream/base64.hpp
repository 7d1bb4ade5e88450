#pragma once

#include <string>
#include <string_view>

namespace diffdvr {

/// Padded, and on one line.
std::string to_base64(std::string_view bytes);

}  // namespace diffdvr
