// Rendering is a function of named parameters, and it has an adjoint.
//
//   images = renderer.render(views, {{"tf", table}});
//   gradients = renderer.backward(views, {{"tf", table}}, d_images, {"tf", "camera"});
//
// A block that is given takes the place of the scene's own values, for that call. render/parameters.hpp lists them.
#pragma once

#include <span>
#include <vector>

#include "render/adjoint/adjoint.hpp"
#include "render/adjoint/given_gradient.hpp"

namespace diffdvr {

struct Gradients {
  Blocks blocks;
  /// For a caller that has its own way of moving cameras. Adjoint mode gives it with the derivative by the camera.
  std::vector<ViewRaysGradient> view_rays;
};

class Renderer {
 public:
  /// Keeps the scene in the form that suits these unknowns. Throws if it has no derivative by one of them.
  Renderer(Device& device, const Scene& scene, const Wrt& unknowns = {});
  Renderer(Device& device, const Scene& scene, Skipping skipping);
  /// With `field` in the box of the scene's volume.
  Renderer(Device& device, const Scene& scene, std::unique_ptr<StoredField> field, Skipping skipping = Skipping::on);

  /// The scene's own values.
  Block parameter(const std::string& name, ViewSpan views);

  /// Over the scene's background.
  std::vector<Image> render(ViewSpan views, const Blocks& parameters = {});
  Image render(const View& view) { return std::move(render({&view, 1}).front()); }

  /// The same, into a caller's array.
  void render(ViewSpan views, const Blocks& parameters, const Pixels<float>& images);

  /// The derivatives of the sum of `d_images` times the images.
  Gradients backward(ViewSpan views, const Blocks& parameters, const ImageCotangent& given, const Wrt& wrt,
                     Differentiation mode = Differentiation::adjoint);
  /// The images' derivative along the tangents; see `ImageTangents`.
  void jvp(ViewSpan views, const Blocks& parameters, const Blocks& tangents, const Pixels<float>& result);

  /// `render` and `backward`, batch by batch, with images that never leave the device. A loss is fused with the render
  /// so.
  void render(ViewSpan views, const Blocks& parameters, ImageSink& sink);
  Gradients backward(ViewSpan views, const Blocks& parameters, ImageGradient& d_images, const Wrt& wrt,
                     Differentiation mode = Differentiation::adjoint);

  /// For a caller that makes its own jobs, with these parameters.
  DeviceScene& with(ViewSpan views, const Blocks& parameters = {});

  Device& device() const { return scene_.device(); }
  /// As it is marched: under `preshade`, with the colours.
  const Scene& scene() const { return scene_.scene(); }
  const GridFrame& box() const { return scene_.box(); }
  Rgba<float> background() const { return scene_.background(); }

 private:
  Renderer(Device& device, const std::pair<Scene, Skipping>& marched);
  RenderJob<float> prepare(const ViewBatch& batch, bool needs_color, Rgba<float>* pixels = nullptr);
  AdjointJob render_batch(const ViewBatch& batch, ImageSink& sink, const Wrt& wrt, const Rgba<float>* known = nullptr,
                          bool replays = false);
  void add_adjoint(AdjointJob job, const ViewBatch& batch);
  void hand_over(const Rgba<float>* pixels, const ViewBatch& batch, const Pixels<float>& result) const;

  DeviceScene scene_;
  Adjoint adjoint_{scene_};
  Buffer<Rgba<float>> d_pixels_{device()}, subpixels_{device()};
  Buffer<float> max_d_pixel_{device()};
};

/// The scene as a renderer for these unknowns keeps it.
Scene differentiable_scene(const Scene& scene, const Wrt& unknowns);

/// Throws if its mode has none for this volume.
void require_derivatives(const Scene& scene);

}  // namespace diffdvr
