#include "render/adjoint/given_gradient.hpp"

#include "core/error.hpp"

namespace diffdvr {

GivenGradient::GivenGradient(const DeviceScene& scene, ViewSpan views, const ImageCotangent& given)
    : scene_(scene), given_(given) {
  if (views.empty() || given.d_images.floats.size() != 4 * pixel_count(views))
    throw InputError("d_images: expected an image for each of the {} views, of that view's size", views.size());
}

const Rgba<float>* GivenGradient::on_device(const Pixels<const float>& all, const ViewBatch& batch,
                                            Buffer<Rgba<float>>& memory) {
  if (all.is_on_device) return all.of(batch);
  scene_.device().upload(memory.resize(batch.pixel_count()), all.of(batch), batch.pixel_count() * sizeof(Rgba<float>));
  return memory.data();
}

const Rgba<float>* GivenGradient::known_pixels(const ViewBatch& batch) {
  if (given_.images.floats.empty() || scene_.scene().render.background) return nullptr;
  return on_device(given_.images, batch, images_);
}

void GivenGradient::take(const ViewBatch& batch, const Rgba<float>* pixels) {
  task_ = {on_device(given_.d_images, batch, d_images_), pixels, static_cast<std::int64_t>(batch.pixel_count()),
           scene_.background(), given_.fault};
}

void GivenGradient::differentiate(const PixelGradient& result) {
  task_.result = result;
  scene_.device().run(task_);
}

}  // namespace diffdvr
