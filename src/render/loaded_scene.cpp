#include "render/loaded_scene.hpp"

#include <algorithm>
#include <limits>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "render/camera_rays.hpp"
#include "render/preshade.hpp"

namespace diffdvr {
namespace {

/// The kernels count samples and nodes in floats, and rows of nodes in 32 bits.
void check_limits(const Scene& scene, const PlacedVolume& volume) {
  constexpr std::int64_t most_samples = 1 << 23, longest_side = 1 << 20;
  const Size3& size = volume.size;
  if (std::max({size.x, size.y, size.z}) > longest_side || size.y * size.z > std::numeric_limits<int>::max()) {
    throw InputError("volume: found {} x {} x {} nodes; the limit is {} a side, and 2^31 rows", size.x, size.y, size.z,
                     longest_side);
  }
  const GridFrame grid(volume.index_to_world, size);
  const double samples = grid.diameter / (scene.render.step * grid.spacing);
  if (!(samples <= most_samples)) {
    throw InputError("render.step: a ray would take {:.3g} samples, and the limit is {}; use a step of {:.2g} or more",
                     samples, most_samples, 1.1 * scene.render.step * samples / most_samples);
  }
}

/// Colours have no density to take the greatest or the gradient of.
void check_colors(const Scene& scene, const PlacedVolume& volume) {
  if (volume.channels == 1 && !scene.volume.preshade) return;
  const char* cause = volume.channels == 1 ? "volume.preshade turns them into colours" : "this volume holds colours";
  if (scene.render.mode == Mode::mip) throw InputError(R"(render.mode: "mip" needs densities, but {})", cause);
  if (scene.render.mode == Mode::composite && scene.render.shading.is_on)
    throw InputError("render.shading: it needs densities, but {}; set it to false", cause);
}

}  // namespace

LoadedScene load_scene(const Scene& scene, PlacedVolume volume) {
  within(scene.path.string(), [&] {
    check_limits(scene, volume);
    check_colors(scene, volume);
  });
  Scene resolved = resolve_scene(scene, volume);
  return {std::move(resolved), std::make_shared<const PlacedVolume>(std::move(volume))};
}

LoadedScene load_scene(const Scene& scene) { return load_scene(scene, load_volume(scene)); }

LoadedScene as_marched(LoadedScene loaded) {
  if (!loaded.scene.volume.preshade || loaded.volume->channels == 4) return loaded;
  loaded.volume = std::make_shared<const PlacedVolume>(preshade(*loaded.volume, loaded.transfer_function()));
  loaded.scene.transfer_function = {.type = TransferFunction::Type::preshaded};
  loaded.scene.volume.preshade = false;
  return loaded;
}

LoadedScene with_float_voxels(LoadedScene loaded) {
  const PlacedVolume& stored = *loaded.volume;
  if (std::holds_alternative<Array<float>>(stored.voxels)) return loaded;
  require_memory(4.0 * static_cast<double>(product(stored.size)), "the volume in floats", "set volume.downsample");
  Array<float> densities(product(stored.size));
  const auto widen = [&](auto voxel) { return static_cast<float>(stored.offset + stored.scale * voxel); };
  std::visit([&](const auto& voxels) { std::ranges::transform(voxels, densities.begin(), widen); }, stored.voxels);
  loaded.volume = std::make_shared<const PlacedVolume>(PlacedVolume{.size = stored.size,
                                                                    .voxels = std::move(densities),
                                                                    .range = stored.range,
                                                                    .index_to_world = stored.index_to_world,
                                                                    .index_to_file = stored.index_to_file});
  return loaded;
}

}  // namespace diffdvr
