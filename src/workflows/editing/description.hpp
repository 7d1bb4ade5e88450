// What the editor's page needs to know of a scene, beyond what its JSON says.
#pragma once

#include "workflows/editing/viewer.hpp"

namespace diffdvr {

class Describer {
 public:
  /// Loads the shot's scene. src/serve/page/types.js lists the keys.
  Json describe(Viewer& viewer, const Shot& shot);

 private:
  Json describe(const std::shared_ptr<const PlacedVolume>& volume, const VolumeSettings& settings, bool is_layer);

  std::map<std::weak_ptr<const PlacedVolume>, Json, std::owner_less<>> of_values_;
};

}  // namespace diffdvr
