// Images for the host: a long list of views one by one, or a single picture.
#pragma once

#include "render/renderer.hpp"

namespace diffdvr {

/// Renders the views in batches, and hands them out in order. Until it is done, the renderer serves it alone.
class ImageStream {
 public:
  ImageStream(Renderer& renderer, ViewSpan views, const Blocks& parameters = {})
      : scene_(renderer.with(views, parameters)), batches_(batches(views, scene_.batch_pixels(views))) {}

  bool done() const { return next_view_ == job_.view_count && next_batch_ == batches_.size(); }
  Image next();

 private:
  DeviceScene& scene_;
  std::vector<ViewBatch> batches_;
  std::size_t next_batch_ = 0;
  int next_view_ = 0;
  RenderJob<float> job_{};
};

/// One image of the scene's own camera.
Image render_image(Device& device, const Scene& scene, Skipping skipping = Skipping::on);

/// How many samples the views have, before any is skipped and before any ray stops early.
double count_samples(const Scene& scene, ViewSpan views);

}  // namespace diffdvr
