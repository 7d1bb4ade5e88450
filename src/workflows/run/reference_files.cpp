#include "workflows/run/reference_files.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>
#include <utility>

#include "config/scene_json.hpp"
#include "config/sources/sources.hpp"
#include "config/views_file.hpp"
#include "core/error.hpp"
#include "io/image/image_file.hpp"
#include "io/stream/file.hpp"
#include "io/volume/npy/npy.hpp"
#include "loss/backdrop.hpp"
#include "loss/objective.hpp"
#include "loss/references.hpp"
#include "render/image_stream.hpp"
#include "tomography/projections.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

class Loader {
 public:
  Loader(Device& device, const LoadedScene& loaded, const VolumeRoom& room)
      : device_(device), loaded_(loaded), sources_(room) {}

  ReferenceViews load(const Reference& reference) {
    if (reference.projections) load_projections();
    if (reference.mask && !reference.projections) within("reference.mask", [&] { mask_ = read(*reference.mask); });
    if (reference.image) within("reference.image", [&] { load_image(*reference.image); });
    if (reference.views) within("reference.views", [&] { load_views(*reference.views); });
    if (reference.scene) within("reference.scene", [&] { load_other_scene(*reference.scene); });
    if (reference.hold_out) hold_out(*reference.hold_out);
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
    const std::optional<Views>& views = loaded_.file.views;
    const bool is_radiograph = views && views->is_scanner() && views->count == 1;
    const View view = is_radiograph ? scene_views(loaded_).front() : camera_view(loaded_.scene);
    require_size(image, view, path.string());
    add(view, image);
  }

  static void require_size(const Image& image, const View& view, std::string_view name) {
    if (image.width == view.width && image.height == view.height) return;
    throw InputError(
        "{} has {} x {} pixels, and the scene renders {} x {}; set render.width and render.height to match", name,
        image.width, image.height, view.width, view.height);
  }

  void load_stack(const fs::path& path) {
    require_file(path);
    const std::vector<View> views = scene_views(loaded_);
    const auto add_next = [&](Image image) {
      require_size(image, views.front(), "each image");
      add(views[result_.views.size()], std::move(image));
    };
    within(path.string(), [&] { read_npy_images(path, std::ssize(views), add_next); });
  }

  void load_views(const fs::path& path) {
    result_.files.push_back(path);
    if (ending_of(path) == ".npy") return load_stack(path);
    const ImageViews listed = read_views(path);
    for (const std::string& warning : listed.warnings) result_.warnings.push_back(path.string() + ": " + warning);
    within(path.string(), [&] {
      for (const ImageView& each : listed.views) require_file(each.image);
      for (const ImageView& each : listed.views) {
        Image image = read(each.image);
        const double aspect = static_cast<double>(image.width) / image.height;
        const View view(resolve_camera(each.camera, *loaded_.scene.volume, aspect), image.width, image.height);
        add(view, std::move(image), each);
        if (result_.views.size() > 1) continue;
        const auto rest = static_cast<double>(listed.views.size() - 1);
        require_room_for_images(device_, rest * static_cast<double>(view.area()) * result_.views[0].reference.channels,
                                "use fewer or smaller images");
      }
    });
  }

  void load_projections() {
    Projections projections(loaded_.file);
    const Crop& window = projections.window();
    result_.views = projection_views(loaded_, projections);
    within("reference.projections", [&] {
      require_room_for_images(device_, static_cast<double>(projections.size()) * window.columns * window.rows,
                              "raise reference.bin, or set reference.crop");
    });
    std::mutex uploading;
    const auto count = static_cast<int>(projections.size());
    projections.read(spread_views(count, count), {0, window.rows}, [&](std::size_t view, const ImageRows& rows) {
      if (loaded_.file.render.mode == Mode::transmission) {
        for (float& value : rows.all()) value = std::exp(-value);
      }
      const std::scoped_lock lock(uploading);
      const auto stored = std::make_shared<Buffer<float>>(device_);
      result_.views[view].reference = {stored->assign(rows.all()), 1};
      result_.views[view].reference_owner = stored;
    });
    result_.files = projections.files();
    result_.warnings = projections.warnings();
  }

