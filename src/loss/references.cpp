#include "loss/references.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "render/image_stream.hpp"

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

void set_reference(Device& device, View& view, const Image& image) {
  const int channels = is_opaque_grey(image) ? 1 : 4;
  Array<float> values(image.pixel_count() * channels);
  bool has_alpha = false;
  for (std::size_t i = 0; i < image.pixel_count(); ++i) {
    const float* pixel = &image.pixels[4 * i];
    has_alpha = has_alpha || (!is_left_out(pixel) && pixel[3] != 1);
    for (int channel = 0; channel < channels; ++channel)
      values[i * channels + channel] = is_left_out(pixel) ? left_out : pixel[channel];
  }
  const auto stored = std::make_shared<Buffer<float>>(device);
  view.reference = {stored->assign(values), channels, has_alpha};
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

View cropped(Device& device, const View& view, const Crop& crop) {
  View part = part_of(view, crop);
  if ((crop.bin == 1 && part.area() == view.area()) || view.reference.values == nullptr) return part;
  ReferenceView from = view.reference;
  from.values += (std::int64_t{crop.first_row} * view.columns() + crop.first_column) * from.channels;
  const auto means = std::make_shared<Buffer<float>>(device);
  device.run(
      BinPixels{from, view.columns(), crop.bin, crop.columns, crop.rows, means->resize(part.area() * from.channels)});
  part.reference.values = means->data();
  part.reference_owner = means;
  return part;
}

View binned(Device& device, const View& view, int factor) {
  return cropped(device, view, {0, 0, view.columns() / factor, view.rows() / factor, factor});
}

std::vector<View> with_reference_images(Device& device, const Scene& truth, std::vector<View> views) {
  require_room_for_images(device, truth, views);
  Renderer renderer(device, truth);
  ImageStream images(renderer, views);
  for (View& view : views) set_reference(device, view, images.next());
  return views;
}

void require_room_for_images(Device& device, double floats, std::string_view cure) {
  const double needed = floats * sizeof(float), free = device.free_bytes();
  if (needed <= free) return;
  throw MachineError("the images need {} of memory, but only {} is free on {}; {}", format_bytes(needed),
                     format_bytes(free), device.traits().name, cure);
}

void require_room_for_images(Device& device, const Scene& truth, ViewSpan views) {
  double pixels = 0;
  for (const View& view : views) pixels += static_cast<double>(view.area());
  const int channels = is_xray(truth.render.mode) ? 1 : 4;
  require_room_for_images(device, pixels * channels, "use fewer views, or lower render.width and render.height");
}

}  // namespace diffdvr
