#include "workflows/library/open_rasterizer.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "core/error.hpp"

namespace diffdvr {
namespace {

void require_settings(const RasterOptions& options) {
  constexpr int max_side = 1 << 15;
  if (std::min(options.rows, options.columns) < 1 || std::max(options.rows, options.columns) > max_side)
    throw InputError("size: found {} x {}; expected sides from 1 to {}", options.rows, options.columns, max_side);
  const auto require = [](bool holds, std::string_view name, double value, std::string_view expected) {
    if (!holds || !std::isfinite(value)) throw InputError("{}: found {}; expected {}", name, value, expected);
  };
  require(options.sigma > 0, "sigma", options.sigma, "a number above 0");
  require(options.gamma > 0, "gamma", options.gamma, "a number above 0");
  require(options.dist_eps > 0 && options.dist_eps < 0.5, "dist_eps", options.dist_eps, "a number between 0 and 0.5");
  require(true, "eps", options.eps, "a finite number");
  require(true, "near", options.near, "a finite number");
  require(options.far > options.near, "far", options.far, "a number above near");
  require(options.clip_depth >= 0, "clip_depth", options.clip_depth, "a number above 0, or 0 for none");
  const Vec3<float> background = vec3<float>(options.background.value());
  require(true, "background", norm(background), "three finite numbers");
}

/// How many triples an array has for each view; 0 if it has none of its own for each.
std::int64_t stride_of(const ArrayView& array, std::size_t own_axes) {
  return array.shape.size() > own_axes && array.shape[0] > 1 ? array.size() / array.shape[0] / 3 : 0;
}

}  // namespace

struct OpenRasterizer::Sizes {
  std::int64_t views = 1;
  int vertices = 0, faces = 0, texel_side = 0;
};

OpenRasterizer::Sizes OpenRasterizer::checked_sizes(const RasterOptions& options, const RasterViews& arrays) const {
  Sizes sizes;
  bool has_views = false;
  // Returns the length of its own first axis.
  const auto check = [&](const char* name, const ArrayView& array, std::size_t axes, std::string_view expected) {
    const Shape& shape = array.shape;
    const bool is_batch = shape.size() == axes + 1;
    const bool fits = !is_batch || shape[0] == 1 || sizes.views == 1 || shape[0] == sizes.views;
    if ((shape.size() != axes && !is_batch) || shape.back() != 3 || array.size() == 0 || !fits)
      throw InputError("{}: found the shape {}; expected [{}], or that for each view", name, shape, expected);
    staging_.require_array(name, array, shape);
    has_views = has_views || is_batch;
    if (is_batch) sizes.views = std::max(sizes.views, shape[0]);
    const std::int64_t length = shape[shape.size() - axes];
    if (length > max_faces) throw InputError("{}: found {}, and the limit is {}", name, length, max_faces);
    return static_cast<int>(length);
  };
  sizes.vertices = check("vertices", arrays.vertices, 2, "vertex, 3");
  sizes.faces = check("faces", arrays.faces, 2, "face, 3");
  const std::string expected = options.has_texels ? fmt::format("{}, a square number of texels, 3", sizes.faces)
                                                  : fmt::format("{}, 3", sizes.vertices);
  const int rows = check("colors", arrays.colors, options.has_texels ? 3 : 2, expected);
  const std::int64_t texels = options.has_texels ? arrays.colors.shape.end()[-2] : 0;
  sizes.texel_side = static_cast<int>(std::sqrt(std::min<std::int64_t>(texels, 1 << 20)));
  if (rows != (options.has_texels ? sizes.faces : sizes.vertices) ||
      std::int64_t{sizes.texel_side} * sizes.texel_side != texels)
    throw InputError("colors: found the shape {}; expected [{}], or that for each view", arrays.colors.shape, expected);

  Shape images{options.rows, options.columns, 4};
  if (has_views) images.insert(images.begin(), sizes.views);
  if (arrays.images) staging_.require_result("images", *arrays.images, images);
  if (arrays.d_images) staging_.require_array("d_image", *arrays.d_images, images);
  if (arrays.d_vertices) staging_.require_result("d_vertices", *arrays.d_vertices, arrays.vertices.shape);
  if (arrays.d_colors) staging_.require_result("d_colors", *arrays.d_colors, arrays.colors.shape);
  if ((arrays.d_vertices || arrays.d_colors) && !arrays.d_images)
    throw InputError("d_image: missing; a gradient needs the derivative by the images");
  return sizes;
}

RasterInput<float> OpenRasterizer::stage(const RasterOptions& options, const RasterViews& arrays, const Sizes& sizes) {
  const auto floats = [&](const char* name, const ArrayView& array) {
    return staging_.on_device(name, array).on_device->data();
  };
  const float *vertices = floats("vertices", arrays.vertices), *colors = floats("colors", arrays.colors);
  float* faults = faults_.zeros(3);
  device_->run(FindFault{vertices, arrays.vertices.size(), faults});
  device_->run(FindFault{colors, arrays.colors.size(), faults + 1});
  device_->draw(CheckFaces{floats("faces", arrays.faces), arrays.faces.size(), sizes.vertices,
                           faces_.resize(arrays.faces.size()), faults + 2});
  const std::vector<float> found = faults_.download();
  if (found[0] + found[1] != 0)
    throw InputError("{}: found a number that is not finite", found[0] != 0 ? "vertices" : "colors");
  if (found[2] != 0)
    throw InputError("faces: an index is out of range; expected whole numbers from 0 to {}", sizes.vertices - 1);
  return {
      .vertices = {reinterpret_cast<const Triple<float>*>(vertices), stride_of(arrays.vertices, 2)},
      .faces = {reinterpret_cast<const Triple<int>*>(faces_.data()), stride_of(arrays.faces, 2)},
      .colors = {reinterpret_cast<const Triple<float>*>(colors), stride_of(arrays.colors, options.has_texels ? 3 : 2)},
      .colors_are_of_faces = options.has_texels,
      .divides = options.clip_depth > 0 ? divides_.assign(std::vector<int>(sizes.views, 1)) : nullptr,
      .pixels_per_unit = static_cast<float>(options.rows) / 2,
      .min_depth = static_cast<float>(options.clip_depth)};
}

void OpenRasterizer::draw(const RasterOptions& options, const RasterViews& arrays, const Sizes& sizes,
                          const Call& call) {
  const RasterInput<float> all = stage(options, arrays, sizes);
  std::vector<std::pair<Block, ArrayView>> results;
  const auto room = [&](const char* name, const std::optional<ArrayView>& array) {
    return array ? results.emplace_back(staging_.room_for(name, *array), *array).first.on_device->data() : nullptr;
  };
  auto* images = reinterpret_cast<Rgba<float>*>(room("images", arrays.images));
  const auto* d_images = reinterpret_cast<const Rgba<float>*>(
      arrays.d_images ? staging_.on_device("d_image", *arrays.d_images).on_device->data() : nullptr);
  const auto zeros = [&](const char* name, const std::optional<ArrayView>& array) {
    float* floats = room(name, array);
    if (array) device_->clear(floats, array->size() * sizeof(float));
    return Totals3{reinterpret_cast<Triple<float>*>(floats), array ? array->size() / 3 : 0};
  };
  const Totals3 d_vertices = zeros("d_vertices", arrays.d_vertices), d_colors = zeros("d_colors", arrays.d_colors);

  const std::int64_t area = std::int64_t{options.rows} * options.columns;
  const std::int64_t most = std::clamp<std::int64_t>(
      std::min(traits().batch_pixels / area, max_raster_views(sizes.faces)), 1, max_views_per_job);
  for (std::int64_t first = 0; first < sizes.views; first += most) {
    const auto count = static_cast<int>(std::min(most, sizes.views - first));
    RasterInput<float> input = all;
    input.vertices = all.vertices.from(first);
    input.faces = all.faces.from(first);
    input.colors = all.colors.from(first);
    RasterJob<float> job{
        {count, options.columns, options.rows, sizes.faces, sizes.faces * (all.divides == nullptr ? 1 : 2)},
        raster_blend(options, all.pixels_per_unit, sizes.faces)};
    if (sizes.texel_side > 1)
      job.texels = {std::exchange(input.colors.items, nullptr), sizes.texel_side, input.colors.stride};
    job.pixels = images == nullptr ? pixels_.resize(count * area) : images + first * area;
    rasterizer_.render(input, job);
    const auto part = [&](const Totals3& totals, std::int64_t stride) {
      return stride == 0 || totals.items == nullptr ? totals : Totals3{totals.items + first * stride, count * stride};
    };
    if (d_images != nullptr)
      rasterizer_.backward(d_images + first * area, part(d_vertices, all.vertices.stride),
                           part(d_colors, all.colors.stride), 1);
    if (call.cancellation != nullptr && call.cancellation->is_requested()) throw Stopped();
  }
  for (const auto& [block, array] : results) staging_.write(block, array);
}

void OpenRasterizer::run(const RasterOptions& options, const RasterViews& arrays, const Call& call) {
  require_settings(options);
  const Sizes sizes = checked_sizes(options, arrays);
  call.on(*device_, [&] { draw(options, arrays, sizes, call); });
}

}  // namespace diffdvr
