#include "config/foreign/original.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "config/keys/scene_keys.hpp"
#include "core/error.hpp"
#include "io/json/key_json.hpp"

namespace diffdvr {
namespace {

/// Opacity and colour, each on positions of its own.
struct Curves {
  std::vector<double> opacity_positions, opacities, color_positions;
  std::vector<Vec3d> lab_colors;
};

struct Settings {
  int version = 2;

  std::string file;
  int mipmap = 0, synthetic = -1, synthetic_power = 6;

  double step_size = 0;
  int filter_mode = 1, tf_mode = 2;

  double fov = 45, zoom_speed = 0, zoom_value = 0, yaw = 0, pitch = 0;
  Vec3d look_at;
  int orientation = 0;

  double min_density = 0, max_density = 1, opacity_scaling = 1;
  std::optional<Curves> editor, linear_editor, texture_editor;
  std::vector<TransferEntry> gaussians;  ///< with opacities and positions
};

}  // namespace

namespace keys {
namespace {

Value loose(std::vector<Key> keys) { return {Section{.keys = std::move(keys), .ignores_unknown_keys = true}}; }
auto up_to(double most) { return number({.least = 0, .most = most}); }
Value numbers(std::vector<double>& values) { return list(number(), 0, max_entries)(values); }
Value lab_colors(std::vector<Vec3d>& colors) { return list(triple("[L, a, b]"), 0, max_entries)(colors); }

Value linear_editor_keys(Curves& c) {
  return loose({key("densityAxisOpacity", c.opacity_positions, numbers), key("opacityAxis", c.opacities, numbers),
                key("densityAxisColor", c.color_positions, numbers), key("colorAxis", c.lab_colors, lab_colors)});
}

Value texture_editor_keys(Curves& c) {
  return loose({key("opacities", c.opacities, numbers), key("densityAxisColor", c.color_positions, numbers),
                key("colorAxis", c.lab_colors, lab_colors)});
}

Value gaussian(TransferEntry& e) {
  const auto any = number();
  return row("[red, green, blue, opacity, position, width]",
             {any(e.color.x), any(e.color.y), any(e.color.z), any(e.absorption), any(e.density), any(e.width)});
}

Value dataset_keys(Settings& s) {
  return loose({key("file", s.file, text), key("mipmap", s.mipmap, up_to(1024)),
                key("syntheticDataset", s.synthetic, number({.least = -1, .most = 14})),
                key("syntheticDatasetResolutionPower", s.synthetic_power, up_to(20))});
}

Value renderer_keys(Settings& s) {
  return loose({key("stepsize", s.step_size, number(positive)).required(), key("filterMode", s.filter_mode, up_to(1)),
                key("tfMode", s.tf_mode, up_to(3))});
}

Value original_camera_keys(Settings& s) {
  return loose({key("fov", s.fov, number(field_of_view)), key("lookAt", s.look_at, triple()),
                key("zoomSpeed", s.zoom_speed, number(positive)).required(),
                key("zoomValue", s.zoom_value, number()).required(),
                key("orientation", s.orientation, up_to(5)).required(), key("currentYaw", s.yaw, number()).required(),
                key("currentPitch", s.pitch, number()).required()});
}

Value editor_keys(Settings& s) {
  return loose({key("minDensity", s.min_density, number()), key("maxDensity", s.max_density, number()),
                key("opacityScaling", s.opacity_scaling, number(not_negative)).required(),
                key("editor", s.editor, linear_editor_keys), key("editorLinear", s.linear_editor, linear_editor_keys),
                key("editorTexture", s.texture_editor, texture_editor_keys),
                key("editorGaussian", s.gaussians, list(gaussian, 0, max_entries))});
}

Value settings_keys(Settings& s) {
  return loose({key("version", s.version, number({.least = 2, .most = 2})).required(),
                key("dataset", s, dataset_keys).required(), key("renderer", s, renderer_keys).required(),
                key("camera", s, original_camera_keys).required(), key("tfEditor", s, editor_keys)});
}

}  // namespace
}  // namespace keys

namespace {

/// CIELAB under D65, clamped to [0, 1].
Vec3d lab_to_srgb(const Vec3d& lab) {
  const auto cube = [](double t) { return t * t * t > 0.008856 ? t * t * t : (t - 16.0 / 116) / 7.787; };
  const auto encode = [](double c) {
    return std::clamp(c > 0.0031308 ? 1.055 * std::pow(c, 1 / 2.4) - 0.055 : 12.92 * c, 0.0, 1.0);
  };
  const double y = (lab.x + 16) / 116;
  const Vec3d xyz{0.95047 * cube(y + lab.y / 500), cube(y), 1.08883 * cube(y - lab.z / 200)};
  return {encode(dot(xyz, {3.2404542, -1.5371385, -0.4985314})), encode(dot(xyz, {-0.9692660, 1.8760108, 0.0415560})),
          encode(dot(xyz, {0.0556434, -0.2040259, 1.0572252}))};
}

/// Linear between its points, and constant beyond them.
template <class T>
class Curve {
 public:
  Curve(const std::vector<double>& positions, const std::vector<T>& values, std::string_view what) {
    if (values.empty() || positions.size() != values.size()) {
      throw InputError("it has {} {} at {} positions; it needs one at each, and at least one", values.size(), what,
                       positions.size());
    }
    for (std::size_t i = 0; i < values.size(); ++i) points_.push_back({positions[i], values[i]});
    std::ranges::stable_sort(points_, {}, &Point::position);
  }

