#include <nlohmann/json.hpp>

#include "config/downsample.hpp"
#include "config/placement.hpp"
#include "config/sources/mesh_source.hpp"
#include "config/sources/volume_source.hpp"
#include "core/error.hpp"
#include "io/stream/file.hpp"
#include "io/volume/volume_geometry.hpp"
#include "io/volume/volume_sources.hpp"
#include "io/volume/writing/volume_writer.hpp"
#include "render/pose/resample.hpp"
#include "scene/mesh/cell_shares.hpp"
#include "workflows/run/session.hpp"
#include "workflows/run/volume_input.hpp"
#include "workflows/workflows.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

void write_and_warn(const Options& options, const Context& context, const fs::path& to, const Volume& volume) {
  context.warn(to.string(), write_volume(to, volume, options.compress));
}

/// For each node of the scene's empty volume, the share of its cell that lies inside the meshes.
Volume voxelized(const Context& context, SceneFile scene) {
  if (scene.has_only_meshes())
    throw InputError(R"({}: volume: missing; give the grid to fill by its "size" and its "box")", scene.path.string());
  scene.render = {};
  for (MeshSettings& mesh : scene.meshes.value()) mesh.color.emplace();
  LoadedScene loaded = load_and_warn(context, scene);
  const PlacedVolume& grid = *loaded.scene.volume;
  std::vector<PlacedMesh>& meshes = loaded.scene.meshes;
  for (PlacedMesh& placed : meshes) placed = placed.moved(grid.index_to_world.inverse());
  within(scene.path.string(), [&] { require_closed(meshes, scene, "voxels"); });
  Array<float> shares(product(grid.size), 0.0F);
  for (const PlacedMesh& placed : meshes)
    add_cell_shares(placed.mesh->vertices, placed.mesh->triangles, grid.size, shares);
  for (float& share : shares) share = std::min(share, 1.0F);
  Volume volume{.size = grid.size, .voxels = std::move(shares)};
  set_index_map(volume, meshes_to_world(scene.volume, grid).inverse() * grid.index_to_world);
  return volume;
}

/// In physical values, on the nodes of the volume at rest.
Volume posed(const Context& context, SceneFile scene) {
  scene = {.path = scene.path, .volume = settings_for_placing(scene), .deformation = scene.deformation};
  scene.volume.mask.reset();
  const LoadedScene loaded = load_and_warn(context, scene);
  const PlacedVolume& rest = *loaded.scene.volume;
  const double width = rest.range.high - rest.range.low;
  Array<float> values = within(
      scene.path.string(), [&] { return posed_values(loaded.scene, static_cast<float>(-rest.offset / rest.scale)); });
  const bool are_whole = scene.volume.filter == Filter::nearest && !rest.has_colors();
  for (float& value : values) {
    const double physical = rest.range.low + (rest.offset + rest.scale * value) * width, whole = std::round(physical);
    value = static_cast<float>(are_whole && std::abs(physical - whole) < 1e-6 * std::abs(width) ? whole : physical);
  }
  Volume volume{.size = rest.size,
                .channels = rest.channels,
                .voxels = std::move(values),
                .length_unit = rest.length_unit,
                .is_anatomical = rest.is_anatomical};
  set_index_map(volume, rest.index_to_file);
  return volume;
}

void convert_scenes_volume(const Options& options, const Context& context, const fs::path& from, const fs::path& to) {
  require_volume_format(to, options.compress);
  const SceneFile scene = PreparedScene(options, context, [](SceneFile& /*file*/) {}).file;
  refuse_to_replace(input_files(scene), to);
  require_writable(to.parent_path());
  const bool is_empty = !scene.volume.file && !scene.volume.synthetic && !scene.volume.network;
  if (scene.meshes && is_empty) return write_and_warn(options, context, to, voxelized(context, scene));
  if (scene.meshes)
    context.log(Level::warning, "{}: its meshes are left out, as they only fill an empty volume", from.string());
  if (!scene.layers.empty() || scene.volume.mask)
    context.log(Level::warning, "{}: only its main volume is written, without layers or a mask", from.string());
  if (scene.deformation) return write_and_warn(options, context, to, posed(context, scene));
  const Volume volume =
      within(from.string(), [&] { return downsample(source_volume(scene), settings_for_placing(scene)); });
  context.warn(from.string(), volume.warnings);
  write_and_warn(options, context, to, volume);
}

void convert_scene(const Options& options, const Context& context, const fs::path& from, const fs::path& to) {
  if (is_volume_name(to)) return convert_scenes_volume(options, context, from, to);
  if (ending_of(to) != ".json") {
    throw InputError("{}: the name should end in .json, which is what {} converts to, or as a volume's does",
                     to.string(), from.string());
  }
  if (options.compress) throw InputError("--compress is for volumes, and {} is a scene", from.string());
  const LoadedScene loaded = load_and_warn(context, input_scene(options, from));
  refuse_to_replace(loaded.input_files(), to);
  write_file(to, json_text(scene_to_json(loaded.file, to.parent_path())));
}

void convert_volume(const Options& options, const Context& context, const fs::path& from, const fs::path& to) {
  require_volume_format(to, options.compress);
  refuse_to_replace(volume_sources(from), to);
  require_writable(to.parent_path());
  write_and_warn(options, context, to, read_input_volume(options, context));
}

}  // namespace

Result run_convert(const Options& options, const Context& context) {
  const Stopwatch clock;
  const fs::path &from = options.inputs[0], &to = options.inputs[1];
  (is_scene_input(options) ? convert_scene : convert_volume)(options, context, from, to);
  context.log(Level::note, "Wrote {}", to.string());
  return {common_metrics(options, *open_cpu(), clock)};
}

}  // namespace diffdvr
