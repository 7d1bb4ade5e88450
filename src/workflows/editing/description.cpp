#include "workflows/editing/description.hpp"

#include "config/scene_json.hpp"
#include "presets/labels.hpp"
#include "scene/values/histogram.hpp"

namespace diffdvr {
namespace {

Json triple(const Vec3d& vector) { return {vector.x, vector.y, vector.z}; }
Json or_null(const std::optional<int>& number) { return number ? Json(*number) : Json(); }

bool has_labels(const PlacedVolume& placed) {
  if (placed.has_colors() || placed.network || placed.is_hounsfield) return false;
  const double span = placed.range.high - placed.range.low;
  const Volume volume{.size = placed.size,
                      .voxels = placed.voxels,
                      .slope = placed.scale * span,
                      .intercept = placed.range.low + placed.offset * span};
  return !placed.labels.empty() || looks_like_labels(volume) || looks_like_mask(volume);
}

}  // namespace

Json Describer::describe(const std::shared_ptr<const PlacedVolume>& volume, const VolumeSettings& settings,
                         bool is_layer) {
  constexpr int bins = 256;
  std::erase_if(of_values_, [](const auto& entry) { return entry.first.expired(); });
  if (!of_values_.contains(volume))
    of_values_[volume] = {{"histogram", histogram(volume->grid(), bins)},
                          {"has_labels", is_layer && has_labels(*volume)}};
  Json facts = {{"name", volume_name(*volume, settings)},
                {"has_values", !volume->has_colors() && !volume->is_stand_in},
                {"range", {volume->range.low, volume->range.high}},
                {"unit", volume->is_hounsfield ? "HU" : ""}};
  facts.update(of_values_[volume]);
  return facts;
}

Json Describer::describe(Viewer& viewer, const Shot& shot) {
  const Viewer::Shown& shown = viewer.load(shot);
  const auto& [scene, file] = std::tie(shown.loaded.scene, shown.loaded.file);
  Json volumes = Json::array({describe(scene.volume, file.volume, false)});
  for (std::size_t i = 0; i < scene.layers.size(); ++i)
    volumes.push_back(describe(scene.layers[i].volume, file.layers[i].volume, true));
  const auto [low, size] = bounds_of(enclosing_grid(*scene.volume, scene.layers).corners());
  const auto [view, camera] = viewer.camera(shot);
  Json resolved = scene_to_json(file, file.path.parent_path());
  resolved.erase("views");  // a scanner's may be large
  return {{"resolved", std::move(resolved)},
          {"volumes", std::move(volumes)},
          {"box", {{"min", triple(low)}, {"size", triple(size)}}},
          {"orbit", camera_to_json(as_orbit(camera))},
          {"frame", or_null(shown.frame)},
          {"view", or_null(view)},
          {"view_count", file.views ? view_cameras(file).size() : 0},
          {"warnings", shown.warnings}};
}

}  // namespace diffdvr
