#include "config/sources/sources.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "config/placement.hpp"
#include "config/scene_json.hpp"
#include "config/sources/deformation_source.hpp"
#include "config/sources/layer_source.hpp"
#include "config/sources/mesh_source.hpp"

namespace diffdvr {
namespace {

std::string time_of(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::to_string(std::filesystem::last_write_time(path, ignored).time_since_epoch().count());
}

/// Of a scene that holds only what matters.
std::string key_of(const SceneFile& part) { return scene_to_json(part, {}).dump(); }

std::string volume_key(const SceneFile& scene) {
  VolumeSettings settings = settings_for_placing(scene);
  settings.clip.clear();
  settings.mask.reset();
  const auto& function = scene.transfer_function;
  return fmt::format("{} {} {} {} {}", key_of({.volume = settings}), settings.file ? time_of(settings.file->path) : "",
                     settings.network ? time_of(settings.network->weights) : "", scene.deformation.has_value(),
                     function && function->type == TransferFunction::Type::preshaded);
}

/// All that other files are placed by.
std::string place_key(const PlacedVolume& volume) {
  return fmt::format("{} {} {} {} {}", matrix_to_json(volume.index_to_world).dump(),
                     matrix_to_json(volume.index_to_file).dump(), volume.shape(), volume.length_unit,
                     volume.is_stand_in);
}

}  // namespace

/// Keys of different kinds start with different words.
template <class Key, class Read>
auto Sources::kept(const Key& key, const Read& read) {
  using Value = const decltype(read());
  if (keeping_ == Keeping::off) return std::make_shared<Value>(read());
  const std::string name = key();
  used_.insert(unused_.extract(name));
  if (!used_.contains(name)) used_.emplace(name, std::make_shared<Value>(read()));
  return std::static_pointer_cast<Value>(used_.at(name));
}

std::shared_ptr<const PlacedVolume> Sources::volume(const SceneFile& scene) {
  return kept([&] { return "volume " + volume_key(scene); }, [&] { return load_volume(scene, room); });
}

std::shared_ptr<const PlacedVolume> Sources::layer(const SceneFile& layer, const PlacedVolume& main) {
  return kept([&] { return "layer " + volume_key(layer) + place_key(main); },
              [&] { return load_layer_volume(layer, main); });
}

VolumeMask Sources::mask(const MaskSettings& mask, const PlacedVolume& main, std::vector<std::string>& warnings) {
  const auto key = [&] { return "mask " + key_of({.volume = {.mask = mask}}) + time_of(mask.file) + place_key(main); };
  const auto found = kept(key, [&] {
    std::vector<std::string> own;
    VolumeMask loaded = load_mask(mask, main, own);
    return std::pair(std::move(loaded), std::move(own));
  });
  std::ranges::copy(found->second, std::back_inserter(warnings));
  return found->first;
}

std::vector<PlacedMesh> Sources::meshes(const SceneFile& scene, const PlacedVolume* volume) {
  if (!scene.meshes) return {};
  const auto key = [&] {
    const Affine to_world = volume == nullptr ? Affine() : meshes_to_world(scene.volume, *volume);
    std::string text = "meshes " + key_of({.meshes = scene.meshes, .render = {.mode = scene.render.mode}});
    for (const MeshSettings& mesh : *scene.meshes) text += time_of(mesh.file);
    return text + matrix_to_json(to_world).dump();
  };
  return *kept(key, [&] { return load_meshes(scene, volume); });
}

Deformation Sources::deformation(SceneFile& scene, const PlacedVolume& volume, std::vector<std::string>& warnings) {
  const auto key = [&] {
    const DeformationSettings& settings = scene.deformation.value();
    return "bones " + key_of({.deformation = settings}) + volume_key(scene) + place_key(volume) +
           time_of(settings.labels ? *settings.labels : settings.weights.value());
  };
  const auto found = kept(key, [&] {
    std::vector<std::string> own;
    Deformation loaded = load_deformation(scene, volume, own);
    return std::tuple(std::move(loaded), scene.deformation, std::move(own));
  });
  const auto& [deformation, filled_in, own] = *found;
  scene.deformation = filled_in;
  std::ranges::copy(own, std::back_inserter(warnings));
  return deformation;
}

void Sources::forget_unused() { unused_ = std::exchange(used_, {}); }

}  // namespace diffdvr