  T at(double position) const {
    const auto next = std::ranges::upper_bound(points_, position, {}, &Point::position);
    if (next == points_.begin()) return next->value;
    const Point& last = *(next - 1);
    if (next == points_.end()) return last.value;
    return last.value + (next->value - last.value) * ((position - last.position) / (next->position - last.position));
  }

 private:
  struct Point {
    double position;
    T value;
  };
  std::vector<Point> points_;
};

/// With opacities and positions.
std::vector<TransferEntry> merge(const Curves& curves) {
  const Curve opacity(curves.opacity_positions, curves.opacities, "opacities");
  const Curve color(curves.color_positions, curves.lab_colors, "colours");
  std::vector<double> positions = curves.opacity_positions;
  positions.insert(positions.end(), curves.color_positions.begin(), curves.color_positions.end());
  std::ranges::sort(positions);
  std::vector<TransferEntry> points;
  for (const double position : positions) {
    if (!points.empty() && points.back().density == position) continue;
    points.push_back({lab_to_srgb(color.at(position)), std::clamp(opacity.at(position), 0.0, 1.0), position});
  }
  return points;
}

std::vector<TransferEntry> linear_points(const Settings& settings) {
  if (settings.tf_mode == 1 && settings.texture_editor) {
    Curves curves = *settings.texture_editor;
    const double last = std::max(static_cast<double>(curves.opacities.size()) - 1, 1.0);
    for (std::size_t i = 0; i < curves.opacities.size(); ++i) curves.opacity_positions.push_back(i / last);
    return within("tfEditor.editorTexture", [&] { return merge(curves); });
  }
  if (settings.editor) return within("tfEditor.editor", [&] { return merge(*settings.editor); });
  if (!settings.linear_editor) throw InputError(R"(tfEditor: it needs "editor" or "editorLinear")");
  return within("tfEditor.editorLinear", [&] { return merge(*settings.linear_editor); });
}

TransferFunction transfer_function_of(const Settings& settings) {
  using Type = TransferFunction::Type;
  if (settings.tf_mode == 0) return {.type = Type::identity, .absorption = settings.opacity_scaling};
  const double span = settings.max_density - settings.min_density;
  if (span <= 0) {
    throw InputError("tfEditor: minDensity must be below maxDensity, found {} and {}", settings.min_density,
                     settings.max_density);
  }
  const bool gaussian = settings.tf_mode == 3;
  if (gaussian && settings.gaussians.empty()) throw InputError("tfEditor.editorGaussian: tfMode 3 needs a row here");
  TransferFunction function{.type = gaussian ? Type::gaussian : Type::linear,
                            .entries = gaussian ? settings.gaussians : linear_points(settings)};
  for (TransferEntry& entry : function.entries) {
    entry.density = settings.min_density + entry.density * span;
    entry.width *= span;
    entry.absorption *= settings.opacity_scaling;
  }
  return function;
}

Camera camera_of(const Settings& settings) {
  // Each orientation, in the order of `UpAxis`, starts its yaw from another side.
  constexpr std::array<double, 6> first_yaw{180, 90, 90, 180, 270, 0};
  const double yaw = settings.yaw + first_yaw[settings.orientation];
  return {.yaw = yaw - 360 * std::floor(yaw / 360),
          .pitch = 0 - settings.pitch,
          .distance = std::pow(settings.zoom_speed, settings.zoom_value),
          .center = settings.look_at,
          .up_axis = static_cast<UpAxis>(settings.orientation),
          .fov = settings.fov,
          .flip_vertical = true};
}

VolumeSettings volume_of(const Settings& settings) {
  VolumeSettings volume{.downsample = settings.mipmap + 1,
                        .placement = Placement::original,
                        .filter = settings.filter_mode == 0 ? Filter::nearest : Filter::trilinear};
  if (settings.synthetic < 0) {
    volume.file = VolumeFile{.path = settings.file};
    return volume;
  }
  constexpr int first_surface = 4;
  constexpr std::array surfaces{"ding-dong", "Endrass",   "Barth",  "heart",  "Klein", "Cassini",
                                "Steiner",   "cross-cap", "Kummer", "blobby", "tube"};
  if (settings.synthetic >= first_surface) {
    throw InputError(
        "dataset.syntheticDataset: {}, the {} surface, is not supported; 0 (Marschner-Lobb), 1 (cube), 2 (sphere) and "
        "3 (inverse sphere) are",
        settings.synthetic, surfaces[settings.synthetic - first_surface]);
  }
  const std::int64_t side = std::int64_t{1} << settings.synthetic_power;
  volume.synthetic = static_cast<Synthetic>(settings.synthetic);
  volume.size = Size3{side, side, side};
  return volume;
}

}  // namespace

Json convert_original(const Json& json) {
  Settings settings;
  keys::read(keys::settings_keys(settings), json, {});
  const SceneFile scene{.volume = volume_of(settings),
                        .transfer_function = transfer_function_of(settings),
                        .camera = camera_of(settings),
                        .render = {.last_step = LastStep::full},
                        .original_step = settings.step_size};
  Json converted = scene_to_json(scene, {});
  // The path is relative to the settings file, and must not be taken from the working folder.
  if (scene.volume.file) converted["volume"]["file"] = settings.file;
  return converted;
}

}  // namespace diffdvr
