#include "render/loss_pass.hpp"

#include <numeric>

#include "render/shading.hpp"

namespace diffdvr {
namespace {

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// At least 1, which is as far as an optimizer raises a colour.
float brightest_voxel(const PlacedVolume& volume) {
  if (volume.channels != 4) return 0;
  const auto& voxels = std::get<Array<float>>(volume.voxels);
  float brightest = 1;
  for (std::size_t i = 0; i < voxels.size(); i += 4) {
    brightest = std::max({brightest, std::abs(voxels[i]), std::abs(voxels[i + 1]), std::abs(voxels[i + 2])});
  }
  return brightest;
}

}  // namespace

double Losses::mean() const { return mean_of(of_views); }

double Losses::psnr() const { return -10 * std::log10(std::max(mean_of(squared_errors), 1e-30)); }

void Losses::append(const std::vector<ViewLoss>& batch) {
  for (const ViewLoss& view : batch) {
    of_views.push_back(view.loss);
    squared_errors.push_back(view.squared_error);
  }
}

LossPass::LossPass(Renderer& renderer, const CheckedObjective& objective)
    : renderer_(renderer),
      objective_(objective),
      brightest_voxel_(brightest_voxel(*renderer.loaded().volume)),
      loss_(renderer.device(), objective, renderer.background()) {}

bool LossPass::needs_color(const Wrt& wrt, float brightest) const {
  const bool is_seen = objective_.compares_images() || objective_.weights.color_entropy != 0;
  return is_seen && (brightest > 0 || wrt.transfer);
}

Losses LossPass::run(std::span<const View> views, const Wrt& wrt, const Continuation& continuation) {
  Losses losses;
  // A pixel with derivatives takes four times the memory.
  for (const auto batch : batches(views, loss_.batch_pixels() / (continuation ? 4 : 1))) {
    RenderJob<float> job = renderer_.prepare(batch);
    job.background = {};
    const float brightest = brightest_lit(job, std::max(brightest_voxel_, renderer_.bounds().value.color));
    if (job.march.optics == Optics::beer_lambert && !needs_color(wrt, brightest)) job.march.optics = Optics::depth_only;
    renderer_.device().run(job);
    loss_.measure(job.pixels, batch);
    if (continuation) {
      loss_.differentiate(by_pixels_, largest_);
      continuation(losses.of_views.size(), batch, {job, by_pixels_.data(), largest_.data(), brightest});
    }
    losses.append(loss_.losses());
  }
  return losses;
}

}  // namespace diffdvr
