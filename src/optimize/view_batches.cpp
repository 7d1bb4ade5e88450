#include "optimize/view_batches.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "core/error.hpp"

namespace diffdvr {

std::vector<View> views_of_update(std::span<const View> views, int batch, std::uint32_t seed, int update) {
  const auto count = std::ssize(views);
  if (batch >= count) return {views.begin(), views.end()};
  const std::int64_t updates_a_pass = count / batch;  // the views left over differ from pass to pass
  std::seed_seq seeds{seed, static_cast<std::uint32_t>(update / updates_a_pass)};
  std::mt19937_64 random(seeds);
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  // std::shuffle gives another order in each standard library.
  for (std::size_t left = order.size(); left > 1; --left) std::swap(order[left - 1], order[random() % left]);

  const auto chosen = std::span(order).subspan(update % updates_a_pass * batch, batch);
  std::ranges::sort(chosen);
  std::vector<View> result;
  for (const std::size_t index : chosen) result.push_back(views[index]);
  return result;
}

void require_box_in_sight(const Renderer& renderer, std::span<const View> views) {
  if (std::ranges::any_of(views, [&](const View& view) { return count_samples(renderer, {&view, 1}) > 0; })) return;
  const Vec3d center = renderer.grid_frame().center;
  throw InputError("{}: camera: it sees nothing, as every ray misses the volume; aim it at ({:.4g}, {:.4g}, {:.4g})",
                   renderer.loaded().scene.path.string(), center.x, center.y, center.z);
}

void require_something_in_sight(Renderer& renderer, std::span<const View> views) {
  const auto spread = views_of_update(views, 16, 0, 0);
  for (const View& view : spread) {
    RenderJob<float> job = renderer.prepare({&view, 1});
    job.background = {};
    job.march.mode = Mode::composite;  // in which an empty image is zero
    renderer.device().run(job);
    if (std::ranges::any_of(renderer.image(job, 0).pixels, [](float value) { return value != 0; })) return;
  }
  require_box_in_sight(renderer, spread);
  throw InputError(
      "{}: camera: it sees nothing, as all that it looks at is transparent; check transfer_function and "
      "volume.range",
      renderer.loaded().scene.path.string());
}

}  // namespace diffdvr
