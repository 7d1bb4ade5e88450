#include "render/renderer.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>

#include "kernels/march.hpp"
#include "kernels/tile.hpp"
#include "render/skip_map.hpp"
#include "render/transfer_table.hpp"

namespace diffdvr {

Renderer::Renderer(Device& device, const LoadedScene& loaded, Skipping skipping)
    : device_(device),
      loaded_(as_marched(loaded)),
      frame_(loaded_.volume->index_to_world, loaded_.volume->size),
      grid_(device.store(loaded_.volume)) {
  job_.grid = grid_.view;
  job_.grid.filter = loaded_.scene.volume.filter;
  job_.march = march_settings<float>(settings(), settings().step, frame_);
  job_.width = settings().width;
  job_.height = settings().height;
  job_.needs_color = true;
  if (const auto& color = settings().background)
    job_.background = narrow<float>(Rgba<double>{color->x, color->y, color->z, 1});
  store_transfer_function(skipping);
}

void Renderer::store_transfer_function(Skipping skipping) {
  const TransferFunction& function = loaded_.transfer_function();
  const auto table = transfer_table(function, value_map(function, *loaded_.volume, grid_.fetched_per_stored));
  job_.transfer = table.view(rows_.assign(table.rows<float>()), bins_.assign(table.bins()));
  if (skipping == Skipping::off) return;

  const auto visible = visible_values(transfer_table(function, value_map(function, *loaded_.volume, 1)));
  const SkipMap map = make_skip_map(*loaded_.volume, visible, device_.traits().skip_block);
  if (map.cubes.empty()) return;
  job_.skip_map = {cubes_.assign(map.cubes), map.size, 1.0F / static_cast<float>(map.block),
                   static_cast<float>(device_.traits().skip_burst)};
}

std::size_t Renderer::batch_size() const {
  const std::int64_t pixels = std::int64_t{job_.width} * job_.height;
  return std::clamp<std::int64_t>(device_.traits().batch_pixels / pixels, 1, most_views_a_job);
}

void Renderer::render(std::span<const Camera> cameras) {
  std::vector<ViewRays<float>> rays;
  for (const Camera& camera : cameras) rays.push_back(view_rays<float>(camera, job_.height, frame_));
  job_.views = rays_.assign(rays);
  job_.view_count = static_cast<int>(rays.size());
  job_.pixels = pixels_.resize(rays.size() * job_.width * job_.height);
  device_.run(job_);
}

Image Renderer::image(std::size_t view) const {
  Image image(job_.width, job_.height);
  const std::size_t count = image.pixel_count();
  device_.download(image.pixels.data(), pixels_.data() + view * count, count * sizeof(Rgba<float>));
  return image;
}

Image ImageStream::next() {
  const std::size_t batch = renderer_.batch_size();
  if (next_ % batch == 0) renderer_.render(cameras_.subspan(next_, std::min(batch, cameras_.size() - next_)));
  return renderer_.image(next_++ % batch);
}

Image render_image(Device& device, const LoadedScene& loaded, Skipping skipping) {
  Renderer renderer(device, loaded, skipping);
  renderer.render({&loaded.scene.camera, 1});
  return renderer.image(0);
}

double count_samples(const Renderer& renderer, std::span<const Camera> cameras) {
  const RenderSettings& settings = renderer.settings();
  const auto march = march_settings<float>(settings, settings.step, renderer.grid_frame());
  std::atomic<std::int64_t> total = 0;
  for (const Camera& camera : cameras) {
    const auto rays = view_rays<float>(camera, settings.height, renderer.grid_frame());
    const RenderJob<float> job{.views = &rays, .width = settings.width, .height = settings.height};
    tbb::parallel_for(0, job.height, [&](int row) {
      std::int64_t samples = 0;
      for (int column = 0; column < job.width; ++column) {
        const auto line = pixel_line<float>(job, 0, static_cast<float>(column), static_cast<float>(row));
        samples += static_cast<std::int64_t>(std::ceil(enter_box(line, march.step, march).steps));
      }
      total += samples;
    });
  }
  return static_cast<double>(total);
}

}  // namespace diffdvr
