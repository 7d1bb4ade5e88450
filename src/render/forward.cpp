#include "render/forward.hpp"

#include <numeric>

#include "render/varied_job.hpp"

namespace diffdvr {

Gradient forward_gradient(LossPass& pass, std::span<const View> views, const Wrt& wrt) {
  Renderer& renderer = pass.renderer();
  VariedJob<Seeded> varied(renderer);
  Buffer<double> sums(renderer.device());
  const double seed = 1 / static_cast<double>(views.size());  // which takes the mean over the views

  Gradient gradient;
  if (wrt.camera) gradient.cameras.resize(views.size());
  if (wrt.transfer) gradient.transfer.resize(transfer_parameters(renderer.loaded().transfer_function()).size());
  gradient.losses =
      pass.run(views, wrt, [&](std::size_t first, std::span<const View> batch, const AdjointJob& plain_job) {
        const auto start = parameters_of<Dual<double>>(renderer, batch);
        // The derivative of each view's loss, along what `plant` seeds.
        const auto along = [&](const auto& plant) {
          auto parameters = start;
          plant(parameters);
          RenderJob<Seeded> job = varied.prepare(plain_job, batch, parameters);
          job.skip_map = plain_job.skip_map;
          renderer.device().run(job);
          renderer.device().run(TangentSums{job.pixels, plain_job.by_pixels, job.view_count, batch.front().area(),
                                            sums.resize(batch.size())});
          return sums.download();
        };
        const auto total = [](const std::vector<double>& each) {
          return std::accumulate(each.begin(), each.end(), 0.0);
        };

        for (std::size_t i = 0; wrt.camera && i < start.cameras[0].size(); ++i) {
          const auto each = along([&](auto& parameters) {
            for (auto& camera : parameters.cameras) camera[i].tangent = seed;
          });
          for (std::size_t view = 0; view < batch.size(); ++view) gradient.cameras[first + view][i] = each[view];
        }
        if (wrt.step) gradient.step += total(along([&](auto& parameters) { parameters.step.tangent = seed; }));
        for (std::size_t i = 0; i < gradient.transfer.size(); ++i) {
          gradient.transfer[i] += total(along([&](auto& parameters) { parameters.transfer[i].tangent = seed; }));
        }
      });
  return gradient;
}

}  // namespace diffdvr
