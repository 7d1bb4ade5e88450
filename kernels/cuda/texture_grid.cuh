// Grids that fetch a cell in two instructions. The texture unit finds the address and turns integers into floats in
// [0, 1]; it does not filter, because its weights have only 8 bits.
#pragma once

#include <cuda_runtime.h>

#include "kernels/grid.hpp"

namespace diffdvr::cuda {

struct FaceGrid {
  static constexpr GridLayout layout = GridLayout::face_texture;
  const GridView& view;

  __device__ __forceinline__ Corners<float> corners(const Vec3<float>& cell) const {
    const float4 near = tex3D<float4>(view.texture, cell.x, cell.y, cell.z);
    const float4 far = tex3D<float4>(view.texture, cell.x, cell.y, cell.z + 1);
    return {{near.x, near.y, near.z, near.w, far.x, far.y, far.z, far.w}};
  }
};

struct LayeredGrid {
  static constexpr GridLayout layout = GridLayout::layered_texture;
  const GridView& view;

  __device__ __forceinline__ Corners<float> corners(const Vec3<float>& cell) const {
    Corners<float> corners;
    gather(cell.x + 1, cell.y + 1, to_index(cell.z), corners.at);
    gather(cell.x + 1, cell.y + 1, to_index(cell.z) + 1, corners.at + 4);
    return corners;
  }

  /// The four texels that meet at (x, y). CUDA has this instruction for layers, but no function that wraps it.
  __device__ __forceinline__ void gather(float x, float y, int layer, float* face) const {
    asm("tld4.r.a2d.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%5, %6, %7, %7}];"
        : "=f"(face[2]), "=f"(face[3]), "=f"(face[1]), "=f"(face[0])
        : "l"(view.texture), "r"(layer), "f"(x), "f"(y));
  }
};

struct ColorGrid {
  static constexpr GridLayout layout = GridLayout::rgba_texture;
  const GridView& view;

  __device__ __forceinline__ Corners<Rgba<float>> corners(const Vec3<float>& cell) const {
    Corners<Rgba<float>> corners;
    DVR_UNROLL
    for (int i = 0; i < 8; ++i) {
      const float4 color = tex3D<float4>(view.texture, cell.x + i % 2, cell.y + i / 2 % 2, cell.z + i / 4);
      corners.at[i] = {color.x, color.y, color.z, color.w};
    }
    return corners;
  }
};

/// Colours in whichever layout the view names.
struct AnyColorGrid {
  const GridView& view;

  template <class P>
  __device__ __forceinline__ Corners<Rgba<float>> corners(const Vec3<P>& cell) const {
    if (view.layout == ColorGrid::layout) return ColorGrid{view}.corners(vec3<float>(cell));
    return PlainGrid<Rgba<float>>{view}.corners(vec3<float>(cell));
  }
};

/// Densities in whichever layout the view names.
struct AnyGrid {
  const GridView& view;

  __device__ __forceinline__ Corners<float> corners(const Vec3<float>& cell) const {
    if (view.layout == GridLayout::face_texture) return FaceGrid{view}.corners(cell);
    if (view.layout == GridLayout::layered_texture) return LayeredGrid{view}.corners(cell);
    return AnyPlainGrid{view}.corners(cell);
  }

  __device__ __forceinline__ Corners<float> corners(const Vec3<double>& cell) const {
    return corners(vec3<float>(cell));
  }
};

}  // namespace diffdvr::cuda
