#include "config/loaded_scene.hpp"

#include <algorithm>
#include <cmath>

#include "config/preset_lookup.hpp"
#include "config/scanner.hpp"
#include "config/sources/deformation_source.hpp"
#include "config/sources/layer_source.hpp"
#include "config/sources/mesh_source.hpp"
#include "core/error.hpp"
#include "presets/default_transfer_function.hpp"
#include "presets/vtk_preset.hpp"
#include "scene/values/hounsfield.hpp"
#include "scene/values/label_values.hpp"

namespace diffdvr {
namespace {

/// Of the least sphere about `center` that holds the volume.
double radius_about(const Vec3d& center, const PlacedVolume& volume) {
  double radius = 0;
  for (const Vec3d& corner : volume.corners()) radius = std::max(radius, norm(corner - center));
  return radius;
}

double framing_distance(const Camera& camera, double radius, double aspect) {
  if (camera.orthographic_height) return 2 * radius;  // any place outside the volume gives the same image
  const double half_angle = std::atan(std::tan(camera.fov * radians_per_degree / 2) * std::min(aspect, 1.0));
  return radius / std::sin(half_angle);
}

void require_frame(const Camera& camera) {
  const Vec3d front = *camera.target - camera.position;
  if (norm(front) == 0) {
    throw InputError("position and target are both [{}, {}, {}]; move one, so that it has a direction",
                     camera.position.x, camera.position.y, camera.position.z);
  }
  constexpr double min_sine = 1e-6;
  if (norm(cross(front, camera.up)) <= min_sine * norm(front) * norm(camera.up)) {
    throw InputError("up, [{}, {}, {}], is zero or parallel to the line of sight; give one that points across it",
                     camera.up.x, camera.up.y, camera.up.z);
  }
}

TransferFunction default_attenuation(const PlacedVolume& volume) {
  if (!volume.is_hounsfield) return {.type = TransferFunction::Type::attenuation};
  const double water = water_per_millimetre * millimetres_per(volume.length_unit) / volume.file_unit();
  return {.type = TransferFunction::Type::attenuation, .scale = water / -hounsfield_air, .zero = hounsfield_air};
}

void resolve_transfer_function(SceneFile& scene, const PlacedVolume& volume) {
  if (volume.is_stand_in) scene.transfer_function = TransferFunction();
  if (!scene.transfer_function && is_xray(scene.render.mode) && !volume.has_colors()) {
    scene.transfer_function = default_attenuation(volume);
  }
  if (!scene.transfer_function && is_projection(scene.render.mode) && !volume.has_colors())
    scene.transfer_function = TransferFunction();  // grey
  if (!scene.transfer_function) scene.transfer_function = default_transfer_function(volume);
  const bool preshaded = scene.transfer_function->type == TransferFunction::Type::preshaded;
  if (preshaded && !volume.has_colors()) {
    throw InputError(R"(transfer_function.type: "preshaded" needs a volume of colours, [z, y, x, 4], but this one )"
                     "holds densities; choose another type");
  }
  if (!preshaded && volume.has_colors()) {
    throw InputError(R"(transfer_function.type: the volume holds colours, not densities; use "preshaded", or leave )"
                     "transfer_function out");
  }
  if (preshaded) scene.volume.preshade = false;
}

void resolve_projection(SceneFile& scene, const PlacedVolume& volume) {
  RenderSettings& render = scene.render;
  if (render.projection_alpha.value_or(false) && !render.projection_distance)
    render.projection_distance = unit_distance(VtkPreset(), volume, scene.volume.downsample);
}

void warn_of_visible_gaps(LoadedScene& loaded, const PlacedVolume& volume) {
  const SceneFile& scene = loaded.file;
  if (volume.grid().is_missing.empty() || is_projection(scene.render.mode)) return;
  constexpr double faintest_depth = 0.002;
  const double absorption = transfer_at(scene.transfer_function.value(), volume.range, volume.range.low).absorption;
  if (absorption * norm(volume.edges()) < faintest_depth) return;
  loaded.warnings.push_back(fmt::format(
      "transfer_function: missing voxels show, as it absorbs at the low end of volume.range, {:g}; to hide them, start "
      "the range at a value where it is transparent",
      volume.range.low));
}

void resolve_original(SceneFile& scene, const PlacedVolume& volume) {
  const Affine& map = volume.index_to_world;
  if (scene.volume.placement == Placement::original) {
    if (!scene.volume.box) scene.volume.box = Box{map.origin, map.vector(last_node(volume.size))};
    scene.volume.placement = Placement::unit;
  }
  RenderSettings& render = scene.render;
  if (!scene.original_step) return;
  render.step = *scene.original_step / static_cast<double>(volume.size.x) / map.shortest_axis();
  if (render.step < min_step) {
    throw InputError("render.original_step: {} is {:.3g} node spacings, below the limit of {}; set render.step",
                     *scene.original_step, render.step, min_step);
  }
  scene.original_step.reset();
}

void resolve_cameras(SceneFile& scene, const PlacedVolume& volume) {
  const double aspect = static_cast<double>(scene.render.width) / scene.render.height;
  scene.camera = within("camera", [&] { return resolve_camera(scene.camera, volume, aspect); });
  if (scene.camera.type == Camera::Type::pinhole) {  // for orbits that start from it
    scene.camera.fov =
        2 * std::atan(scene.render.height / (2 * std::abs(scene.camera.intrinsics[1].y))) / radians_per_degree;
    if (scene.camera.is_parallel)
      scene.camera.orthographic_height = scene.render.height / std::abs(scene.camera.intrinsics[1].y);
  }
  if (!scene.views) return;
  scene.views->scanner.clearance = 2 * radius_about({}, volume);
  std::vector<Camera>& cameras = scene.views->cameras;
  for (std::size_t i = 0; i < cameras.size(); ++i) {
    cameras[i] =
        within(fmt::format("views.cameras[{}]", i), [&] { return resolve_camera(cameras[i], volume, aspect); });
  }
}

/// From what a resolved camera looks at, toward an eye that has turned about it by these angles.
Vec3d toward_eye(const Camera& camera, double more_yaw, double more_pitch) {
  const Camera orbit = as_orbit(camera);
  const auto [a, b, up] = orbit_axes(orbit.up_axis);
  const double yaw = orbit.yaw * radians_per_degree, pitch = orbit.pitch * radians_per_degree;
  const Vec3d level = a * std::cos(yaw) + b * std::sin(yaw), right = b * std::cos(yaw) - a * std::sin(yaw);
  const Vec3d back = level * std::cos(pitch) + up * std::sin(pitch);
  return unit(back + right * std::tan(more_yaw * radians_per_degree) +
              cross(back, right) * std::tan(more_pitch * radians_per_degree));
}

bool lacks_plane(const RenderSettings& render) { return render.mode == Mode::slice && !render.slice; }

/// A light at the eye casts no shadow that the eye can see.
bool lacks_light(const Shading& shading) { return shading.is_on && shading.shadows > 0 && !shading.light; }

void resolve_from_camera(SceneFile& scene) {
  RenderSettings& render = scene.render;
  if (lacks_plane(render))
    render.slice = ClipPlane{as_orbit(scene.camera).center.value(), toward_eye(scene.camera, 0, 0)};
  if (lacks_light(render.shading)) render.shading.light = toward_eye(scene.camera, -30, 35);
}

void warn_of_unseen_slice(LoadedScene& loaded, const PlacedVolume& box) {
  const SceneFile& scene = loaded.file;
  if (scene.render.mode != Mode::slice) return;
  const auto [point, normal] = scene.render.slice.value();
  const auto height = [&](const Vec3d& corner) { return dot(corner - point, unit(normal)) / box.diameter(); };
  const auto [lowest, highest] = std::ranges::minmax(box.corners(), {}, height);
  constexpr double rounding = 1e-6;
  if (height(lowest) > rounding || height(highest) < -rounding) {
    const auto [low, size] = bounds_of(box.corners());
    loaded.warnings.push_back(
        fmt::format("render.slice: it misses the volume, which in the world reaches from [{:.3g}, {:.3g}, {:.3g}] to "
                    "[{:.3g}, {:.3g}, "
                    R"({:.3g}]; for the file's own coordinates, set volume.placement to "world")",
                    low.x, low.y, low.z, low.x + size.x, low.y + size.y, low.z + size.z));
  } else if (!scene.views && std::abs(dot(toward_eye(scene.camera, 0, 0), unit(normal))) < rounding) {
    loaded.warnings.emplace_back("render.slice: the camera looks along it; turn the camera, or leave render.slice out");
  }
}

/// A list may serve several volumes, so it need not all be there. Nor need any label, in an empty volume.
void check_labels(LoadedScene& loaded, const PlacedVolume& volume) {
  const TransferFunction& function = loaded.file.transfer_function.value();
  if (function.type != TransferFunction::Type::labels || volume.network) return;
  const std::vector<double> absent = LabelFinder(volume, function).absent();
  const std::vector<double> present = absent.empty() ? absent : some_values(volume);
  if (present.size() <= 1) return;
  if (absent.size() == function.entries.size())
    throw InputError("transfer_function.labels: the volume has none of them; its values are {}",
                     listed_values(present));
  loaded.warnings.push_back(fmt::format("transfer_function.labels: the volume has no label {}; its values are {}",
                                        listed_values(absent), listed_values(present)));
}

/// Fills in what the file leaves to the volume's values.
void resolve_values(LoadedScene& loaded, const PlacedVolume& volume) {
  if (!volume.has_colors()) loaded.file.volume.range = volume.range;
  look_up_preset(loaded, volume);
  resolve_transfer_function(loaded.file, volume);
  warn_of_visible_gaps(loaded, volume);
  check_labels(loaded, volume);
}

/// Of the file's `volume`. `main` is the volume in whose file's world it lies.
std::optional<VolumeMask> mask_of(LoadedScene& loaded, const PlacedVolume& main, Sources& sources) {
  const std::optional<MaskSettings>& mask = loaded.file.volume.mask;
  return mask ? std::optional(sources.mask(*mask, main, loaded.warnings)) : std::nullopt;
}

Layer load_layer(LoadedScene& loaded, std::size_t index, const PlacedVolume& main, Sources& sources) {
  LayerSettings& said = loaded.file.layers[index];
  LoadedScene own{.file = scene_of_layer(loaded.file, said)};
  const auto volume = sources.layer(own.file, main);
  own.warnings = volume->warnings;
  if (const auto doubt = doubt_about_place(*volume, main)) own.warnings.push_back(*doubt);
  resolve_values(own, *volume);
  said = {.volume = own.file.volume, .transfer_function = own.file.transfer_function, .blend = said.blend};
  Layer layer{volume,           said.volume.filter,          said.volume.preshade,
              said.volume.clip, mask_of(own, main, sources), said.transfer_function.value(),
              said.blend};
  std::ranges::move(own.preset_files, std::back_inserter(loaded.preset_files));
  for (const std::string& warning : own.warnings)
    loaded.warnings.push_back(fmt::format("layers[{}]: {}", index, warning));
  return layer;
}

std::vector<Layer> load_layers(LoadedScene& loaded, const PlacedVolume& main, Sources& sources) {
  if (main.is_stand_in && !loaded.file.layers.empty())
    throw InputError("layers: they lie in the world of a main volume; make one of them the scene's volume");
  std::vector<Layer> layers(loaded.file.layers.size());
  for (std::size_t i = 0; i < layers.size(); ++i)
    layers[i] = within(fmt::format("layers[{}]", i), [&] { return load_layer(loaded, i, main, sources); });
  return layers;
}

LoadedScene resolve(SceneFile file, const std::shared_ptr<const PlacedVolume>& shared, std::vector<PlacedMesh> meshes,
                    Sources& sources) {
  const PlacedVolume& volume = *shared;
  LoadedScene loaded{.file = std::move(file)};
  SceneFile& said = loaded.file;
  within(said.path.string(), [&] {
    resolve_values(loaded, volume);
    resolve_projection(said, volume);
    resolve_original(said, volume);
    std::vector<Layer> layers = load_layers(loaded, volume, sources);
    const PlacedVolume box = enclosing_grid(volume, layers);
    resolve_cameras(said, box);
    resolve_from_camera(said);
    warn_of_unseen_slice(loaded, box);
    const auto skips = [](const LayerSettings& layer) { return layer.volume.skip; };
    if (const auto doubt = said.views ? doubt_about_angles(*said.views) : std::nullopt)
      loaded.warnings.push_back(*doubt);
    loaded.scene = {.volume = shared,
                    .filter = said.volume.filter,
                    .preshade = said.volume.preshade,
                    .may_skip = said.volume.skip && std::ranges::all_of(said.layers, skips),
                    .clip = said.volume.clip,
                    .transfer_function = said.transfer_function.value(),
                    .camera = said.camera,
                    .render = said.render,
                    .meshes = std::move(meshes),
                    .layers = std::move(layers)};
    loaded.scene.mask = mask_of(loaded, volume, sources);
    if (said.deformation) loaded.scene.deformation = sources.deformation(said, volume, loaded.warnings);
    require_marchable(loaded.scene);
  });
  return loaded;
}

}  // namespace

Camera resolve_camera(Camera camera, const PlacedVolume& volume, double aspect) {
  const Vec3d middle = volume.index_to_world.point(last_node(volume.size) / 2);
  if (camera.type == Camera::Type::pinhole) {  // the target is only what an orbit would turn about
    const Vec3d eye = pinhole_eye(camera), front = camera.rotation[2];
    const double depth = dot(middle - eye, front);
    camera.target = eye + front * (depth > 0 ? depth : radius_about(eye, volume));
    return camera;
  }
  if (camera.type == Camera::Type::look_at) {
    if (!camera.target) camera.target = middle;
    require_frame(camera);
    return camera;
  }
  if (!camera.center) camera.center = middle;
  if (!camera.distance) camera.distance = framing_distance(camera, radius_about(*camera.center, volume), aspect);
  return camera;
}

std::vector<std::filesystem::path> LoadedScene::input_files() const {
  std::vector<std::filesystem::path> files = preset_files;
  std::ranges::move(diffdvr::input_files(file), std::back_inserter(files));
  for (const PlacedMesh& placed : scene.meshes) std::ranges::copy(placed.mesh->files, std::back_inserter(files));
  return files;
}

LoadedScene load_scene(const SceneFile& file) {
  Sources sources;
  return load_scene(file, sources);
}

LoadedScene load_scene(const SceneFile& file, Sources& sources) {
  if (!file.has_only_meshes()) return load_scene(file, sources.volume(file), sources);
  const std::vector<PlacedMesh> meshes = within(file.path.string(), [&] { return sources.meshes(file, nullptr); });
  return resolve(file, std::make_shared<const PlacedVolume>(box_about(meshes)), meshes, sources);
}

LoadedScene load_scene(SceneFile file, PlacedVolume volume) {
  Sources sources;
  return load_scene(std::move(file), std::make_shared<const PlacedVolume>(std::move(volume)), sources);
}

LoadedScene load_scene(SceneFile file, const std::shared_ptr<const PlacedVolume>& volume, Sources& sources) {
  std::vector<PlacedMesh> meshes = within(file.path.string(), [&] { return sources.meshes(file, volume.get()); });
  return resolve(std::move(file), volume, std::move(meshes), sources);
}

bool follows_camera(const RenderSettings& render) { return lacks_plane(render) || lacks_light(render.shading); }

void set_camera(LoadedScene& loaded, const Camera& camera) {
  SceneFile file = loaded.file;
  file.camera = camera;
  within(file.path.string(), [&] { resolve_cameras(file, enclosing_grid(*loaded.scene.volume, loaded.scene.layers)); });
  loaded.file.camera = loaded.scene.camera = file.camera;
}

SceneFile with_values(SceneFile file, const Scene& scene) {
  file.volume.filter = scene.filter;
  file.volume.preshade = scene.preshade;
  file.volume.clip = scene.clip;
  file.transfer_function = scene.transfer_function;
  file.camera = scene.camera;
  file.render = scene.render;
  return with_bones(with_matrices(std::move(file), scene), scene);
}

}  // namespace diffdvr
