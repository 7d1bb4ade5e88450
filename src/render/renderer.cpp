#include "render/renderer.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>

#include "kernels/ray.hpp"
#include "render/shading.hpp"
#include "render/skip_map.hpp"

namespace diffdvr {

Renderer::Renderer(Device& device, const LoadedScene& loaded, Skipping skipping)
    : device_(device),
      loaded_(as_marched(loaded)),
      frame_(loaded_.volume->index_to_world, loaded_.volume->size),
      grid_(device.store(loaded_.volume)) {
  job_.grid = grid_.view;
  job_.grid.filter = loaded_.scene.volume.filter;
  job_.march = march_settings<float>(loaded_.scene, settings().step, frame_);
  job_.background = background();
  const double value_per_density = grid_.fetched_per_stored / loaded_.volume->scale;
  job_.shading = shading_view(settings().shading, frame_, value_per_density);
  job_.density_sign = value_per_density < 0 ? -1 : 1;
  if (settings().projection_alpha.value_or(false))
    job_.projection_distance = static_cast<float>(settings().projection_distance.value());
  set_transfer_function(loaded_.transfer_function());
  if (skipping == Skipping::on && settings().mode != Mode::mip) store_skip_map();
}

Rgba<float> Renderer::background() const {
  const auto& color = settings().background;
  return color ? narrow<float>(Rgba<double>{color->x, color->y, color->z, 1}) : Rgba<float>{};
}

void Renderer::set_transfer_function(const TransferFunction& function) {
  loaded_.scene.transfer_function = function;
  values_ = value_map(function, *loaded_.volume, grid_.fetched_per_stored);
  table_ = transfer_table(function, values_);
  bounds_ = transfer_bounds(
      table_, settings().mode == Mode::composite ? 1 / job_.march.step : std::numeric_limits<float>::max());
  job_.transfer = table_.view(rows_.assign(table_.rows<float>()), bins_.assign(table_.bins()));
  job_.skip_map = {};
}

void Renderer::set_voxels(const float* values) {
  device_.refill(grid_, values);
  job_.grid.voxels = grid_.view.voxels;
  job_.skip_map = {};
}

void Renderer::store_skip_map() {
  const TransferFunction& function = loaded_.transfer_function();
  const auto visible = visible_values(transfer_table(function, value_map(function, *loaded_.volume, 1)));
  const SkipMap map = make_skip_map(*loaded_.volume, visible, device_.traits().skip_block);
  if (map.cubes.empty()) return;
  job_.skip_map = {cubes_.assign(map.cubes), map.size, 1.0F / static_cast<float>(map.block),
                   static_cast<float>(device_.traits().skip_burst)};
}

RenderJob<float> Renderer::prepare(std::span<const View> batch) {
  std::vector<ViewRays<float>> rays(batch.size());
  std::ranges::transform(batch, rays.begin(), [&](const View& view) { return view_rays<float>(view, frame_); });
  RenderJob<float> job = job_;
  job.views = rays_.assign(rays);
  job.view_count = static_cast<int>(batch.size());
  job.width = batch.front().columns();
  job.height = batch.front().rows();
  job.pixels = pixels_.resize(batch.size() * batch.front().area());
  return job;
}

Image Renderer::image(const RenderJob<float>& job, std::size_t view) const {
  Image image(job.width, job.height);
  const std::size_t count = image.pixel_count();
  device_.download(image.pixels.data(), job.pixels + view * count, count * sizeof(Rgba<float>));
  return image;
}

Image Renderer::image(const View& view) { return ImageStream(*this, {&view, 1}).next(); }

Image ImageStream::next() {
  if (next_view_ == job_.view_count) {
    job_ = renderer_.prepare(batches_.at(next_batch_++));
    renderer_.device().run(job_);
    next_view_ = 0;
  }
  return renderer_.image(job_, next_view_++);
}

Image render_image(Device& device, const LoadedScene& loaded, Skipping skipping) {
  return Renderer(device, loaded, skipping).image(camera_view(loaded.scene));
}

double count_samples(const Renderer& renderer, std::span<const View> views) {
  const auto march = march_settings<float>(renderer.loaded().scene, renderer.settings().step, renderer.grid_frame());
  std::atomic<std::int64_t> total = 0;
  for (const View& view : views) {
    const auto rays = view_rays<float>(view, renderer.grid_frame());
    const RenderJob<float> job{.march = march, .views = &rays, .width = view.columns(), .height = view.rows()};
    tbb::parallel_for(0, job.height, [&](int row) {
      std::int64_t samples = 0;
      for (int column = 0; column < job.width; ++column) {
        const Ray<float> ray = pixel_ray<float>(job, 0, static_cast<float>(column), static_cast<float>(row));
        samples += static_cast<std::int64_t>(ray.sample_count());
      }
      total += samples;
    });
  }
  return static_cast<double>(total);
}

}  // namespace diffdvr