  void hold_out(std::size_t every) {
    std::vector<View> all = std::exchange(result_.views, {});
    if (all.size() < 2)
      throw InputError("reference.hold_out: there is only one view, so none would be left; leave it out");
    for (std::size_t i = 0; i < all.size(); ++i)
      (i % every == 0 ? result_.held_out : result_.views).push_back(std::move(all[i]));
  }

  void load_other_scene(const fs::path& path) {
    const LoadedScene other = load_scene(read_scene(path), sources_);
    std::ranges::copy(other.input_files(), std::back_inserter(result_.files));
    std::ranges::copy(other.scene.volume->warnings, std::back_inserter(result_.warnings));
    std::ranges::copy(other.warnings, std::back_inserter(result_.warnings));
    const std::vector<View> views = scene_views(loaded_);
    require_room_for_images(device_, other.scene, views);
    Renderer renderer(device_, other.scene);
    ImageStream images(renderer, views);
    for (const View& view : views) add(view, images.next());
  }

  enum class LeftOut : std::uint8_t { black, not_black };

  static void apply_mask(Image& image, const Image& mask, std::string_view name, LeftOut left_out = LeftOut::black) {
    if (mask.width != image.width || mask.height != image.height) {
      throw InputError("an image has {} x {} pixels, and {} has {} x {}", image.width, image.height, name, mask.width,
                       mask.height);
    }
    for (std::size_t i = 0; i < image.pixels.size(); i += 4) {
      if (is_black(&mask.pixels[i]) == (left_out == LeftOut::black))
        image.pixels[i] = std::numeric_limits<float>::quiet_NaN();
    }
  }

  static std::int64_t finite_pixels(const Image& image) {
    std::int64_t count = 0;
    for (std::size_t i = 0; i < image.pixels.size(); i += 4) {
      const float* pixel = &image.pixels[i];
      count += std::isfinite(pixel[0] + pixel[1] + pixel[2] + pixel[3]) ? 1 : 0;
    }
    return count;
  }

  void add(View view, Image image, const ImageView& listed = {}) {
    not_finite_ += view.area() - finite_pixels(image);
    if (mask_) apply_mask(image, *mask_, "reference.mask");
    if (const auto& mask = listed.mask) apply_mask(image, read(*mask), mask->string());
    if (const auto& mask = listed.inverse_mask) apply_mask(image, read(*mask), mask->string(), LeftOut::not_black);
    if (finite_pixels(image) == 0)
      throw InputError("no pixel of view {} is left; a mask keeps the pixels that are not black", result_.views.size());
    check_background(image);
    set_reference(device_, view, image);
    result_.views.push_back(std::move(view));
  }

  /// Only a composite image has empty space that is transparent.
  void check_background(const Image& image) {
    const RenderSettings& render = loaded_.file.render;
    const bool may_be_mask = loaded_.file.has_only_meshes() &&
                             !CheckedObjective{loaded_.file.objective.value_or(Objective())}.compares_colors();
    if (render.mode != Mode::composite || has_other_background_ || may_be_mask) return;
    const std::optional<std::string> mismatch = background_mismatch(image, render.background);
    has_other_background_ = mismatch.has_value();
    if (mismatch) result_.warnings.push_back(fmt::format("reference: view {}: {}", result_.views.size(), *mismatch));
  }

  static bool is_black(const float* pixel) { return std::max({pixel[0], pixel[1], pixel[2]}) <= 0; }

  Device& device_;
  const LoadedScene& loaded_;
  Sources sources_;
  std::optional<Image> mask_;
  std::int64_t not_finite_ = 0;
  bool has_other_background_ = false;
  ReferenceViews result_;
};

}  // namespace

ReferenceViews load_references(Device& device, const LoadedScene& loaded, const VolumeRoom& room) {
  if (!loaded.file.reference) return {scene_views(loaded)};
  return within(loaded.file.path.string(), [&] { return Loader(device, loaded, room).load(*loaded.file.reference); });
}

std::vector<View> scene_views(const LoadedScene& loaded) { return views_from(loaded.scene, view_cameras(loaded.file)); }

std::vector<View> projection_views(const LoadedScene& loaded, const Projections& projections) {
  std::vector<View> views = scene_views(loaded);
  for (View& view : views) {
    view.width = projections.detector().width;
    view.height = projections.detector().height;
    view.crop = projections.window();
  }
  return views;
}

}  // namespace diffdvr
