#include "render/renderer.hpp"

#include <optional>

#include "core/error.hpp"
#include "render/adjoint/forward_mode.hpp"
#include "render/fields/grid.hpp"
#include "render/fields/preshade.hpp"
#include "render/image_stream.hpp"

namespace diffdvr {
namespace {

/// A change to the function or the field would outdate the skip map.
Skipping skipping_for(const Wrt& unknowns) {
  const bool outdates = needs_pass(unknowns, AdjointPass::transfer) || needs_pass(unknowns, AdjointPass::field);
  return outdates ? Skipping::off : Skipping::on;
}

void require_transfer_function(const Scene& scene, const Wrt& wrt) {
  if (!needs_pass(wrt, AdjointPass::transfer) || (!scene.volume->has_colors() && !scene.preshade)) return;
  throw InputError("a pre-shaded volume has no derivative by the transfer function{}",
                   scene.preshade ? "; turn volume.preshade off" : "");
}

/// A caller's own derivative by the finished images.
class GivenGradient final : public ImageGradient {
 public:
  GivenGradient(const DeviceScene& scene, ViewSpan views, std::span<const Image> d_images)
      : scene_(scene), d_images_(d_images) {
    const auto fits = [](const View& view, const Image& image) {
      return image.width == view.columns() && image.height == view.rows();
    };
    if (views.empty() || !std::ranges::equal(views, d_images, fits))
      throw InputError("d_images: expected an image for each of the {} views, of that view's size", views.size());
  }

  void take(const ViewBatch& batch, const Rgba<float>* /*pixels*/) override {
    Rgba<float>* next = uploaded_.resize(batch.pixel_count());
    for (const Image& image : d_images_.subspan(batch.first, batch.views.size())) {
      scene_.device().upload(next, image.pixels.data(), image.pixel_count() * sizeof(Rgba<float>));
      next += image.pixel_count();
    }
  }

  void differentiate(const PixelGradient& result) override {
    scene_.device().run(
        BackgroundBackward{uploaded_.data(), static_cast<std::int64_t>(uploaded_.size()), scene_.background(), result});
  }

 private:
  const DeviceScene& scene_;
  std::span<const Image> d_images_;
  Buffer<Rgba<float>> uploaded_{scene_.device()};
};

}  // namespace

void require_derivatives(const RenderSettings& render) {
  if (render.mode != Mode::mip) return;
  throw InputError(
      R"(render.mode: "mip" has no derivatives and no entropy; use "composite", "xray" or "transmission")");
}

Scene differentiable_scene(const Scene& scene, const Wrt& unknowns) {
  require_transfer_function(scene, unknowns);
  return needs_pass(unknowns, AdjointPass::field) ? with_float_voxels(as_marched(scene)) : as_marched(scene);
}

Renderer::Renderer(Device& device, const Scene& scene, const Wrt& unknowns)
    : Renderer(device, {differentiable_scene(scene, unknowns), skipping_for(unknowns)}) {}

Renderer::Renderer(Device& device, const Scene& scene, Skipping skipping)
    : Renderer(device, {as_marched(scene), skipping}) {}

Renderer::Renderer(Device& device, const std::pair<Scene, Skipping>& marched)
    : Renderer(device, marched.first, store_grid(device, marched.first), marched.second) {}

Renderer::Renderer(Device& device, const Scene& scene, std::unique_ptr<StoredField> field, Skipping skipping)
    : scene_(device, scene, std::move(field), skipping) {}

DeviceScene& Renderer::with(ViewSpan views, const Blocks& parameters) {
  for (const auto& entry : parameters) {
    const Parameter& parameter = parameter_named(entry.first);
    within(parameter.name, [&] { parameter.check(scene_, views, entry.second); });
  }
  scene_.use(parameters);
  return scene_;
}

Block Renderer::parameter(const std::string& name, ViewSpan views) {
  return parameter_named(name).values(with(views), views);
}

std::vector<Image> Renderer::render(ViewSpan views, const Blocks& parameters) {
  std::vector<Image> images;
  for (ImageStream stream(*this, views, parameters); !stream.done();) images.push_back(stream.next());
  return images;
}

AdjointJob Renderer::render_batch(const ViewBatch& batch, ImageSink& sink, const Wrt& wrt) {
  RenderJob<float> job = scene_.prepare(batch);
  job.background = {};
  const float max_color = scene_.max_color();
  const bool needs_color = sink.sees_color() && (max_color > 0 || needs_pass(wrt, AdjointPass::transfer));
  if (job.march.optics == Optics::beer_lambert && !needs_color) job.march.optics = Optics::depth_only;
  scene_.march(job);
  sink.take(batch, job.pixels);
  return {job, nullptr, nullptr, max_color};
}

void Renderer::render(ViewSpan views, const Blocks& parameters, ImageSink& sink) {
  with(views, parameters);
  for (const ViewBatch& batch : batches(views, sink.batch_pixels(device().traits().batch_pixels)))
    render_batch(batch, sink, {});
}

Gradients Renderer::backward(ViewSpan views, const Blocks& parameters, std::span<const Image> d_images, const Wrt& wrt,
                             Differentiation mode) {
  GivenGradient given(scene_, views, d_images);
  return backward(views, parameters, given, wrt, mode);
}

Gradients Renderer::backward(ViewSpan views, const Blocks& parameters, ImageGradient& d_images, const Wrt& wrt,
                             Differentiation mode) {
  require_derivatives(scene().render);
  require_transfer_function(scene(), wrt);
  with(views, parameters);
  std::optional<ForwardMode> forward;
  if (mode == Differentiation::forward) forward.emplace(scene_, views, wrt, d_images.factor());
  AdjointSums sums;
  constexpr int memory_per_pixel = 4;  // times that of a render
  for (const ViewBatch& batch :
       batches(views, d_images.batch_pixels(device().traits().batch_pixels) / memory_per_pixel)) {
    AdjointJob job = render_batch(batch, d_images, wrt);
    d_images.differentiate({d_pixels_.resize(batch.pixel_count()), max_d_pixel_.zeros(1)});
    job.d_pixels = d_pixels_.data();
    job.max_d_pixel = max_d_pixel_.data();
    if (forward) {
      forward->add(job, batch);
      continue;
    }
    if (needs_pass(wrt, AdjointPass::transfer)) adjoint_.add_transfer(job, d_images.factor(), sums);
    if (needs_pass(wrt, AdjointPass::field)) adjoint_.add_field(job, d_images.factor(), sums);
    if (needs_pass(wrt, AdjointPass::rays)) adjoint_.add_rays(job, d_images.factor(), sums);
  }
  if (forward) return {forward->gradients()};
  Gradients gradients;
  for (const std::string& name : wrt) gradients.blocks[name] = parameter_named(name).gradient(scene_, views, sums);
  gradients.view_rays = std::move(sums.view_rays);
  return gradients;
}

}  // namespace diffdvr
