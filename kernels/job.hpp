// What a kernel is given: plain views of buffers that are owned elsewhere.
//
// `Number` is the type of everything that a derivative can be taken by: float, `Seeded` in forward mode, or double.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernels/options.hpp"
#include "kernels/target.hpp"

namespace diffdvr {

/// A number with its derivative along one direction in parameter space.
struct Seeded {
  float value, tangent;
};

template <class Number>
using Unseeded = std::conditional_t<std::is_same_v<Number, Seeded>, float, Number>;

template <class T>
struct Triple {
  T x, y, z;
};

/// A colour with absorption or alpha; also any four numbers that are loaded together.
template <class T>
struct alignas(16) alignas(T) Rgba {
  T r, g, b, a;
};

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
};

enum class TransferKind : std::uint8_t {
  even_table,    ///< piecewise linear between evenly spaced knots
  uneven_table,  ///< piecewise linear between any knots
  ramp,          ///< one sloped segment
  gaussians,
  preshaded,
};

/// Takes a value as fetched, not a density: the host folds that conversion in. kernels/transfer.hpp lays out the rows.
template <class Number>
struct TransferView {
  static constexpr int rows_per_segment = 3, rows_per_peak = 2;

  TransferKind kind;
  int count;  ///< of segments or peaks
  const Rgba<Number>* rows;
  /// offset + scale * value runs from 0 at a table's first knot to 1 at its last.
  Unseeded<Number> scale, offset;
  const int* bins;  ///< of an uneven table: the first segment that reaches into each even part of that range
  float last_bin;

  DVR_INLINE int row_count() const {
    return count * (kind == TransferKind::gaussians ? rows_per_peak : rows_per_segment);
  }
  /// For the sums of its derivative.
  DVR_INLINE int slot_count() const {
    return kind == TransferKind::even_table ? count + 1 : count * (kind == TransferKind::gaussians ? 3 : 2);
  }
};

/// For each octant of ray directions and each block of cells: how many blocks a side has the largest transparent
/// cube that starts at this block and extends into the octant.
struct SkipMapView {
  const std::uint8_t* cubes;  ///< [octant, z, y, x], or null; an octant's bit is set where its axis falls
  Triple<int> size;           ///< at most 2^24 blocks, which floats count exactly
  float blocks_per_cell;
  float burst;  ///< samples between two looks at the map
};

/// Every camera makes rays that are affine in the pixel's offset (x to the right, y down) from the image's middle.
template <class Number>
struct ViewRays {
  /// A point of the ray, in node indices. It lies level with the volume, where floats are precise, and not at the eye.
  Triple<Number> anchor, anchor_x, anchor_y;
  Triple<Number> direction, direction_x, direction_y;  ///< in the world; not of unit length
  Number lead;                                         ///< the ray starts this many `direction`s before its anchor
};

/// What a ray has to keep track of.
enum class Optics : std::uint8_t {
  beer_lambert,
  alpha,
  depth_only,  ///< for X-rays, or Beer-Lambert opacity without colour
};

/// The nodes p with dot(normal, p) <= limit.
struct HalfSpace {
  Triple<float> normal;  ///< of unit length
  float limit;
};

template <class Number>
struct MarchSettings {
  Number step;                       ///< in the world
  Triple<Number> world_to_index[3];  ///< the image of each of the world's axes
  Triple<int> size;                  ///< of the grid
  float most_steps;                  ///< no ray is longer
  LastStep last_step;
  Optics optics;
  Mode mode;
  int clip_count;
  HalfSpace kept[most_clip_planes];
};

struct ShadingView {
  bool is_on;
  float ambient, diffuse, specular;
  int shininess;
  float least_cosine;   ///< below it the highlight is too faint to show, and its powers would be subnormal and slow
  float headlight;      ///< 1 for a light at the eye, else 0
  Triple<float> light;  ///< toward a distant one, else zero
  /// The rows of two maps. The first takes the gradient of fetched values by node index, and gives it in units of the
  /// slope at which shading has half its strength.
  Triple<float> gradient_to_world[3], index_to_world[3];
};

/// The tiles that this process marches: every `count`-th, from `index`.
struct TileShare {
  int index = 0, count = 1;

  DVR_INLINE bool has(unsigned tile) const { return count == 1 || tile % count == static_cast<unsigned>(index); }
};

/// Renders a batch of views.
template <class Number>
struct RenderJob {
  GridView grid;
  TransferView<Number> transfer;
  SkipMapView skip_map;
  MarchSettings<Number> march;
  const ViewRays<Number>* views;
  int view_count, width, height;

  Rgba<float> background;  ///< premultiplied: all zero for none
  /// In forward mode, their derivatives.
  Rgba<Unseeded<Number>>* pixels;  ///< [view, row, column]
  TileShare share;
  ShadingView shading;
  float density_sign;         ///< -1 if the density falls as fetched values rise, else 1
  float projection_distance;  ///< `mip` has the opacity of a layer this thick; 0 if it is opaque

  DVR_INLINE bool is_shaded() const { return shading.is_on && march.optics != Optics::depth_only; }
};

/// Renders in double precision, for finite differences. What would make the image jump is taken from the held rays and
/// step: the number of samples under a full last step, and their voxels under the nearest filter.
struct HeldRenderJob : RenderJob<double> {
  const ViewRays<double>* held_views;
  double held_step;
};

}  // namespace diffdvr
