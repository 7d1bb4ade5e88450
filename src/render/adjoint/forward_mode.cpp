#include "render/adjoint/forward_mode.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace diffdvr {

ForwardMode::ForwardMode(DeviceScene& scene, ViewSpan views, const Wrt& wrt, double factor)
    : scene_(scene), factor_(factor), numbers_(host_numbers<Dual<double>>(scene, views)), varied_(scene, views) {
  for (const std::string& name : wrt) {
    const Parameter& parameter = parameter_named(name);
    if (!parameter.is_few)
      throw InputError("{}: forward mode would take a pass for each of its numbers; use adjoint mode", name);
    Block& gradient = gradients_[name] = parameter.values(scene, views);
    std::ranges::fill(gradient.numbers, 0);
  }
}

/// The derivative of each view's part of the loss, as the numbers at the `seeded` places rise together.
std::vector<double> ForwardMode::along(const AdjointJob& job, const ViewBatch& batch, const Parameter& parameter,
                                       const std::vector<std::size_t>& seeded) {
  std::vector<Dual<double>>& numbers = numbers_.at(parameter.name);
  for (const std::size_t place : seeded) numbers[place].tangent = factor_;
  RenderJob<Seeded> tangents = varied_.prepare(job, batch, numbers_);
  if (may_skip(parameter.pass)) tangents.skip_map = job.skip_map;
  scene_.render(job, tangents, numbers_.at("poses"));
  for (const std::size_t place : seeded) numbers[place].tangent = 0;
  scene_.device().run(TangentSums{tangents.pixels, job.d_pixels, job.view_count, batch.views.front().area(),
                                  sums_.resize(batch.views.size())});
  return sums_.download();
}

void ForwardMode::add(const AdjointJob& job, const ViewBatch& batch) {
  for (auto& [name, gradient] : gradients_) {
    const Parameter& parameter = parameter_named(name);
    const std::size_t seeds = parameter.has_row_per_view ? gradient.columns() : gradient.size();
    for (std::size_t seed = 0; seed < seeds; ++seed) {
      std::vector<std::size_t> places(batch.views.size(), seed);  // that each view's part belongs to
      for (std::size_t view = 0; parameter.has_row_per_view && view < places.size(); ++view)
        places[view] += (batch.first + view) * seeds;
      const std::vector<double> parts = along(job, batch, parameter, places);
      for (std::size_t view = 0; view < places.size(); ++view) gradient.numbers[places[view]] += parts[view];
    }
  }
}

ImageTangents::ImageTangents(DeviceScene& scene, ViewSpan views, Blocks tangents)
    : scene_(scene),
      tangents_(std::move(tangents)),
      numbers_(host_numbers<Dual<double>>(scene, views)),
      varied_(scene, views) {
  for (const auto& [name, tangent] : tangents_) {
    can_skip_ = can_skip_ && may_skip(parameter_named(name).pass);
    for (std::size_t i = 0; i < tangent.numbers.size(); ++i) numbers_.at(name).at(i).tangent = tangent.numbers[i];
  }
}

const Rgba<float>* ImageTangents::render(const ViewBatch& batch) {
  const RenderJob<float> plain_job = scene_.prepare(batch);
  RenderJob<Seeded> job = varied_.prepare(plain_job, batch, numbers_);
  job.background = plain_job.background;
  if (can_skip_) job.skip_map = plain_job.skip_map;
  if (const Block& voxels = tangents_["volume"]; voxels.on_device) job.field_tangents = voxels.on_device->data();
  if (const Block& weights = tangents_["skinning"]; weights.on_device)
    job.pose.skinning.tangents = weights.on_device->data();
  scene_.pixel_rays().add_lines(job, batch, lines_, tangents_["rays"], tangents_["step"]);
  scene_.render(plain_job, job, numbers_.at("poses"), tangents_);
  return job.pixels;
}

}  // namespace diffdvr
