// Draws a scene's `annotations` over its pictures. docs/annotations.md says what each shows.
#pragma once

#include "config/loaded_scene.hpp"
#include "render/view.hpp"
#include "report/annotations/color_bar.hpp"
#include "report/annotations/legend.hpp"

namespace diffdvr {

/// Its array's or its channel's, or else its file's.
std::string volume_name(const PlacedVolume& volume, const VolumeSettings& settings);

class Annotator {
 public:
  /// The scene must have `annotations`. Throws if they ask for what it lacks.
  explicit Annotator(const LoadedScene& loaded);

  /// What to render for `draw`. Where that puts something behind the volume, it also adds the background itself.
  const Scene& scene() const { return scene_; }
  bool adds_background() const { return background_.has_value(); }
  /// That alone, for a draft.
  void add_background(Image& image) const;

  /// The words that it takes from files, and that a scene's JSON and its voxels do not tell.
  std::string description() const;

  /// `number` stands for %04d. An image that is to lose its alpha will lie over black. Returns warnings about what it
  /// could not draw. Several threads may call it at once.
  std::vector<std::string> draw(Image& image, const View& view, std::int64_t number, bool keeps_alpha) const;

 private:
  Vec3d backdrop(bool keeps_alpha) const;
  std::vector<PlacedPanel> panels(const View& view, std::int64_t number, const Style& style) const;

  Annotations options_;
  Scene scene_;
  std::optional<Vec3d> background_;
  std::vector<ColorScale> scales_;
  std::vector<LegendEntry> entries_;
  std::vector<std::string> warnings_;
};

}  // namespace diffdvr
