#pragma once

#include <span>

#include "core/image.hpp"
#include "render/camera_rays.hpp"
#include "render/device.hpp"
#include "render/loaded_scene.hpp"

namespace diffdvr {

enum class Skipping : std::uint8_t { on, off };

/// One scene on one device.
class Renderer {
 public:
  Renderer(Device& device, const LoadedScene& loaded, Skipping skipping = Skipping::on);

  Device& device() const { return device_; }
  const RenderSettings& settings() const { return loaded_.scene.render; }
  const GridFrame& grid_frame() const { return frame_; }

  /// How many views one call of `render` should take.
  std::size_t batch_size() const;

  /// Starts to render the views in one launch. Their pixels stay on the device until the next call.
  void render(std::span<const Camera> cameras);

  /// Fetches a view of the last launch.
  Image image(std::size_t view) const;

 private:
  void store_transfer_function(Skipping skipping);

  Device& device_;
  LoadedScene loaded_;
  GridFrame frame_;
  StoredGrid grid_;
  Buffer<Rgba<float>> rows_{device_}, pixels_{device_};
  Buffer<int> bins_{device_};
  Buffer<std::uint8_t> cubes_{device_};
  Buffer<ViewRays<float>> rays_{device_};
  RenderJob<float> job_{};
};

/// Renders the views of a list in batches, and hands them out one by one.
class ImageStream {
 public:
  ImageStream(Renderer& renderer, std::span<const Camera> cameras) : renderer_(renderer), cameras_(cameras) {}

  bool done() const { return next_ == cameras_.size(); }
  Image next();

 private:
  Renderer& renderer_;
  std::span<const Camera> cameras_;
  std::size_t next_ = 0;
};

/// One image of the scene's own camera.
Image render_image(Device& device, const LoadedScene& loaded, Skipping skipping = Skipping::on);

/// How many samples the views have, before any is skipped and before any ray stops early.
double count_samples(const Renderer& renderer, std::span<const Camera> cameras);

}  // namespace diffdvr
