#include "config/sources/volume_source.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "io/json/json_text.hpp"
#include "io/stream/file.hpp"
#include "neural/files/neural_file.hpp"
#include "neural/files/weights_file.hpp"
#include "neural/nodes.hpp"

namespace diffdvr {
namespace {

Volume empty_volume(const Size3& size, int channels) {
  const Vec3d sides = vec3<double>(size);
  require_memory(sides.x * sides.y * sides.z * channels * sizeof(float), "the volume", "lower its size");
  Array<float> zeros(product(size) * channels);
  std::ranges::fill(zeros, 0.0F);
  return {.size = size, .channels = channels, .voxels = std::move(zeros), .nominal_range = Range{0, 1}};
}

NeuralVolume read_parts(const NetworkFiles& files, const Size3& size) {
  Volume header{.size = size, .nominal_range = Range{0, 1}};
  Network network = within("volume.network.config", [&] {
    if (files.config_file.empty()) return volume_network(files.config, header.warnings);
    const std::string name = files.config_file.string();
    const Json config = parse_json(read_settings_text(files.config_file, "a config"), name);
    return within(name, [&] { return volume_network(config.dump(), header.warnings); });
  });
  for (std::string& warning : header.warnings) warning.insert(0, "volume.network.config: ");
  within("volume.network.weights", [&] {
    require_file(files.weights);
    within(files.weights.string(), [&] { set_weights(network, read_weights(files.weights)); });
  });
  header.channels = network.architecture.outputs();
  return {std::move(header), std::make_shared<const Network>(std::move(network))};
}

/// In physical values, unless floats would lose digits of those.
Volume at_the_nodes(const NeuralVolume& volume) {
  Volume grid = expanded(volume, volume.header.size);
  const double width = std::abs(grid.slope);
  if (width < 1e-20 || width > 1e20 || std::abs(grid.intercept) > 16 * width) return grid;
  for (float& value : std::get<Array<float>>(grid.voxels))
    value = static_cast<float>(grid.intercept + grid.slope * value);
  grid.slope = 1;
  grid.intercept = 0;
  return grid;
}

}  // namespace

Volume with_geometry(Volume volume, const VolumeSettings& settings) {
  volume.spacing = settings.spacing.value_or(volume.spacing);
  volume.origin = settings.origin.value_or(volume.origin);
  volume.directions = settings.directions.value_or(volume.directions);
  return volume;
}

NeuralVolume read_network(const VolumeSettings& settings) {
  for (const auto& [key, is_set] : {std::pair("downsample", settings.downsample != 1),
                                    {"preshade", settings.preshade},
                                    {"filter", settings.filter != Filter::trilinear}}) {
    if (is_set)
      throw InputError(
          "volume.{0}: it is for voxels, and a network has none; leave it out, as with --set volume.{0}=null", key);
  }
  NeuralVolume volume = settings.network ? read_parts(*settings.network, settings.size.value())
                                         : read_neural_volume(settings.file.value());
  volume.header = with_geometry(std::move(volume.header), settings);
  return volume;
}

Volume read_volume_file(const VolumeSettings& settings) {
  if (settings.is_neural()) return at_the_nodes(read_network(settings));
  return with_geometry(read_volume(settings.file.value()), settings);
}

Volume source_volume(const SceneFile& scene) {
  const VolumeSettings& settings = scene.volume;
  if (settings.is_neural()) return at_the_nodes(read_network(settings));
  if (settings.file) return within("volume.file", [&] { return read_volume_file(settings); });
  if (!settings.size && !(scene.reference && scene.reference->projections))
    throw InputError(R"(volume: it needs "file", "synthetic" or "size")");
  const auto make = [&] {
    if (!settings.size) throw InputError("missing; only a command that reads the projections can do without it");
    if (settings.synthetic) return make_synthetic(*settings.synthetic, settings.size.value());
    const bool colors = scene.transfer_function && scene.transfer_function->type == TransferFunction::Type::preshaded;
    Volume volume = empty_volume(settings.size.value(), colors ? 4 : 1);
    if (settings.range && !colors) volume.intercept = settings.range->low;
    return volume;
  };
  return with_geometry(within("volume.size", make), settings);
}

}  // namespace diffdvr
