#include "config/foreign/nerf.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "config/keys/scene_keys.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "io/image/image_stack.hpp"
#include "io/json/json_text.hpp"
#include "io/json/key_json.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

/// What stands at the top of the file, or in a frame in place of that.
struct Optics {
  std::optional<double> fl_x, fl_y, angle_x, angle_y, degrees_x, degrees_y, cx, cy, width, height;
  std::string model = "PINHOLE";
};

/// Keys that change neither a ray nor a pixel: where other tools put their own grid, and notes on how the file was
/// made.
constexpr std::array<std::string_view, 16> harmless_keys{"frames",
                                                         "aabb_scale",
                                                         "aabb",
                                                         "render_aabb",
                                                         "scale",
                                                         "offset",
                                                         "up",
                                                         "importance_sampling",
                                                         "sharpness",
                                                         "rotation",
                                                         "colmap_im_id",
                                                         "applied_transform",
                                                         "applied_scale",
                                                         "ply_file_path",
                                                         "orientation_override",
                                                         "$schema"};
constexpr std::array<std::string_view, 9> distortion_keys{
    "k1", "k2", "k3", "k4", "k5", "k6", "p1", "p2", "distortion_params"};
constexpr std::array<std::string_view, 9> other_lens_keys{"is_fisheye",   "latlong",   "equirectangular",
                                                          "orthographic", "ftheta_p0", "ftheta_p1",
                                                          "ftheta_p2",    "ftheta_p3", "ftheta_p4"};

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
  return {.keys = {key("fl_x", o.fl_x, number(positive)), key("fl_y", o.fl_y, number(positive)),
                   key("camera_angle_x", o.angle_x, number(angle)), key("camera_angle_y", o.angle_y, number(angle)),
                   key("x_fov", o.degrees_x, number(keys::field_of_view)),
                   key("y_fov", o.degrees_y, number(keys::field_of_view)), key("cx", o.cx, number()),
                   key("cy", o.cy, number()), key("w", o.width, number(positive)), key("h", o.height, number(positive)),
                   key("camera_model", o.model, keys::text)},
          .ignores_unknown_keys = true};
}

keys::Section frame_keys(Frame& frame) {
  keys::Section section = optics_keys(frame.optics);
  section.keys.push_back(keys::key("file_path", frame.image, keys::path).required());
  section.keys.push_back(keys::key("mask_path", frame.mask, keys::path));
  section.keys.push_back(
      keys::key("transform_matrix", frame.to_world, keys::list(keys::list(keys::number(), 4, 4), 3, 4)).required());
  return section;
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

[[noreturn]] void refuse_lens(std::string_view lens) {
  throw InputError("{} is no pinhole camera; undistort the images first, as with COLMAP's image_undistorter", lens);
}

void require_pinhole(const Optics& optics) {
  const keys::Names flat{"pinhole", "simple_pinhole", "opencv", "full_opencv", "radial", "simple_radial"};
  if (!keys::contains(flat, lower(optics.model))) refuse_lens(fmt::format("camera_model: {:?}", optics.model));
}

/// Whether a value asks for anything: it is not null, false, 0 or a list of those.
bool is_set(const Json& value) {
  if (value.is_array()) return std::ranges::any_of(value, is_set);
  return !value.is_null() && value != false && value != 0;
}

std::array<Vec3d, 3> intrinsics(const Optics& optics, const ImageShape& image) {
  const double width = optics.width.value_or(image.width), height = optics.height.value_or(image.height);
  const double across = image.width / width, down = image.height / height;  // the images may be a smaller copy
  if (std::abs(height * across - image.height) > 1 + height / width) {
    throw InputError("w and h are {} x {}, and the image has {} x {} pixels, which is another shape", width, height,
                     image.width, image.height);
  }
  const auto focal = [](std::optional<double> length, std::optional<double> angle, std::optional<double> degrees,
                        double side) {
    if (degrees) angle = *degrees * radians_per_degree;
    return length || !angle ? length : side / (2 * std::tan(*angle / 2));
  };
  const std::optional<double> fx = focal(optics.fl_x, optics.angle_x, optics.degrees_x, width);
  const std::optional<double> fy = focal(optics.fl_y, optics.angle_y, optics.degrees_y, height);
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

/// A focal length in a frame, in any form, stands in place of all those at the top.
Optics inherited(Optics shared, const Json& frame) {
  if (frame.contains("fl_x") || frame.contains("camera_angle_x") || frame.contains("x_fov")) {
    shared.fl_x = shared.fl_y = shared.angle_x = shared.angle_y = shared.degrees_x = shared.degrees_y = std::nullopt;
  }
  return shared;
}

std::optional<fs::path> if_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored) ? std::optional(path) : std::nullopt;
}

