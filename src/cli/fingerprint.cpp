#include "cli/fingerprint.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/build_info.hpp"
#include "io/stream/checksum.hpp"
#include "render/device.hpp"

namespace diffdvr {
namespace {

Json rows_of(const Affine& map) {
  Json rows;
  for (const Vec3d& v : {map.axes[0], map.axes[1], map.axes[2], map.origin}) rows.push_back({v.x, v.y, v.z});
  return rows;
}

}  // namespace

Json describe_geometry(const PlacedVolume& volume) {
  return {{"shape", array_shape(volume)},
          {"scale", volume.scale},
          {"offset", volume.offset},
          {"index_to_world", rows_of(volume.index_to_world)},
          {"index_to_file", rows_of(volume.index_to_file)}};
}

std::string fingerprint(const LoadedScene& loaded) {
  Scene scene = loaded.scene;
  scene.volume.file.reset();
  scene.frames.reset();
  scene.reference.reset();
  scene.optimize.reset();
  const Json described = Json::array({version(), scene_to_json(scene, {}), describe_geometry(*loaded.volume)});
  return fmt::format("{:08x}{:08x}", checksum(described.dump()), voxel_checksum(*loaded.volume));
}

}  // namespace diffdvr
