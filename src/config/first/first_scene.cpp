#include "config/first/first_scene.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "config/first/first_part.hpp"
#include "config/sources/layer_source.hpp"
#include "presets/first_camera.hpp"
#include "presets/looks.hpp"
#include "presets/overlays.hpp"

namespace diffdvr {
namespace {

using Parts = std::vector<FirstPart>;

RenderSettings first_render(const PlacedVolume& volume) {
  // Shaded surfaces show rings unless a ray takes about this many samples across the volume.
  constexpr double samples = 1000;
  const Vec3d edges = volume.edges();
  const double spacings = std::max({edges.x, edges.y, edges.z}) / volume.index_to_world.shortest_axis();
  return {.width = 768,
          .height = 768,
          .step = std::clamp(std::round(spacings / samples * 20) / 20, 0.1, 0.5),
          .shading = {.is_on = !volume.has_colors()},
          .background = Vec3d{0.05, 0.06, 0.08}};
}

bool is_plain(const FirstPart& part) { return !part.is_labels() && !part.placed.has_colors(); }

bool is_map(const FirstPart& part) {
  if (!is_plain(part) || part.channel || part.placed.is_hounsfield) return false;
  return !part.statistic.empty() || map_levels(part.sample, {}).is_likely;
}

/// Over a body, any field of both signs or of a few hot spots is a map too, as a PET scan is.
bool is_map_over(const FirstPart& part, const FirstPart& under) {
  constexpr double max_share = 0.1;
  using enum ValueProfile::Kind;
  if (!is_plain(part) || part.channel || part.placed.is_hounsfield) return false;
  const bool is_body = under.placed.is_anatomical || under.placed.is_hounsfield;
  return is_map(part) || part.profile.kind == signed_field || (is_body && part.profile.share < max_share);
}

/// Whatever the order of the files, maps and labels lie over the rest. Each goes into the world of the first.
void arrange(Parts& parts) {
  if (parts.size() == 1) return;
  const auto main =
      std::ranges::find_if(parts, [](const FirstPart& part) { return !part.is_labels() && !is_map(part); });
  if (main != parts.end()) std::rotate(parts.begin(), main, main + 1);
  for (FirstPart& part : std::span(parts).subspan(1)) part.placed = along_with(std::move(part.placed), parts[0].placed);
}

/// Chooses how parts that share a picture are shown.
class Composition {
 public:
  Composition(Parts& parts, SceneFile& scene) : scene_(scene), main_(parts[0]) {
    for (FirstPart& part : parts) {
      if (&part != &main_ && is_plain(main_) && is_map_over(part, main_)) {
        paint(part, static_cast<int>(&part - &main_));
      } else if (is_plain(part)) {
        plain_.push_back(&part);
      } else if (part.lists_labels()) {
        labels_.push_back(&part);
      }
    }
    color_plain_parts();
    color_labels();
  }

  std::string kind(const Parts& parts) const {
    std::vector<std::string> kinds;
    for (const FirstPart& part : parts) {
      const bool is_channel = plain_.size() > 1 && std::ranges::count(plain_, &part) > 0;
      if (is_channel && &part != plain_.front()) continue;
      const bool is_painted = is_plain(part) && part.layer.blend == LayerBlend::paint;
      kinds.push_back(is_channel ? fmt::format("{} channels", plain_.size())
                                 : std::string(is_painted ? "a statistical map" : part.kind()));
    }
    return fmt::format("{}", fmt::join(kinds, ", with "));
  }

 private:
  /// The first map sets the slice and the colour bar.
  void paint(FirstPart& part, int layer) {
    const MapLevels levels = map_levels(part.sample, part.statistic);
    part.layer.blend = LayerBlend::paint;
    part.layer.transfer_function = map_look(levels, main_.placed);
    part.layer.volume.range = Range{0, levels.extent()};  // missing voxels take the low end
    if (scene_.render.slice) return;
    const Vec3d peak = part.placed.index_to_world.point(vec3<double>(node_of(part.sample, levels.peak)));
    scene_.render.mode = Mode::slice;
    scene_.render.shading.is_on = false;
    scene_.render.slice = ClipPlane{{rounded(peak.x, 0.01), rounded(peak.y, 0.01), rounded(peak.z, 0.01)}, {0, 0, 1}};
    scene_.annotations.emplace().color_bar =
        Annotations::ColorBar{.title = part.statistic.empty() ? std::nullopt : std::optional(part.statistic),
                              .range = Range{levels.has_negative() ? -levels.extent() : 0, levels.extent()},
                              .layer = layer};
  }

