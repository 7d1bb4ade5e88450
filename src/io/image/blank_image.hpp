// The checks that every image reader makes before it decodes.
#pragma once

#include <cstdint>

#include "core/error.hpp"
#include "core/image.hpp"
#include "core/memory.hpp"
#include "io/image/samples.hpp"

namespace diffdvr {

/// An image of the size that a file's header gives, once that is within the limit and there is memory for it and for
/// the decoder's copy. The pixels are left unset.
inline Image blank_image(std::int64_t width, std::int64_t height) {
  const ImageShape shape = checked_shape(width, height, 4, ScalarType::f32);
  require_memory(2 * static_cast<double>(width * height) * 4 * sizeof(float),
                 fmt::format("reading {} x {} pixels", width, height), "use a smaller image");
  return {shape.width, shape.height};
}

}  // namespace diffdvr
