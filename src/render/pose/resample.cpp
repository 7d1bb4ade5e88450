#include "render/pose/resample.hpp"

#include <tbb/parallel_for.h>

#include <cstring>

#include "core/memory.hpp"
#include "device/cpu_device.hpp"
#include "kernels/fields/grid.hpp"
#include "kernels/fields/posed.hpp"
#include "render/fields/grid.hpp"
#include "render/pose/stored_pose.hpp"

namespace diffdvr {

Array<float> posed_values(const Scene& scene, float empty) {
  const PlacedVolume& volume = *scene.volume;
  const Size3& size = volume.size;
  require_memory(4.0 * static_cast<double>(product(size)) * volume.channels, "the posed volume",
                 "set volume.downsample");
  const std::unique_ptr<Device> cpu = open_cpu();
  StoredPose pose(*cpu, scene);
  pose.use({}, volume.index_to_world.shortest_axis() / 64);
  const GridView grid = view_of(volume, scene.filter);
  Array<float> values(product(size) * volume.channels, empty);
  const auto fill = [&](const auto& field) {
    tbb::parallel_for(std::int64_t{0}, product(size), [&](std::int64_t i) {
      const Vec3<float> node = vec3<float>(Size3{i % size.x, i / size.x % size.y, i / size.x / size.y});
      const Vec3<float> at = node - vec3<float>(pose.view().box_low);
      const auto sample = Posed{field, pose.view()}.sample(RayPoint<float>{at, 0, 0, at});
      if (sample.coverage > 0) std::memcpy(&values[i * volume.channels], &sample.value, sizeof sample.value);
    });
  };
  volume.has_colors() ? fill(GridField<PlainColors>{grid}) : fill(GridField<PlainDensities>{grid});
  return values;
}

}  // namespace diffdvr
