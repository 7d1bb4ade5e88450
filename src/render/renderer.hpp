#pragma once

#include <span>

#include "core/image.hpp"
#include "render/camera_rays.hpp"
#include "render/device.hpp"
#include "render/loaded_scene.hpp"
#include "render/transfer_gradient.hpp"
#include "render/wrt.hpp"

namespace diffdvr {

/// One scene on one device.
class Renderer {
 public:
  Renderer(Device& device, const LoadedScene& loaded, Skipping skipping = Skipping::on);

  Device& device() const { return device_; }
  /// As marched, and with the transfer function last set.
  const LoadedScene& loaded() const { return loaded_; }
  const RenderSettings& settings() const { return loaded_.scene.render; }
  const GridFrame& grid_frame() const { return frame_; }
  const ValueMap& values() const { return values_; }
  const TransferTable<double>& table() const { return table_; }
  const TransferBounds& bounds() const { return bounds_; }

  /// Ends skipping, as the map would be out of date.
  void set_transfer_function(const TransferFunction& function);

  /// The same for voxels of floats, which lie on the device. `loaded()` does not show them.
  void set_voxels(const float* values);

  /// A job for one of `batches`. Its rays and pixels stay on the device until the next call.
  RenderJob<float> prepare(std::span<const View> batch);

  /// Fetches a view that a job has rendered, over the scene's background.
  Image image(const RenderJob<float>& job, std::size_t view) const;
  Image image(const View& view);

  /// Premultiplied; zero if there is none.
  Rgba<float> background() const;

 private:
  void store_skip_map();

  Device& device_;
  LoadedScene loaded_;
  GridFrame frame_;
  StoredGrid grid_;
  ValueMap values_;
  TransferTable<double> table_;
  TransferBounds bounds_;
  Buffer<Rgba<float>> rows_{device_}, pixels_{device_};
  Buffer<int> bins_{device_};
  Buffer<std::uint8_t> cubes_{device_};
  Buffer<ViewRays<float>> rays_{device_};
  RenderJob<float> job_{};
};

/// Renders the views of a list in batches, and hands them out one by one.
class ImageStream {
 public:
  ImageStream(Renderer& renderer, std::span<const View> views)
      : renderer_(renderer), batches_(batches(views, renderer.device().traits().batch_pixels)) {}

  bool done() const { return next_view_ == job_.view_count && next_batch_ == batches_.size(); }
  Image next();

 private:
  Renderer& renderer_;
  std::vector<std::span<const View>> batches_;
  std::size_t next_batch_ = 0;
  int next_view_ = 0;
  RenderJob<float> job_{};
};

/// One image of the scene's own camera.
Image render_image(Device& device, const LoadedScene& loaded, Skipping skipping = Skipping::on);

/// How many samples the views have, before any is skipped and before any ray stops early.
double count_samples(const Renderer& renderer, std::span<const View> views);

}  // namespace diffdvr
