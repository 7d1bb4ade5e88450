#include "render/meshes/rasterizer.hpp"

#include <algorithm>
#include <cmath>

namespace diffdvr {

RasterBlend raster_blend(const RasterSettings& settings, double pixels_per_unit, int faces) {
  const auto bounded = [](double x) { return static_cast<float>(std::clamp(x, -1e18, 1e18)); };
  const double cut_off = settings.sigma * std::log(1 / settings.dist_eps - 1), depth = settings.far - settings.near;
  const double per_unit2 = settings.distance == RasterDistance::euclidean ? pixels_per_unit * pixels_per_unit : 1;
  const bool has_soft_background = settings.background && settings.color == RasterColor::softmax;
  const bool cuts = settings.background.has_value();
  return {.distance = settings.distance,
          .color = settings.color,
          .alpha = settings.alpha,
          .is_two_sided = settings.is_two_sided,
          .is_premultiplied = !settings.background,
          .per_sigma = bounded(1 / (settings.sigma * per_unit2)),
          .cut_off = std::max(bounded(cut_off * per_unit2), 1e-30F),
          .margin = bounded(std::sqrt(cut_off) * pixels_per_unit),
          .per_gamma = bounded(log2_e / (settings.gamma * depth)),
          .near = cuts ? bounded(settings.near) : -no_hit,
          .far = cuts ? bounded(settings.far) : no_hit,
          .per_triangle = 1 / static_cast<float>(faces),
          .background = settings.background.value_or(Triple<float>{}),
          // SoftRas weighs it by exp(2 eps / gamma), as it would a fragment at this depth.
          .background_depth = bounded(has_soft_background ? settings.far - 2 * settings.eps * depth : no_hit),
          .background_weight = settings.background ? 1.0F : 0.0F};
}

void Rasterizer::backward(const Rgba<float>* d_pixels, const Totals3& d_vertices, const Totals3& d_colors,
                          double factor) {
  const bool has_texels = job_.texels.colors != nullptr;
  const int busy_units = device_.traits().gpu ? 1 << 13 : 1 << 8;
  RasterAdjointJob job{job_, std::clamp(busy_units / job_.faces, 1, tiles_along(job_.height))};
  job.gradients = gradients_.resize(job.first_slot(job.view_count) * job.parts);
  job.d_texels = base_part<ExactCounts>(texels_.start(has_texels ? d_colors : Totals3()));
  device_.draw(PrepareRecords{job.blend, job.records, d_pixels, std::ssize(records_) / 2, job.d_texels.greatest});
  device_.draw(job);
  texels_.collect(factor);
  scatter_.run(ScatterTriangles{input_, job}, d_vertices, has_texels ? Totals3() : d_colors, factor);
}

}  // namespace diffdvr
