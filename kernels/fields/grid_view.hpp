// What a kernel is told of a grid of voxels: where they lie, and in which layout.
#pragma once

#include <cstdint>

#include "kernels/math/types.hpp"
#include "kernels/options.hpp"

namespace diffdvr {

enum class GridLayout : std::uint8_t {
  u8,
  u16,
  f32,
  rgba,
  face_texture,     ///< CUDA: a texel holds the four corners of a cell's face, at four times the memory
  layered_texture,  ///< CUDA: a layer a slice, whose four corners one gather fetches
  rgba_texture,     ///< CUDA: colours in tiled order
};

struct GridView {
  GridLayout layout;
  Filter filter;
  Triple<int> size;
  const void* voxels;     ///< [z, y, x]
  std::uint64_t texture;  ///< a cudaTextureObject_t
  const float* tangents;  ///< of the voxels, for forward mode: in plain memory, or null
  bool is_frugal;         ///< a device is to keep nothing larger than the voxels

  constexpr bool has_colors() const { return layout == GridLayout::rgba || layout == GridLayout::rgba_texture; }

  constexpr GridView with_tangents(const float* of_voxels) const {
    GridView view = *this;
    view.tangents = of_voxels;
    return view;
  }
};

}  // namespace diffdvr
