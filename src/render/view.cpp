#include "render/view.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/tile.hpp"
#include "render/device.hpp"

namespace diffdvr {
namespace {

constexpr float left_out = std::numeric_limits<float>::quiet_NaN();

bool is_left_out(const float* pixel) { return !std::isfinite(pixel[0] + pixel[1] + pixel[2] + pixel[3]); }

bool is_opaque_grey(const Image& image) {
  for (std::size_t i = 0; i < image.pixels.size(); i += 4) {
    const float* pixel = &image.pixels[i];
    if (!is_left_out(pixel) && (pixel[0] != pixel[1] || pixel[0] != pixel[2] || pixel[3] != 1)) return false;
  }
  return true;
}

}  // namespace

std::vector<View> scene_views(const Scene& scene) {
  const std::vector<Camera> cameras = view_cameras(scene);
  std::vector<View> views(cameras.size(), camera_view(scene));
  for (std::size_t i = 0; i < views.size(); ++i) views[i].camera = cameras[i];
  return views;
}

View camera_view(const Scene& scene) { return {scene.camera, scene.render.width, scene.render.height}; }

std::vector<std::span<const View>> batches(std::span<const View> views, std::int64_t pixels) {
  std::vector<std::span<const View>> runs;
  while (!views.empty()) {
    const View& first = views.front();
    const auto room = static_cast<std::size_t>(std::clamp<std::int64_t>(pixels / first.area(), 1, most_views_a_job));
    std::size_t count = 1;
    while (count < std::min(room, views.size()) && views[count].columns() == first.columns() &&
           views[count].rows() == first.rows()) {
      ++count;
    }
    runs.push_back(views.first(count));
    views = views.subspan(count);
  }
  return runs;
}

void set_reference(Device& device, View& view, const Image& image) {
  const int channels = is_opaque_grey(image) ? 1 : 4;
  Array<float> values(image.pixel_count() * channels);
  for (std::size_t i = 0; i < image.pixel_count(); ++i) {
    const float* pixel = &image.pixels[4 * i];
    for (int channel = 0; channel < channels; ++channel)
      values[i * channels + channel] = is_left_out(pixel) ? left_out : pixel[channel];
  }
  const auto stored = std::make_shared<Buffer<float>>(device);
  view.reference = {stored->assign(values), channels};
  view.reference_owner = stored;
}

Image reference_image(Device& device, const View& view) {
  Image image(view.columns(), view.rows());
  device.download(image.pixels.data(), view.reference.values, view.area() * view.reference.channels * sizeof(float));
  for (std::int64_t i = view.area() - 1; i >= 0 && view.reference.channels == 1; --i) {
    const float grey = image.pixels[i];
    std::ranges::copy(std::array{grey, grey, grey, std::isnan(grey) ? grey : 1}, &image.pixels[4 * i]);
  }
  return image;
}

View binned(Device& device, const View& view, int factor) {
  View coarse = view;
  coarse.crop = {view.crop.first_column, view.crop.first_row, view.columns() / factor, view.rows() / factor,
                 view.crop.bin * factor};
  if (factor == 1 || view.reference.values == nullptr) return coarse;
  const auto means = std::make_shared<Buffer<float>>(device);
  device.run(BinPixels{view.reference, view.columns(), factor, coarse.columns(), coarse.rows(),
                       means->resize(coarse.area() * view.reference.channels)});
  coarse.reference.values = means->data();
  coarse.reference_owner = means;
  return coarse;
}

}  // namespace diffdvr
