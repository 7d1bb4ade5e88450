#include "workflows/editing/description.hpp"

#include "config/scene_json.hpp"
#include "scene/values/histogram.hpp"

namespace diffdvr {
namespace {

Json triple(const Vec3d& vector) { return {vector.x, vector.y, vector.z}; }
Json or_null(const std::optional<int>& number) { return number ? Json(*number) : Json(); }

}  // namespace

Json Describer::describe(const std::shared_ptr<const PlacedVolume>& volume, const VolumeSettings& settings) {
  constexpr int bins = 256;
  std::erase_if(histograms_, [](const auto& entry) { return entry.first.expired(); });
  if (!histograms_.contains(volume)) histograms_[volume] = histogram(volume->grid(), bins);
  return {{"name", volume_name(*volume, settings)},
          {"has_values", !volume->has_colors() && !volume->is_stand_in},
          {"range", {volume->range.low, volume->range.high}},
          {"unit", volume->is_hounsfield ? "HU" : ""},
          {"histogram", histograms_[volume]}};
}

Json Describer::describe(Viewer& viewer, const Shot& shot) {
  const Viewer::Shown& shown = viewer.load(shot);
  const auto& [scene, file] = std::tie(shown.loaded.scene, shown.loaded.file);
  Json volumes = Json::array({describe(scene.volume, file.volume)});
  for (std::size_t i = 0; i < scene.layers.size(); ++i)
    volumes.push_back(describe(scene.layers[i].volume, file.layers[i].volume));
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
