// A batch's job again, with its parameters in another number type: seeded for forward mode, or in double precision.
#pragma once

#include "render/renderer.hpp"

namespace diffdvr {

template <class Real>
struct Parameters {
  std::vector<CameraParameters<Real>> cameras;  ///< for each view of the batch
  Real step;
  std::vector<Real> transfer;
};

template <class Real>
Parameters<Real> parameters_of(const Renderer& renderer, std::span<const View> batch) {
  Parameters<Real> parameters{.step = Real(renderer.settings().step)};
  for (const View& view : batch) {
    std::ranges::transform(camera_parameters(view.camera), parameters.cameras.emplace_back().begin(),
                           [](double x) { return Real(x); });
  }
  for (const double x : transfer_parameters(renderer.loaded().transfer_function())) parameters.transfer.emplace_back(x);
  return parameters;
}

template <class Number>
class VariedJob {
 public:
  explicit VariedJob(const Renderer& renderer) : renderer_(renderer) {}

  /// Without skipping or a background. It holds until the next call.
  template <class Real>
  RenderJob<Number> prepare(const RenderJob<float>& plain_job, std::span<const View> batch,
                            const Parameters<Real>& parameters) {
    const GridFrame& grid = renderer_.grid_frame();
    const TransferTable<Real> table(renderer_.loaded().transfer_function().type, parameters.transfer,
                                    renderer_.values());
    std::vector<ViewRays<Number>> rays(batch.size());
    for (std::size_t i = 0; i < batch.size(); ++i) {
      rays[i] = view_rays<Number>(batch[i], camera_frame(batch[i].camera, parameters.cameras[i]), grid);
    }
    return {.grid = plain_job.grid,
            .transfer = table.view(rows_.assign(table.template rows<Number>()), bins_.assign(table.bins())),
            .march = march_settings<Number>(renderer_.loaded().scene, parameters.step, grid),
            .views = rays_.assign(rays),
            .view_count = plain_job.view_count,
            .width = plain_job.width,
            .height = plain_job.height,
            .pixels = pixels_.resize(batch.size() * batch.front().area()),
            .shading = plain_job.shading};
  }

 private:
  const Renderer& renderer_;
  Buffer<Rgba<Number>> rows_{renderer_.device()};
  Buffer<int> bins_{renderer_.device()};
  Buffer<ViewRays<Number>> rays_{renderer_.device()};
  Buffer<Rgba<Unseeded<Number>>> pixels_{renderer_.device()};
};

}  // namespace diffdvr
