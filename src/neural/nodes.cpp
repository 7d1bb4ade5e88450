#include "neural/nodes.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "device/cpu_device.hpp"

namespace diffdvr {

Lattice nodes_of(const Size3& size) {
  const Vec3<float> last = vec3<float>(last_node(size));
  return {{size.x, size.y, size.z}, {last.x, last.y, last.z}};
}

Size3 at_most(const Size3& size, std::int64_t max_side) {
  return {std::min(size.x, max_side), std::min(size.y, max_side), std::min(size.z, max_side)};
}

void each_batch(Model& model, const Stretch& points, const std::function<void(std::int64_t, std::int64_t)>& action) {
  const std::int64_t batch = model.kernels().batch_points();
  for (std::int64_t done = 0; done < points.count; done += batch) {
    const std::int64_t count = std::min(batch, points.count - done);
    model.start(count);
    model.kernels().run(LatticePoints{points.lattice, points.first + done, model.points()});
    action(done, count);
  }
}

void evaluate(Model& model, const Stretch& points, float* values, float scale, float offset) {
  const int outputs = model.architecture().outputs();
  each_batch(model, points, [&](std::int64_t done, std::int64_t count) {
    const Columns found = model.infer();
    model.kernels().run(ToRows{found.values, found.length, count, outputs, values + done * outputs, scale, offset});
  });
}

void fetch(Model& model, const Stretch& points, float* values) {
  const int outputs = model.architecture().outputs();
  if (!model.device().traits().gpu) return evaluate(model, points, values);
  Buffer<float> rows(model.device());
  const std::int64_t batch = model.kernels().batch_points();
  for (std::int64_t done = 0; done < points.count; done += batch) {
    const std::int64_t count = std::min(batch, points.count - done);
    evaluate(model, {points.lattice, points.first + done, count}, rows.resize(count * outputs));
    model.device().download(values + done * outputs, rows.data(), rows.size() * sizeof(float));
  }
}

Volume expanded(const NeuralVolume& volume, const Size3& size) {
  Volume grid = volume.header;
  const Vec3d sides = vec3<double>(size);
  require_memory(4 * sides.x * sides.y * sides.z * grid.channels, "a grid of the network's values",
                 "use it as it is, or on a machine with more memory");
  for (int axis = 0; axis < 3; ++axis) grid.spacing[axis] *= last_node(grid.size)[axis] / last_node(size)[axis];
  grid.size = size;
  grid.file_type = ScalarType::f32;
  auto& values = grid.voxels.emplace<Array<float>>(product(size) * grid.channels);
  const std::unique_ptr<Device> cpu = open_cpu();
  Model model(*cpu, volume.network->architecture, Precision::full);
  model.use(volume.network->weights.data());
  fetch(model, {nodes_of(size), 0, product(size)}, values.data());
  if (!std::ranges::all_of(values, is_finite))
    throw InputError("the network's output is not finite; check that the weights belong to the config");
  return grid;
}

}  // namespace diffdvr
