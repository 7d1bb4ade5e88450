// A grid's storage on a GPU. Textures fetch a cell in two instructions. The texture unit finds the address and turns
// integers into floats in [0, 1]; it does not filter, because its weights have only 8 bits.
#pragma once

#include <cuda_runtime.h>

#include "kernels/fields/grid.hpp"

namespace diffdvr::cuda {

struct FaceTexture {
  static bool serves(const GridView& view) { return view.layout == GridLayout::face_texture; }

  __device__ __forceinline__ static Corners<float> corners(const GridView& view, const Vec3<float>& cell) {
    const float4 near = tex3D<float4>(view.texture, cell.x, cell.y, cell.z);
    const float4 far = tex3D<float4>(view.texture, cell.x, cell.y, cell.z + 1);
    return {{near.x, near.y, near.z, near.w, far.x, far.y, far.z, far.w}};
  }
};

struct LayeredTexture {
  static bool serves(const GridView& view) { return view.layout == GridLayout::layered_texture; }

  __device__ __forceinline__ static Corners<float> corners(const GridView& view, const Vec3<float>& cell) {
    Corners<float> corners;
    gather(view, cell.x + 1, cell.y + 1, to_index(cell.z), corners.at);
    gather(view, cell.x + 1, cell.y + 1, to_index(cell.z) + 1, corners.at + 4);
    return corners;
  }

  /// The four texels that meet at (x, y). CUDA has this instruction for layers, but no function that wraps it.
  __device__ __forceinline__ static void gather(const GridView& view, float x, float y, int layer, float* face) {
    asm("tld4.r.a2d.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%5, %6, %7, %7}];"
        : "=f"(face[2]), "=f"(face[3]), "=f"(face[1]), "=f"(face[0])
        : "l"(view.texture), "r"(layer), "f"(x), "f"(y));
  }
};

/// Densities in either texture.
struct DensityTexture {
  static bool serves(const GridView& view) { return FaceTexture::serves(view) || LayeredTexture::serves(view); }

  __device__ __forceinline__ static Corners<float> corners(const GridView& view, const Vec3<float>& cell) {
    if (view.layout == GridLayout::face_texture) return FaceTexture::corners(view, cell);
    return LayeredTexture::corners(view, cell);
  }
};

struct ColorTexture {
  static bool serves(const GridView& view) { return view.layout == GridLayout::rgba_texture; }

  __device__ __forceinline__ static Corners<Rgba<float>> corners(const GridView& view, const Vec3<float>& cell) {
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
struct AnyColors {
  static bool serves(const GridView& view) { return view.has_colors(); }

  template <class P>
  __device__ __forceinline__ static Corners<Rgba<float>> corners(const GridView& view, const Vec3<P>& cell) {
    if (view.texture != 0) return ColorTexture::corners(view, vec3<float>(cell));
    return PlainColors::corners(view, vec3<float>(cell));
  }
};

/// Densities in whichever layout the view names.
struct AnyDensities {
  static bool serves(const GridView& view) { return !view.has_colors(); }

  template <class P>
  __device__ __forceinline__ static Corners<float> corners(const GridView& view, const Vec3<P>& cell) {
    if (view.texture != 0) return DensityTexture::corners(view, vec3<float>(cell));
    return PlainDensities::corners(view, vec3<float>(cell));
  }
};

}  // namespace diffdvr::cuda
