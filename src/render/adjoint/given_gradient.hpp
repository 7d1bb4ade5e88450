// A caller's own derivative by the finished images.
#pragma once

#include "render/device_scene.hpp"
#include "render/image_sink.hpp"

namespace diffdvr {

struct ImageCotangent {
  Pixels<const float> d_images;
  /// What `render` gave for the same parameters; or none. Without a background, they save a pass over the rays.
  Pixels<const float> images;
  const float* fault = nullptr;  ///< see FindFault
};

class GivenGradient final : public ImageGradient {
 public:
  GivenGradient(const DeviceScene& scene, ViewSpan views, const ImageCotangent& given);

  const Rgba<float>* known_pixels(const ViewBatch& batch) override;
  void take(const ViewBatch& batch, const Rgba<float>* pixels) override;
  void differentiate(const PixelGradient& result) override;

 private:
  const Rgba<float>* on_device(const Pixels<const float>& all, const ViewBatch& batch, Buffer<Rgba<float>>& memory);

  const DeviceScene& scene_;
  ImageCotangent given_;
  BackgroundBackward task_{};
  Buffer<Rgba<float>> d_images_{scene_.device()}, images_{scene_.device()};
};

}  // namespace diffdvr
