#include "optimize/recipes/densities.hpp"

#include <algorithm>

#include "optimize/resample.hpp"
#include "render/fields/preshade.hpp"

namespace diffdvr {

PlacedVolume densities_for(Device& device, const Scene& scene, const PlacedVolume& colors) {
  constexpr int candidate_count = 128;
  std::vector<Rgba<float>> candidates = sample_evenly(scene.transfer_function, scene.volume->range, candidate_count);
  const float most = std::ranges::max(candidates, {}, &Rgba<float>::a).a;
  const auto side = static_cast<double>(std::max({colors.size.x, colors.size.y, colors.size.z}));
  // Densities spread this many voxels, and it takes six rounds for each square voxel.
  const double max_offset = std::max(side / 24, 2.0);
  const int spreading_rounds = static_cast<int>(6 * max_offset * max_offset), choosing_rounds = 40;

  PlacedVolume result = uniform_volume(colors, colors.size, std::array{0.0F});
  auto& values = std::get<Array<float>>(result.voxels);
  Buffer<float> stored_colors(device), sources(device), densities(device), chosen(device);
  const Vec3<int> nodes = vec3<int>(colors.size);
  DensityRound round{
      .grid = {.size = {nodes.x, nodes.y, nodes.z}, .channels = 1},
      .colors = reinterpret_cast<const Rgba<float>*>(stored_colors.assign(std::get<Array<float>>(colors.voxels))),
      .per_absorption = most > 0 ? 1 / most : 0,
      .color_weight = scene.render.mode == Mode::composite ? 1.0F : 0.0F,
      .fading = 1 - 1 / static_cast<float>(spreading_rounds),
      .densities = densities.zeros(values.size()),
      .chosen = sources.resize(values.size())};
  for (Rgba<float>& candidate : candidates) candidate = round.look(candidate);
  Buffer<Rgba<float>> looks(device);
  device.run(ChooseDensities{round, looks.assign(candidates), candidate_count, 1e-3F});

  for (int index = -spreading_rounds; index < choosing_rounds; ++index) {
    round.densities = densities.data();
    round.chosen = chosen.resize(values.size());
    if (index < 0) {
      device.run(SpreadDensities{round, sources.data(), 50});
    } else {  // the neighbours' say falls tenfold; in a finer grid they differ less
      const double agreement = side * side / 256 * std::pow(0.1, static_cast<double>(index) / choosing_rounds);
      device.run(ChooseDensities{round, looks.data(), candidate_count, static_cast<float>(agreement)});
    }
    std::swap(densities, chosen);
  }
  device.download(values.data(), densities.data(), values.size() * sizeof(float));
  return result;
}

}  // namespace diffdvr