  void color_plain_parts() {
    for (std::size_t i = 0; i < plain_.size(); ++i) {
      FirstPart& part = *plain_[i];
      TransferFunction& function = part.layer.transfer_function.value();
      if (plain_.size() > 1) {
        const Vec3d color = part.channel.value_or(NamedValue()).color.value_or(channel_color(i));
        function = channel_look(color, part.profile, part.placed);
      } else if (scene_.render.slice) {
        function = grey_look(part.profile, part.placed);
      } else if (!labels_.empty()) {
        function = see_through(function, part.sample, part.profile, part.placed);
      }
    }
  }

  /// In a slice, they tint what lies under them.
  void color_labels() {
    constexpr double tint_per_voxel = 0.5;
    std::optional<double> absorption;
    if (scene_.render.slice) absorption = rounded(tint_per_voxel / main_.placed.index_to_world.shortest_axis());
    std::size_t colors_taken = 0;
    for (FirstPart* part : labels_) {
      if (scene_.render.slice) part->layer.blend = LayerBlend::paint;
      part->layer.transfer_function =
          label_look(part->profile.labels, part->placed.labels, part->placed, absorption, colors_taken);
      colors_taken += part->profile.labels.size();
    }
  }

  SceneFile& scene_;
  FirstPart& main_;
  std::vector<FirstPart*> plain_, labels_;
};

Camera camera_for(const Parts& parts, const RenderSettings& render) {
  static const TransferFunction of_colors;
  std::vector<ShownVolume> shown;
  for (const FirstPart& part : parts) {
    if (part.layer.blend == LayerBlend::paint) continue;
    const auto& function = part.layer.transfer_function;
    shown.push_back({part.sample, function ? *function : of_colors, part.placed});
  }
  const bool has_only_labels = std::ranges::all_of(parts, &FirstPart::is_labels);
  Camera camera = first_camera(shown, has_only_labels ? Strays::kept : Strays::left_out);
  if (render.slice) return from_above(camera, parts[0].placed);
  // A scale bar holds at every depth only without perspective.
  if (parts.size() > 1 && !parts[0].placed.length_unit.empty()) camera = without_perspective(camera);
  return camera;
}

void annotate(SceneFile& scene, const Parts& parts) {
  const FirstPart& main = parts[0];
  const auto has_names = [](const FirstPart& part) {
    const auto is_named = [](const TransferEntry& label) { return !label.name.empty(); };
    return part.lists_labels() && std::ranges::any_of(part.layer.transfer_function->entries, is_named);
  };
  const auto is_added = [](const FirstPart& part) { return is_plain(part) && part.layer.blend == LayerBlend::add; };
  Annotations notes = scene.annotations.value_or(Annotations());
  if (parts.size() == 1 && is_plain(main) && (main.is_magnitude || !main.statistic.empty())) notes.color_bar.emplace();
  const bool has_channels = std::ranges::count_if(parts, is_added) > 1;
  if (std::ranges::any_of(parts, has_names) || has_channels) notes.legend.emplace();
  if (parts.size() > 1 && !main.placed.length_unit.empty()) notes.scale_bar.emplace();
  if (parts.size() > 1 && main.placed.is_anatomical) notes.orientation.emplace();
  if (notes.color_bar || notes.legend || notes.scale_bar || notes.orientation) scene.annotations = notes;
}

}  // namespace

FirstScene first_scene(std::vector<FirstInput> inputs) {
  Parts parts;
  parts.reserve(inputs.size());
  for (FirstInput& input : inputs) parts.push_back(first_part(std::move(input), inputs.size() == 1));
  arrange(parts);
  const FirstPart& main = parts[0];
  SceneFile scene{.render = first_render(main.placed)};
  std::string kind = Composition(parts, scene).kind(parts);
  if (parts.size() > 1 || main.lists_labels()) scene.render.shading.flat_cuts = scene.render.shading.is_on;
  if (scene.render.slice) scene.render.background = Vec3d();
  scene.camera = camera_for(parts, scene.render);
  annotate(scene, parts);
  scene.volume = main.layer.volume;
  scene.transfer_function = main.layer.transfer_function;
  for (const FirstPart& part : std::span(parts).subspan(1)) scene.layers.push_back(part.layer);
  return {std::move(scene), std::move(kind), main.placed.is_anatomical};
}

FirstScene first_scene(Volume volume, const VolumeSettings& settings) {
  std::vector<FirstInput> inputs;
  inputs.push_back({std::move(volume), settings});
  return first_scene(std::move(inputs));
}

}  // namespace diffdvr
