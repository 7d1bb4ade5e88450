#pragma once

#include <cstdint>

#include "core/error.hpp"
#include "core/image.hpp"
#include "core/memory.hpp"

namespace diffdvr {

/// An image of the size that a file's header gives, once that is within the limit and there is memory for it and for
/// the decoder's copy. The pixels are left unset.
inline Image blank_image(std::int64_t width, std::int64_t height) {
  constexpr std::int64_t longest_side = 32768;
  if (width < 1 || height < 1 || width > longest_side || height > longest_side) {
    throw InputError("it has {} x {} pixels; a side is 1 to {}", width, height, longest_side);
  }
  require_memory(2 * static_cast<double>(width * height) * 4 * sizeof(float),
                 fmt::format("reading {} x {} pixels", width, height), "use a smaller image");
  return {static_cast<int>(width), static_cast<int>(height)};
}

}  // namespace diffdvr
