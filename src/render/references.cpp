#include "render/references.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "io/file.hpp"
#include "io/image_file.hpp"
#include "render/renderer.hpp"
#include "scene/scene_file.hpp"
#include "scene/views_file.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

class Loader {
 public:
  Loader(Device& device, const LoadedScene& loaded) : device_(device), loaded_(loaded) {}

  ReferenceViews load(const Reference& reference) {
    if (reference.mask) within("reference.mask", [&] { mask_ = read(*reference.mask); });
    if (reference.image) within("reference.image", [&] { load_image(*reference.image); });
    if (reference.views) within("reference.views", [&] { load_views(*reference.views); });
    if (reference.scene) within("reference.scene", [&] { load_other_scene(*reference.scene); });
    if (not_finite_ > 0)
      result_.warnings.push_back(fmt::format("{} reference pixels are not finite, and are left out", not_finite_));
    return std::move(result_);
  }

 private:
  Image read(const fs::path& path) {
    result_.files.push_back(path);
    ImageFile file = read_image(path);
    return std::move(file.image);
  }

  void load_image(const fs::path& path) {
    const Image image = read(path);
    const View view = camera_view(loaded_.scene);
    if (image.width != view.width || image.height != view.height) {
      throw InputError(
          "{} has {} x {} pixels, and the scene renders {} x {}; set render.width and render.height to match",
          path.string(), image.width, image.height, view.width, view.height);
    }
    add(view, image);
  }

  void load_views(const fs::path& path) {
    result_.files.push_back(path);
    const std::vector<ImageView> listed = read_views(path);
    within(path.string(), [&] {
      for (const ImageView& each : listed) require_file(each.image);
      for (const ImageView& each : listed) {
        const Image image = read(each.image);
        const double aspect = static_cast<double>(image.width) / image.height;
        add({resolve_camera(each.camera, *loaded_.volume, aspect), image.width, image.height}, image);
      }
    });
  }

  void load_other_scene(const fs::path& path) {
    const LoadedScene other = load_scene(read_scene(path));
    std::ranges::copy(input_files(other.scene), std::back_inserter(result_.files));
    std::ranges::copy(other.volume->warnings, std::back_inserter(result_.warnings));
    const std::vector<View> views = scene_views(loaded_.scene);
    Renderer renderer(device_, other);
    ImageStream images(renderer, views);
    for (const View& view : views) add(view, images.next());
  }

  void add(View view, Image image) {
    if (mask_ && (mask_->width != image.width || mask_->height != image.height)) {
      throw InputError("an image has {} x {} pixels, and reference.mask has {} x {}", image.width, image.height,
                       mask_->width, mask_->height);
    }
    std::size_t kept = 0;
    for (std::size_t i = 0; i < image.pixels.size(); i += 4) {
      float* pixel = &image.pixels[i];
      not_finite_ += std::isfinite(pixel[0] + pixel[1] + pixel[2] + pixel[3]) ? 0 : 1;
      if (mask_ && is_black(&mask_->pixels[i])) pixel[0] = std::numeric_limits<float>::quiet_NaN();
      kept += std::isfinite(pixel[0]) ? 1 : 0;
    }
    if (kept == 0)
      throw InputError("no pixel of view {} is left; a mask keeps the pixels that are not black", result_.views.size());
    set_reference(device_, view, image);
    result_.views.push_back(std::move(view));
  }

  static bool is_black(const float* pixel) { return std::max({pixel[0], pixel[1], pixel[2]}) <= 0; }

  Device& device_;
  const LoadedScene& loaded_;
  std::optional<Image> mask_;
  std::int64_t not_finite_ = 0;
  ReferenceViews result_;
};

}  // namespace

ReferenceViews load_references(Device& device, const LoadedScene& loaded) {
  if (!loaded.scene.reference) return {scene_views(loaded.scene)};
  return within(loaded.scene.path.string(), [&] { return Loader(device, loaded).load(*loaded.scene.reference); });
}

std::vector<View> photograph(Device& device, const LoadedScene& truth, std::vector<View> views) {
  Renderer renderer(device, truth);
  ImageStream images(renderer, views);
  for (View& view : views) set_reference(device, view, images.next());
  return views;
}

}  // namespace diffdvr
