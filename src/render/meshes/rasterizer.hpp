// The soft rasterizer on a device, for a scene's meshes and for a caller's arrays alike.
#pragma once

#include "render/meshes/buffers.hpp"

namespace diffdvr {

/// In SoftRas's terms; docs/raster.md explains them.
struct RasterSettings {
  double sigma = 1e-5, gamma = 1e-4, dist_eps = 1e-4, eps = 1e-3, near = 1, far = 100;
  std::optional<Triple<float>> background;  ///< without one, colours are premultiplied
  bool is_two_sided = true;
  RasterDistance distance = RasterDistance::euclidean;
  RasterColor color = RasterColor::softmax;
  RasterAlpha alpha = RasterAlpha::product;
};

/// `pixels_per_unit` is half the height of the image.
RasterBlend raster_blend(const RasterSettings& settings, double pixels_per_unit, int faces);

/// How many views of so many faces to draw at once.
inline std::int64_t max_raster_views(std::int64_t faces) { return std::max<std::int64_t>((1 << 21) / faces, 1); }

class Rasterizer {
 public:
  explicit Rasterizer(Device& device) : device_(device) {}

  /// It gives the job its triangles, boxes, bins and records.
  template <class Number>
  void render(const RasterInput<Number>& input, RasterJob<Number> job) {
    const std::int64_t slots = job.first_slot(job.view_count),
                       pixels = std::int64_t{job.view_count} * job.width * job.height;
    job.triangles = triangles_.resize<ScreenTriangle<Number>>(slots);
    job.boxes = boxes_.resize(slots);
    job.bins =
        bins_.zeros(std::size_t{1} * job.view_count * tiles_along(job.width) * tiles_along(job.height) * job.words());
    if constexpr (std::is_same_v<Number, float>) {
      job.records = {records_.resize(2 * pixels), records_.data() + pixels};
      input_ = input;
      job_ = job;
    }
    device_.draw(SetUpTriangles<Number>{input, base_part<ScreenMesh<Number>>(job), job.blend.margin});
    device_.draw(job);
  }

  /// Once, right after a render in floats: adds `factor` times its derivatives to the totals, which are laid out as its
  /// input is. `d_colors` are by the texels, if it has those.
  void backward(const Rgba<float>* d_pixels, const Totals3& d_vertices, const Totals3& d_colors, double factor);

 private:
  Device& device_;
  RasterInput<float> input_{};
  RasterJob<float> job_{};
  AnyBuffer triangles_{device_};
  Buffer<PixelBox> boxes_{device_};
  Buffer<std::uint32_t> bins_{device_};
  Buffer<Rgba<float>> records_{device_};
  Buffer<TriangleGradient<float>> gradients_{device_};
  ExactAccumulator texels_{device_};
  Scatter scatter_{device_};
};

}  // namespace diffdvr
