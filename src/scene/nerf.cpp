#include "scene/nerf.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/image/image_stack.hpp"
#include "scene/json_text.hpp"
#include "scene/key_json.hpp"
#include "scene/scene_keys.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

/// What stands at the top of the file, or in a frame in place of that.
struct Optics {
  std::optional<double> fl_x, fl_y, angle_x, angle_y, cx, cy, width, height;
  std::array<double, 6> distortion{};
  std::string model = "PINHOLE";
  bool is_fisheye = false;
};

constexpr std::array<std::string_view, 6> distortion_names{"k1", "k2", "k3", "k4", "p1", "p2"};

struct Frame {
  Optics optics;
  fs::path image;
  std::optional<fs::path> mask;
  std::vector<std::vector<double>> to_world;
};

keys::Section optics_keys(Optics& o) {
  using keys::key, keys::number, keys::positive;
  constexpr keys::Bounds angle{
      .least = 0, .most = std::numbers::pi, .above_least = true, .below_most = true, .advice = "it is in radians"};
  keys::Section section{
      .keys = {key("fl_x", o.fl_x, number(positive)), key("fl_y", o.fl_y, number(positive)),
               key("camera_angle_x", o.angle_x, number(angle)), key("camera_angle_y", o.angle_y, number(angle)),
               key("cx", o.cx, number()), key("cy", o.cy, number()), key("w", o.width, number(positive)),
               key("h", o.height, number(positive)), key("camera_model", o.model, keys::text),
               key("is_fisheye", o.is_fisheye, keys::flag)},
      .ignores_unknown_keys = true};
  for (std::size_t i = 0; i < distortion_names.size(); ++i)
    section.keys.push_back(key(distortion_names[i], o.distortion[i], number()));
  return section;
}

keys::Value frame_keys(Frame& frame) {
  keys::Section section = optics_keys(frame.optics);
  section.keys.push_back(keys::key("file_path", frame.image, keys::path).required());
  section.keys.push_back(keys::key("mask_path", frame.mask, keys::path));
  section.keys.push_back(
      keys::key("transform_matrix", frame.to_world, keys::list(keys::list(keys::number(), 4, 4), 3, 4)).required());
  return {std::move(section)};
}

/// Blender's scenes leave the ending out.
fs::path with_ending(const fs::path& path) {
  if (is_image_name(path)) return path;
  for (const char* ending : {".png", ".jpg", ".jpeg", ".exr", ".tif", ".tiff", ".npy", ".PNG", ".JPG"}) {
    std::error_code ignored;
    if (fs::exists(path.string() + ending, ignored)) return path.string() + ending;
  }
  return path.has_extension() ? path : fs::path(path.string() + ".png");
}

void require_pinhole(const Optics& optics) {
  const keys::Names flat{"pinhole", "simple_pinhole", "opencv", "full_opencv", "radial", "simple_radial"};
  if (!optics.is_fisheye && keys::contains(flat, lower(optics.model))) return;
  throw InputError("{} is no pinhole camera; undistort the images first, as with COLMAP's image_undistorter",
                   optics.is_fisheye ? "is_fisheye: a fisheye" : fmt::format("camera_model: {:?}", optics.model));
}

std::array<Vec3d, 3> intrinsics(const Optics& optics, const ImageShape& image) {
  const double width = optics.width.value_or(image.width), height = optics.height.value_or(image.height);
  const double across = image.width / width, down = image.height / height;  // the images may be a smaller copy
  if (std::abs(height * across - image.height) > 1 + height / width) {
    throw InputError("w and h are {} x {}, and the image has {} x {} pixels, which is another shape", width, height,
                     image.width, image.height);
  }
  const auto focal = [](std::optional<double> length, std::optional<double> angle, double side) {
    return length || !angle ? length : side / (2 * std::tan(*angle / 2));
  };
  const std::optional<double> fx = focal(optics.fl_x, optics.angle_x, width);
  const std::optional<double> fy = focal(optics.fl_y, optics.angle_y, height);
  if (!fx && !fy) throw InputError("it needs fl_x or camera_angle_x, in the frame or at the top of the file");
  // There the first pixel's middle is at 0.5; in K it is at 0.
  return {{{(fx ? *fx : *fy) * across, 0, optics.cx.value_or(width / 2) * across - 0.5},
           {0, (fy ? *fy : *fx) * down, optics.cy.value_or(height / 2) * down - 0.5},
           {0, 0, 1}}};
}

/// The matrix's columns are the camera's right, top and back, and its eye.
Camera posed_camera(const std::vector<std::vector<double>>& matrix) {
  if (matrix.size() == 4 && norm(Vec3d{matrix[3][0], matrix[3][1], matrix[3][2]}) > 1e-6) {
    throw InputError("its last row is not [0, 0, 0, 1]; if it is transposed, put the eye in the last column");
  }
  const auto column = [&](int i) { return Vec3d{matrix[0][i], matrix[1][i], matrix[2][i]}; };
  const double scale = norm(column(0)) > 0 ? norm(column(0)) : 1;  // Blender keeps a camera object's scale
  Camera camera{.type = Camera::Type::pinhole, .rotation = {column(0) / scale, -column(1) / scale, -column(2) / scale}};
  keys::require_rotation(camera.rotation);
  for (int axis = 0; axis < 3; ++axis) camera.translation[axis] = -dot(camera.rotation[axis], column(3));
  return camera;
}

/// A focal length in a frame, in either form, stands in place of all those at the top.
Optics inherited(Optics shared, const Json& frame) {
  if (frame.contains("fl_x") || frame.contains("camera_angle_x")) {
    shared.fl_x = shared.fl_y = shared.angle_x = shared.angle_y = std::nullopt;
  }
  return shared;
}

}  // namespace

ImageViews nerf_views(const Json& json, const fs::path& folder) {
  Optics shared;
  keys::read({optics_keys(shared)}, json, {});
  const Json& frames = json["frames"];
  if (!frames.is_array() || frames.empty() || frames.size() > keys::most_views) {
    throw InputError("frames: expected a list of 1 to {} items, found {}", keys::most_views, shown(frames));
  }
  ImageViews result;
  std::set<std::string_view> distortions;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    within(fmt::format("frames[{}]", i), [&] {
      Frame frame{inherited(shared, frames[i])};
      keys::read(frame_keys(frame), frames[i], {.folder = folder});
      require_pinhole(frame.optics);
      for (std::size_t term = 0; term < distortion_names.size(); ++term) {
        if (frame.optics.distortion[term] != 0) distortions.insert(distortion_names[term]);
      }
      ImageView view{within("transform_matrix", [&] { return posed_camera(frame.to_world); }), with_ending(frame.image),
                     frame.mask};
      view.camera.intrinsics = intrinsics(frame.optics, image_shapes(view.image).front());
      result.views.push_back(std::move(view));
    });
  }
  if (!distortions.empty()) {
    result.warnings.push_back(fmt::format("lens distortion ({}) is ignored; undistort the images for a sharp result",
                                          fmt::join(distortions, ", ")));
  }
  return result;
}

}  // namespace diffdvr
