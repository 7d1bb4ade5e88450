#include "workflows/editing/viewer.hpp"

#include <algorithm>

#include "config/keys/scene_keys.hpp"
#include "config/scene_json.hpp"
#include "core/error.hpp"
#include "io/json/key_json.hpp"
#include "workflows/editing/notes.hpp"
#include "workflows/series/annotating.hpp"
#include "workflows/series/frame_source.hpp"

namespace diffdvr {
namespace {

Json without_camera(Json scene) {
  scene.erase("camera");
  return scene;
}

Camera camera_in(const Json& scene, const std::filesystem::path& path) {
  Camera camera;
  const keys::Value form{
      keys::Section{.keys = {keys::key("camera", camera, keys::camera_keys)}, .ignores_unknown_keys = true}};
  within(path.string(), [&] { keys::read(form, scene, {}); });
  return camera;
}

/// All that a renderer depends on. Files count by where they lie in memory.
auto look_of(const LoadedScene& loaded) {
  SceneFile file = loaded.file;
  file.camera = {};
  file.views.reset();
  const Scene& scene = loaded.scene;
  std::vector<const void*> parts{scene.deformation ? scene.deformation->skinning.get() : nullptr};
  for (const PlacedMesh& mesh : scene.meshes) parts.push_back(mesh.mesh.get());
  for (const Layer& layer : all_layers(scene)) {
    if (!layer.volume->is_stand_in) parts.push_back(layer.volume.get());
    if (layer.mask) parts.push_back(layer.mask->nodes.get());
  }
  return std::pair(scene_to_json(file, {}).dump(), parts);
}

}  // namespace

void require_picture_size(int width, int height) {
  if (std::int64_t{width} * height <= max_picture_pixels) return;
  throw InputError(
      "an image of {} x {} is over the editor's limit of {} pixels; save the scene, and use diffdvr render", width,
      height, max_picture_pixels);
}

View draft_of(const View& view, int bin) {
  bin = std::min({bin, view.columns(), view.rows()});
  const int columns = view.columns() / bin, rows = view.rows() / bin;
  return part_of(view, {view.columns() % bin / 2, view.rows() % bin / 2, columns, rows, bin});
}

Viewer::Shown Viewer::resolve(const Shot& shot) {
  const SceneFile file = fence_.parse(shot.scene);
  Notes notes;
  Cancellation never;
  const Context context{notes, never};
  FrameSource frames(context, file, sources_);
  const Frames numbers = file.frames.value_or(Frames());
  const auto place =
      std::clamp<std::int64_t>((shot.frame.value_or(0) - numbers.first) / numbers.step, 0, frames.count() - 1);
  Shown next{without_camera(shot.scene), shot.frame, frames.number(place), frames.load(place)};
  fence_.check(next.loaded);
  next.warnings = notes.at(Level::warning);
  next.follows_camera = follows_camera(file.render);
  if (next.loaded.file.annotations) next.annotator.emplace(next.loaded);
  return next;
}

const Viewer::Shown& Viewer::load(const Shot& shot) {
  device_.answer_to(std::make_shared<Cancellation>());
  Shown next = resolve(shot);
  const auto make_renderer = [&] {
    return std::make_shared<Renderer>(device_, next.annotator ? next.annotator->scene() : next.loaded.scene);
  };
  const bool looks_alike = shown_ && look_of(shown_->loaded) == look_of(next.loaded);
  next.renderer = looks_alike ? shown_->renderer : within(next.loaded.file.path.string(), make_renderer);
  sources_.forget_unused();
  return shown_.emplace(std::move(next));
}

/// A draft may keep the light where it was. A slice that did so would leave the picture.
bool Viewer::only_turns(const Shot& shot) const {
  if (!shown_ || shown_->asked_frame != shot.frame || shown_->source != without_camera(shot.scene)) return false;
  return !shown_->follows_camera || (shot.bin > 1 && shown_->loaded.file.render.mode != Mode::slice);
}

std::pair<std::optional<int>, Camera> Viewer::camera(const Shot& shot) const {
  const SceneFile& file = shown_.value().loaded.file;
  if (!shot.view || !file.views) return {std::nullopt, file.camera};
  const std::vector<Camera> cameras = view_cameras(file);
  const int view = std::min(*shot.view, static_cast<int>(cameras.size()) - 1);
  return {view, cameras[view]};
}

Image Viewer::picture(const Shot& shot, std::shared_ptr<Cancellation> cancellation) {
  if (only_turns(shot)) {
    set_camera(shown_->loaded, camera_in(shot.scene, shown_->loaded.file.path));
  } else {
    load(shot);
  }
  const Shown& shown = shown_.value();
  const auto [number, seen_from] = camera(shot);
  const RenderSettings& render = shown.loaded.file.render;
  const View view = draft_of({seen_from, render.width, render.height}, shot.bin);
  require_picture_size(view.columns(), view.rows());
  device_.answer_to(std::move(cancellation));
  Image image = shown.renderer->render(view);
  if (!shown.annotator) return image;
  if (shot.bin > 1) {
    shown.annotator->add_background(image);
  } else {
    shown.annotator->draw(image, view, time_step(shown.loaded.file, shown.frame).value_or(number.value_or(0)), true);
  }
  return image;
}

}  // namespace diffdvr
