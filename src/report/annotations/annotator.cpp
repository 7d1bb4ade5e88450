#include "report/annotations/annotator.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "io/stream/file.hpp"
#include "io/volume/volume_geometry.hpp"
#include "report/annotations/spatial_marks.hpp"

namespace diffdvr {
namespace {

constexpr Vec3d black{0, 0, 0}, white{1, 1, 1}, grey{0.5, 0.5, 0.5};
constexpr double smallest_font = 8;

double lightness(const Vec3d& color) { return dot(color, Vec3d{0.299, 0.587, 0.114}); }
Vec3d opposite(const Vec3d& color) { return lightness(color) < 0.5 ? white : black; }

std::vector<std::string> layer_names(const LoadedScene& loaded) {
  std::vector names{volume_name(*loaded.scene.volume, loaded.file.volume)};
  for (std::size_t i = 0; i < loaded.scene.layers.size(); ++i)
    names.push_back(volume_name(*loaded.scene.layers[i].volume, loaded.file.layers.at(i).volume));
  return names;
}

std::string numbered(std::string text, std::int64_t number) {
  constexpr std::string_view gap = "%04d";
  for (std::size_t at = text.find(gap); at != std::string::npos; at = text.find(gap, at + 1))
    text.replace(at, gap.size(), fmt::format("{:04}", number));
  return text;
}

/// Returns warnings.
std::vector<std::string> paint(Image& image, const PlacedPanel& placed, const Style& style) {
  if (!placed.place) {
    return {fmt::format("annotations.{}: left out, as it has no room in an image of {} x {}", placed.key, image.width,
                        image.height)};
  }
  const Spot offset{placed.place->x + (image.width - style.room_across) / 2,
                    placed.place->y + (image.height - style.room_down) / 2};
  const std::vector<Mark>& marks = placed.panel.marks;
  for (const Mark& mark : marks) {
    if (mark.has_halo) style.painter.trace(image, mark, offset, std::max(1.0, 0.1 * style.em), style.paper);
  }
  for (const Mark& mark : marks) style.painter.fill(image, mark, offset);
  if (std::ranges::all_of(marks, [&](const Mark& mark) { return style.painter.can_write(mark.text); })) return {};
  return {fmt::format("annotations.{}: the font, DejaVu Sans, lacks some of its characters", placed.key)};
}

}  // namespace

std::string volume_name(const PlacedVolume& volume, const VolumeSettings& settings) {
  if (!volume.name.empty()) return volume.name;
  if (!settings.file) return "volume";
  const auto& [path, channel] = std::pair(settings.file->path, settings.file->channel);
  const std::filesystem::path file = (path.has_filename() ? path : path.parent_path()).filename();
  std::string name = (ending_of(file) == ".gz" ? file.stem() : file).stem().string();
  if (channel) name += channel == VolumeFile::magnitude ? ", magnitude" : fmt::format(", channel {}", *channel);
  return name;
}

Annotator::Annotator(const LoadedScene& loaded) : options_(loaded.file.annotations.value()), scene_(loaded.scene) {
  const std::vector<std::string> names = layer_names(loaded);
  if (options_.color_bar) {
    scales_ = within(loaded.file.path.string(), [&] { return color_scales(*options_.color_bar, scene_, names); });
    if (scales_.empty())
      warnings_.emplace_back("annotations.color_bar: left out, as labels, colours and meshes have no scale");
  }
  if (options_.legend) {
    entries_ = legend_entries(scene_, names);
    if (entries_.empty()) warnings_.emplace_back("annotations.legend: left out, as no label or layer shows");
  }
  if (const auto& bar = options_.scale_bar) {
    const std::string& unit = scene_.volume->length_unit;
    if (!bar->unit && unit.empty())
      warnings_.emplace_back("annotations.scale_bar: the file names no unit of length; give its `unit`");
    if (bar->unit && !unit.empty() && !find_length_unit(*bar->unit)) {
      throw InputError("{}: annotations.scale_bar.unit: the file is in {}, which cannot be converted to {:?}",
                       loaded.file.path.string(), unit, *bar->unit);
    }
  }
  if (options_.outline && !is_xray(scene_.render.mode) && !scene_.render.soft)
    background_ = std::exchange(scene_.render.background, std::nullopt);
}

void Annotator::add_background(Image& image) const {
  if (!background_) return;
  for (std::size_t i = 0; i < image.pixels.size(); i += 4) {
    const float transmittance = 1 - std::exchange(image.pixels[i + 3], 1.0F);
    for (int channel = 0; channel < 3; ++channel)
      image.pixels[i + channel] += transmittance * static_cast<float>((*background_)[channel]);
  }
}

std::string Annotator::description() const {
  std::string text = fmt::format("{} {}", scene_.volume->length_unit, scene_.volume->is_anatomical);
  for (const ColorScale& scale : scales_) text += "\n" + scale.title;
  for (const LegendEntry& entry : entries_) text += "\n" + entry.name;
  return text;
}

/// A transparent picture most likely ends on white paper.
Vec3d Annotator::backdrop(bool keeps_alpha) const {
  const RenderSettings& render = scene_.render;
  if (is_xray(render.mode)) return render.mode == Mode::xray ? black : white;
  return background_.value_or(render.background.value_or(keeps_alpha ? white : black));
}

std::vector<PlacedPanel> Annotator::panels(const View& view, std::int64_t number, const Style& style) const {
  using enum Annotations::Corner;
  std::vector<PlacedPanel> all;
  if (const auto& text = options_.text; text && !text->text.empty()) {
    all.push_back({"text", {}, top_left, text->position});
    all.back().panel.write_below(style, numbered(text->text, number));
  }
  if (const auto& bar = options_.color_bar; bar && !scales_.empty())
    all.push_back({"color_bar", color_bar_panel(*bar, scales_, style), bottom_right, bar->position});
  if (const auto& bar = options_.scale_bar)
    all.push_back({"scale_bar", scale_bar_panel(*bar, *scene_.volume, view, style), bottom_left, bar->position});
  if (const auto& legend = options_.legend; legend && !entries_.empty())
    all.push_back({"legend", legend_panel(*legend, entries_, style), top_right, legend->position});
  if (const auto& axes = options_.orientation)
    all.push_back({"orientation", orientation_panel(*axes, *scene_.volume, view, style), bottom_left, axes->position});
  return all;
}

std::vector<std::string> Annotator::draw(Image& image, const View& view, std::int64_t number, bool keeps_alpha) const {
  Painter painter;
  const double em = options_.font_size.value_or(std::max(std::min(image.width, image.height) / 32.0, 10.0));
  if (const auto& outline = options_.outline) {
    draw_outline(image, *scene_.volume, view, painter, outline->width.value_or(std::max(1.0, em / 12)),
                 outline->color.value_or(options_.color.value_or(grey)));
  }
  add_background(image);

  const Vec3d behind = backdrop(keeps_alpha), ink = options_.color.value_or(opposite(behind));
  const double margins = 2 * std::round(0.7 * em);
  Style style{.painter = painter,
              .em = em,
              .ink = ink,
              .paper = std::abs(lightness(ink) - lightness(behind)) > 0.25 ? behind : opposite(ink),
              .room_across = image.width - margins,
              .room_down = image.height - margins};
  std::vector<PlacedPanel> placed;
  const auto fits_at = [&](double size) {
    painter.set_font_size(style.em = size);
    placed = panels(view, number, style);
    return arrange(placed, style);
  };
  // Smaller letters are of use only if they make room for all.
  const double least = options_.font_size.value_or(std::max(smallest_font, em / 2));
  bool fits = fits_at(em);
  while (!fits && style.em > least) fits = fits_at(std::max(0.9 * style.em, least));
  if (!fits) fits_at(em);

  std::vector<std::string> warnings = warnings_;
  for (const PlacedPanel& each : placed) std::ranges::move(paint(image, each, style), std::back_inserter(warnings));
  return warnings;
}

}  // namespace diffdvr
