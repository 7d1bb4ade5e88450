// What the soft rasterizer's kernels are given. The method is that of Liu, Li, Chen and Li, "Soft Rasterizer", 2019.
//
// Each triangle marks the tiles that it can reach, and a tile then blends its triangles in their own order. The
// derivative goes the other way: each triangle gathers over its pixels. So no sum depends on how threads take turns.
#pragma once

#include <cstdint>

#include "kernels/march/adjoint_job.hpp"
#include "kernels/march/tile.hpp"
#include "kernels/math/types.hpp"

namespace diffdvr {

/// How far a pixel counts as being from a triangle.
enum class RasterDistance : std::uint8_t { euclidean, barycentric, hard };
enum class RasterColor : std::uint8_t { softmax, hard, none };

enum class RasterAlpha : std::uint8_t {
  product,
  sum,
  hard,
  /// 1 inside the silhouette, and outside twice the coverage by the nearest triangle. Unlike the product, it does not
  /// depend on how finely a surface is cut up.
  outline,
};

/// Lengths across the image are in pixels.
struct RasterBlend {
  RasterDistance distance;
  RasterColor color;
  RasterAlpha alpha;
  bool is_two_sided, is_premultiplied;
  float per_sigma;
  float cut_off;       ///< a fragment is dropped where its signed, squared distance is at or below minus this
  float margin;        ///< about a triangle's bounds
  float per_gamma;     ///< a fragment's weight halves for each 1 / this in depth
  float near, far;     ///< a fragment outside these has no colour
  float per_triangle;  ///< for `RasterAlpha::sum`
  Triple<float> background;
  float background_depth, background_weight;
};

/// x runs right and y down, from the image's middle.
template <class Number>
struct alignas(16) ScreenTriangle {
  Number x[3], y[3], per_depth[3];
  Triple<Number> color[3];
  Number per_area;                  ///< of twice its signed area; 0 if it has none to speak of
  Unseeded<Number> per_length2[3];  ///< of the edge opposite each corner
};

/// The derivative by a `ScreenTriangle`.
template <class Real>
struct TriangleGradient {
  static constexpr int geometry = 9, size = 18;

  Real at[size];

  DVR_INLINE Real& x(int corner) { return at[corner]; }
  DVR_INLINE Real& y(int corner) { return at[3 + corner]; }
  DVR_INLINE Real& per_depth(int corner) { return at[6 + corner]; }
  DVR_INLINE Real& color(int corner, int channel) { return at[geometry + 3 * corner + channel]; }
};

/// The pixels that a triangle can reach.
struct alignas(8) PixelBox {
  std::uint16_t first_column, end_column, first_row, end_row;

  DVR_INLINE bool is_empty() const { return end_column == 0; }
  DVR_INLINE bool meets(int column, int row, int columns, int rows) const {
    return first_column < column + columns && column < end_column && first_row < row + rows && row < end_row;
  }
};

/// Small triangles of one colour each, `side` squared to a face. They take the place of the corners' colours.
struct FaceTexels {
  const Triple<float>* colors;  ///< [view, face, texel]; or null
  int side;
  std::int64_t per_view;  ///< 0 if all views have the same
};

/// The triangles of some views. Clipping can cut a face in two, so a face may have a second slot.
template <class Number>
struct ScreenMesh {
  static constexpr int group = 32, word = 32;

  int view_count, width, height;
  int faces, slots;
  ScreenTriangle<Number>* triangles;  ///< [view, slot]
  PixelBox* boxes;                    ///< likewise
  /// [view, tile, word]. A bit stands for a group of slots, and is set if one of them reaches the tile.
  std::uint32_t* bins;
  FaceTexels texels;

  DVR_INLINE int words() const { return (slots + group * word - 1) / (group * word); }
  DVR_INLINE std::int64_t first_slot(int view) const { return std::int64_t{view} * slots; }
  DVR_INLINE std::uint32_t* bin(int view, int tile_column, int tile_row) const {
    return bins + ((std::int64_t{view} * tiles_along(height) + tile_row) * tiles_along(width) + tile_column) * words();
  }
};

/// What the derivative needs to know of each pixel, as [view, row, column]. kernels/raster/pixel.hpp lays them out.
struct PixelRecords {
  Rgba<float>*colors, *weights;
};

template <class Number>
struct RasterJob : ScreenMesh<Number> {
  RasterBlend blend;
  Rgba<float> backdrop;            ///< that the finished image is laid over; premultiplied
  Rgba<Unseeded<Number>>* pixels;  ///< in forward mode, their derivatives
  PixelRecords records;            ///< of floats alone
};

/// The records must have been through `PrepareRecords`.
struct RasterAdjointJob : RasterJob<float> {
  int parts;                           ///< that share each triangle's rows, so that a few large ones keep a device busy
  TriangleGradient<float>* gradients;  ///< [view, slot, part]; left unset where the box is empty
  ExactCounts d_texels;
};

}  // namespace diffdvr
