#include "scene/placed_network.hpp"

#include "io/volume/volume_geometry.hpp"
#include "neural/nodes.hpp"

namespace diffdvr {

PlacedVolume with_network(PlacedVolume volume, std::shared_ptr<const Network> network) {
  constexpr int coarse_side = 64;
  volume.voxels = {};
  volume.network = std::move(network);
  volume.coarse = std::make_shared<const PlacedVolume>(network_as_grid(volume, at_most(volume.size, coarse_side)));
  return volume;
}

PlacedVolume network_as_grid(const PlacedVolume& volume, const Size3& size) {
  Volume outputs = expanded({{.size = volume.size, .channels = volume.channels}, volume.network}, size);
  auto& values = std::get<Array<float>>(outputs.voxels);
  for (float& value : values) value = static_cast<float>(volume.offset + volume.scale * value);
  return volume.regridded(size, volume.channels).with_voxels(std::move(values));
}

NeuralVolume unplaced_network(const PlacedVolume& volume) {
  const double width = volume.range.high - volume.range.low;
  Volume header{.size = volume.size,
                .channels = volume.channels,
                .slope = volume.scale * width,
                .intercept = volume.range.low + volume.offset * width,
                .length_unit = volume.length_unit,
                .is_anatomical = volume.is_anatomical,
                .modality = volume.is_hounsfield ? "CT" : "",
                .nominal_range = volume.range};
  set_index_map(header, volume.index_to_file);
  return {std::move(header), volume.network};
}

}  // namespace diffdvr
