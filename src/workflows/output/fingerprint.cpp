#include "workflows/output/fingerprint.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "io/stream/checksum.hpp"
#include "workflows/build_info.hpp"

namespace diffdvr {
namespace {

Json rows_of(const Affine& map) {
  Json rows;
  for (const Vec3d& v : {map.axes[0], map.axes[1], map.axes[2], map.origin}) rows.push_back({v.x, v.y, v.z});
  return rows;
}

}  // namespace

Json describe_geometry(const PlacedVolume& volume) {
  return {{"shape", volume.shape()},
          {"scale", volume.scale},
          {"offset", volume.offset},
          {"index_to_world", rows_of(volume.index_to_world)},
          {"index_to_file", rows_of(volume.index_to_file)}};
}

std::string fingerprint(const LoadedScene& loaded) {
  SceneFile scene = loaded.file;
  scene.volume.file.reset();
  scene.volume.network.reset();
  scene.frames.reset();
  scene.reference.reset();
  scene.optimize.reset();
  const Json described = Json::array({version(), scene_to_json(scene, {}), describe_geometry(*loaded.scene.volume)});
  return fmt::format("{:08x}{:08x}", checksum(described.dump()), loaded.scene.volume->voxel_checksum());
}

}  // namespace diffdvr
