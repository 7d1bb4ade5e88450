#include "scene/scene.hpp"

#include <algorithm>
#include <limits>

#include "core/error.hpp"
#include "kernels/mesh/view.hpp"

namespace diffdvr {
namespace {

/// Colours have no density to take the greatest or the gradient of.
void require_densities_where_needed(const Scene& scene) {
  if (!scene.volume->has_colors() && !scene.preshade) return;
  const char* cause =
      scene.volume->has_colors() ? "this volume holds colours" : "volume.preshade turns them into colours";
  if (scene.render.mode == Mode::mip) throw InputError(R"(render.mode: "mip" needs densities, but {})", cause);
  if (scene.render.mode == Mode::composite && scene.render.shading.is_on)
    throw InputError("render.shading: it needs densities, but {}; set it to false", cause);
}

void require_drawable_meshes(const Scene& scene) {
  const RenderSettings& render = scene.render;
  if (const std::int64_t count = triangle_count(scene.meshes); count > max_faces)
    throw InputError("meshes: found {} triangles, and the limit is {}; decimate them", count, max_faces);
  if (!scene.meshes.empty() && render.mode == Mode::mip)
    throw InputError(R"(render.mode: "mip" has no depth to draw meshes at; use "composite", or leave meshes out)");
  if (!render.soft) return;
  const char* obstacle = !scene.volume->is_stand_in       ? "draws meshes alone, so leave volume out"
                         : render.mode != Mode::composite ? R"(needs render.mode "composite")"
                         : render.shading.is_on           ? "lights nothing, so set render.shading to false"
                         : std::ranges::any_of(scene.meshes, [](const PlacedMesh& each) { return each.opacity != 1; })
                             ? "has no opacity, so leave that out of the meshes"
                             : nullptr;
  if (obstacle != nullptr) throw InputError("render.soft: the soft rasterizer {}, or leave render.soft out", obstacle);
}

}  // namespace

// The kernels count samples and nodes in floats, and rows of nodes in 32 bits.
void require_marchable(const Scene& scene) {
  constexpr std::int64_t max_side = 1 << 20;
  const Size3& size = scene.volume->size;
  if (std::max({size.x, size.y, size.z}) > max_side || size.y * size.z > std::numeric_limits<int>::max()) {
    throw InputError("volume: found {} x {} x {} nodes; the limit is {} a side, and 2^31 rows", size.x, size.y, size.z,
                     max_side);
  }
  within("render.step", [&] { require_marchable_step(*scene.volume, scene.render.step); });
  require_densities_where_needed(scene);
  require_drawable_meshes(scene);
}

void require_marchable_step(const PlacedVolume& volume, double step) {
  constexpr std::int64_t max_samples = 1 << 23;
  if (!(step > 0)) throw InputError("found {}; expected a number above 0", step);
  const double samples = volume.diameter() / (step * volume.index_to_world.shortest_axis());
  if (!(samples <= max_samples)) {
    throw InputError("a ray would take {:.3g} samples, and the limit is {}; use a step of {:.2g} or more", samples,
                     max_samples, 1.1 * step * samples / max_samples);
  }
}

}  // namespace diffdvr
