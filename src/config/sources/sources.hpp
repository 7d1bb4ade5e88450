// What a scene takes from other files: volumes, masks, meshes and bones. For a scene that is loaded again after each
// edit, they can be kept.
#pragma once

#include <map>
#include <memory>

#include "config/sources/part_source.hpp"

namespace diffdvr {

/// What it keeps is read again once a key that it depends on changes, or its file's time of change does.
class Sources {
 public:
  enum class Keeping : std::uint8_t { off, on };

  explicit Sources(Keeping keeping = Keeping::off) : keeping_(keeping) {}
  explicit Sources(const VolumeRoom& given) : room(given), keeping_(Keeping::off) {}

  /// These do as `load_volume`, `load_layer_volume`, `load_mask`, `load_meshes` and `load_deformation`.
  std::shared_ptr<const PlacedVolume> volume(const SceneFile& scene);
  std::shared_ptr<const PlacedVolume> layer(const SceneFile& layer, const PlacedVolume& main);
  VolumeMask mask(const MaskSettings& mask, const PlacedVolume& main, std::vector<std::string>& warnings);
  std::vector<PlacedMesh> meshes(const SceneFile& scene, const PlacedVolume* volume);
  Deformation deformation(SceneFile& scene, const PlacedVolume& volume, std::vector<std::string>& warnings);

  /// Lets go of all that has not been asked for since the last call.
  void forget_unused();

  VolumeRoom room;  ///< for the main volume

 private:
  template <class Key, class Read>
  auto kept(const Key& key, const Read& read);

  Keeping keeping_;
  std::map<std::string, std::shared_ptr<const void>> used_, unused_;
};

}  // namespace diffdvr