/// The first few, and how many more.
template <class Names>
std::string some_of(const Names& names) {
  constexpr std::ptrdiff_t most = 12;
  const auto end = std::next(names.begin(), std::min(most, std::ssize(names)));
  const std::string first = fmt::format("{}", fmt::join(names.begin(), end, ", "));
  return end == names.end() ? first : fmt::format("{} and {} more", first, std::ssize(names) - most);
}

/// Reads the frames, and notes all that it has to leave out.
class Reader {
 public:
  Reader(const Json& top, fs::path folder) : folder_(std::move(folder)) { read(optics_keys(shared_), top); }

  void add_frame(const Json& json) {
    Frame frame{inherited(shared_, json)};
    read(frame_keys(frame), json);
    require_pinhole(frame.optics);
    const fs::path image = with_ending(frame.image);
    // colmap2nerf gives each frame a sharpness, and its users delete the blurred images, which instant-ngp then skips.
    if (json.contains("sharpness") && !if_there(image)) return missing_.push_back(image.string());
    const std::string stem = image.stem().string();
    ImageView view{within("transform_matrix", [&] { return posed_camera(frame.to_world); }), image, frame.mask,
                   if_there(image.parent_path() / ("dynamic_mask_" + stem + ".png"))};
    view.camera.intrinsics = intrinsics(frame.optics, image_shapes(image).front());
    views_.push_back(std::move(view));
    for (const fs::path& beside : {image.parent_path() / ("rays_" + stem + ".dat"),
                                   fs::path(frame.image.string() + ".alpha" + image.extension().string())}) {
      if (if_there(beside)) unused_files_.push_back(beside.string());
    }
  }

  ImageViews finish() && {
    if (views_.empty()) throw InputError("frames: none of their images is there; not found: {}", some_of(missing_));
    ImageViews result{std::move(views_)};
    const auto warn = [&](const auto& names, std::string_view before, std::string_view after) {
      if (!names.empty()) result.warnings.push_back(fmt::format("{} ({}) {}", before, some_of(names), after));
    };
    warn(distortions_, "lens distortion", "is ignored; undistort the images for a sharp result");
    warn(unused_keys_, "some keys", "are ignored: each frame counts as a plain picture of one still scene");
    warn(unused_files_, "some files beside the images",
         "are ignored: rays follow from the cameras, and alpha from the images");
    warn(missing_, "some images", "are missing, and their frames are left out");
    return result;
  }

 private:
  void read(const keys::Section& section, const Json& json) {
    keys::read({section}, json, {.folder = folder_});
    for (const auto& item : json.items()) {
      const auto is_among = [&](const auto& names) { return std::ranges::count(names, item.key()) > 0; };
      if (section.find(item.key(), "") != nullptr || is_among(harmless_keys) || !is_set(item.value())) continue;
      if (is_among(other_lens_keys)) refuse_lens(item.key() + ": such a lens");
      (is_among(distortion_keys) ? distortions_ : unused_keys_).insert(shown(item.key()));
    }
  }

  fs::path folder_;
  Optics shared_;
  std::vector<ImageView> views_;
  std::set<std::string> distortions_, unused_keys_;
  std::vector<std::string> unused_files_, missing_;
};

}  // namespace

ImageViews nerf_views(const Json& json, const fs::path& folder) {
  Reader reader(json, folder);
  const Json& frames = json["frames"];
  if (!frames.is_array() || frames.empty() || frames.size() > keys::max_views) {
    throw InputError("frames: expected a list of 1 to {} items, found {}", keys::max_views, shown(frames));
  }
  for (std::size_t i = 0; i < frames.size(); ++i)
    within(fmt::format("frames[{}]", i), [&] { reader.add_frame(frames[i]); });
  return std::move(reader).finish();
}

}  // namespace diffdvr
