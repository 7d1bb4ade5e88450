#pragma once

#include <functional>

#include "render/image_loss.hpp"
#include "render/renderer.hpp"

namespace diffdvr {

/// The image terms of the objective, over some views.
struct Losses {
  std::vector<double> of_views;
  std::vector<double> squared_errors;  ///< the mean over each view's pixels and channels, if it has a reference

  double mean() const;
  double psnr() const;
  void append(const std::vector<ViewLoss>& batch);
};

/// Renders views and takes their loss, batch by batch.
class LossPass {
 public:
  /// For a batch that starts at view `first`. The job holds the derivative of each view's own loss by its pixels.
  using Continuation = std::function<void(std::size_t first, std::span<const View> batch, const AdjointJob& job)>;

  LossPass(Renderer& renderer, const CheckedObjective& objective);

  Renderer& renderer() const { return renderer_; }

  Losses measure(std::span<const View> views) { return run(views, {}, nullptr); }
  Losses run(std::span<const View> views, const Wrt& wrt, const Continuation& continuation);

 private:
  bool needs_color(const Wrt& wrt, float brightest) const;

  Renderer& renderer_;
  CheckedObjective objective_;
  float brightest_voxel_;
  ImageLoss<float> loss_;
  Buffer<Rgba<float>> by_pixels_{renderer_.device()};
  Buffer<float> largest_{renderer_.device()};
};

}  // namespace diffdvr
