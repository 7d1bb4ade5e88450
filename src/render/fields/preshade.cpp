#include "render/fields/preshade.hpp"

#include <tbb/parallel_for.h>

#include <cstring>
#include <utility>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "kernels/optics/transfer.hpp"
#include "render/transfer/table.hpp"

namespace diffdvr {

PlacedVolume preshade(const PlacedVolume& densities, const TransferFunction& function) {
  if (densities.part)
    throw MachineError("the volume is too large to pre-shade; turn volume.preshade off, or allow more memory");
  const std::int64_t count = product(densities.size);
  require_memory(static_cast<double>(count) * sizeof(Rgba<float>), "volume.preshade", "turn it off");
  const TransferTable<double> table = transfer_table(function, value_map(function, densities, 1));
  const auto rows = table.rows<float>();
  const AnyTransfer<float> transfer{table.view(rows.data(), table.bins().data())};

  Array<float> colors(count * 4);
  const auto shade = [&](const auto& voxels) {
    tbb::parallel_for(std::int64_t{0}, count, [&](std::int64_t index) {
      const Rgba<float> color = apply(transfer, static_cast<float>(voxels[index]));
      std::memcpy(&colors[index * 4], &color, sizeof color);
    });
  };
  std::visit(shade, densities.voxels);
  PlacedVolume shaded = densities.with_voxels(std::move(colors));
  shaded.range = {};
  return shaded;
}

Scene as_marched(Scene scene) {
  if (!std::exchange(scene.preshade, false)) return scene;
  scene.volume = std::make_shared<const PlacedVolume>(preshade(*scene.volume, scene.transfer_function));
  scene.transfer_function = {.type = TransferFunction::Type::preshaded};
  return scene;
}

std::vector<Rgba<float>> sample_evenly(const TransferFunction& function, const Range& range, int count) {
  std::vector<Rgba<float>> samples(count);
  for (int i = 0; i < count; ++i) {
    const TransferEntry at = transfer_at(function, range, std::lerp(range.low, range.high, i / (count - 1.0)));
    samples[i] = narrow<float>(Rgba<double>{at.color.x, at.color.y, at.color.z, at.absorption});
  }
  return samples;
}

}  // namespace diffdvr
