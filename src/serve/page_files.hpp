// The files of page/, which the build embeds.
#pragma once

#include <span>
#include <string_view>

namespace diffdvr {

struct PageFile {
  std::string_view name;  ///< from that folder on
  std::span<const unsigned char> bytes;
};

std::span<const PageFile> page_files();

}  // namespace diffdvr
