#include "render/scenes.hpp"
#include "config/loaded_scene.hpp"
#include "config/placement.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace diffdvr::test {
namespace {

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  /// From the engine's own output, which unlike the standard distributions is the same in every library.
  double between(double low, double high) { return low + (high - low) * static_cast<double>(engine_()) * 0x1p-32; }
  int below(int count) { return static_cast<int>(between(0, count)); }
  Vec3d vector(double low, double high) { return {between(low, high), between(low, high), between(low, high)}; }

 private:
  std::mt19937 engine_;
};

template <class Voxel>
Array<Voxel> sample_nodes(const Size3& size, double top, const std::function<double(const Vec3d&)>& density) {
  Array<Voxel> voxels(product(size));
  for (std::int64_t i = 0; i < product(size); ++i) {
    const double value = top * density(vec3<double>(Size3{i % size.x, i / size.x % size.y, i / size.x / size.y}));
    voxels[i] = static_cast<Voxel>(std::is_integral_v<Voxel> ? std::round(value) : value);
  }
  return voxels;
}

/// A lumpy blob in empty space, on an oblique and anisotropic grid.
Volume random_volume(Dice& dice, VoxelType type) {
  const Size3 size = vec3<std::int64_t>(dice.vector(12, 24));
  const Vec3d middle = vec3<double>(size) * dice.vector(0.35, 0.65), wave = dice.vector(0.2, 0.7);
  Volume volume = make_volume(size, type, [&](const Vec3d& node) {
    return std::clamp(1.1 - norm(node - middle) / 7 + 0.15 * std::sin(dot(wave, node)), 0.0, 1.0);
  });
  volume.spacing = dice.vector(0.7, 1.4);
  const Vec3d x = unit(dice.vector(-1, 1)), y = unit(cross(x, dice.vector(-1, 1)));
  volume.directions = {x, y, cross(x, y) * (dice.below(2) == 0 ? 1 : -1)};
  return volume;
}

TransferFunction random_transfer_function(Dice& dice, TransferFunction::Type type) {
  TransferFunction function{.type = type, .color = dice.between(0.2, 1), .absorption = dice.between(2, 10)};
  if (type == TransferFunction::Type::identity) return function;
  const bool peaks = type == TransferFunction::Type::gaussian;
  const int count = (peaks ? 1 : 4) + dice.below(4);
  for (int i = 0; i < count; ++i) {
    const bool clear = !peaks && (i == 0 || (i > 1 && dice.below(4) == 0));
    const double place = (i + dice.between(0.3, 0.7)) / count;
    function.entries.push_back({.color = dice.vector(0, 1),
                                .absorption = clear ? 0 : dice.between(2, 12),
                                .density = peaks ? 0.45 + place / 2 : place,
                                .width = dice.between(0.04, 0.06)});
  }
  return function;
}

Camera random_camera(Dice& dice) {
  Camera camera{.type = static_cast<Camera::Type>(dice.below(2)),
                .yaw = dice.between(-360, 360),
                .pitch = dice.between(-130, 130),
                .distance = dice.below(4) == 0 ? 0.3 : dice.between(1.2, 2),
                .center = dice.vector(-0.05, 0.05),
                .up_axis = static_cast<UpAxis>(dice.below(6)),
                .position = unit(dice.vector(-1, 1)) * dice.between(1, 2),
                .target = dice.vector(-0.05, 0.05),
                .up = dice.vector(-1, 1),
                .fov = dice.between(30, 60),
                .roll = dice.between(-180, 180),
                .flip_vertical = dice.below(2) == 0};
  if (dice.below(3) == 0) camera.orthographic_height = dice.between(0.8, 1.4);
  return camera;
}

}  // namespace

Volume make_volume(const Size3& size, VoxelType type, const std::function<double(const Vec3d&)>& density) {
  const double top = type == VoxelType::u8 ? 255 : type == VoxelType::u16 ? 65535 : 1;
  Volume volume{.size = size, .nominal_range = Range{0, top}};
  if (type == VoxelType::u8) volume.voxels = sample_nodes<std::uint8_t>(size, top, density);
  if (type == VoxelType::u16) volume.voxels = sample_nodes<std::uint16_t>(size, top, density);
  if (type == VoxelType::f32) volume.voxels = sample_nodes<float>(size, top, density);
  return volume;
}

Scene load(const SceneFile& scene, Volume volume) {
  return load_scene(scene, place_volume(std::move(volume), scene.volume)).scene;
}

Scene random_scene(unsigned seed) {
  Dice dice(seed);
  // Any twelve seeds in a row take each voxel type with each kind of transfer function.
  Volume volume = random_volume(dice, static_cast<VoxelType>(seed % 3));
  SceneFile scene{
      .transfer_function = random_transfer_function(dice, static_cast<TransferFunction::Type>(seed % 4)),
      .camera = random_camera(dice),
      .render = {.width = 17 + dice.below(12), .height = 17 + dice.below(12), .step = dice.between(0.3, 0.9)}};
  if (dice.below(4) == 0) {  // a file whose values fall as the stored ones rise
    const double top = volume.nominal_range->high;
    std::visit(
        [&](auto& voxels) {
          for (auto& voxel : voxels) voxel = top - voxel;
        },
        volume.voxels);
    volume.slope = -1;
    volume.intercept = top;
  }
  scene.volume.preshade = dice.below(6) == 0;
  scene.render.blending = dice.below(4) == 0 ? Blending::alpha : Blending::beer_lambert;
  if (dice.below(4) == 0) scene.render.background = dice.vector(0, 1);
  return load(scene, std::move(volume));
}

Scene random_lit_scene(unsigned seed) {
  Scene scene = random_scene(seed);
  Dice dice(~seed);
  scene.preshade = false;
  scene.render.shading = {true, dice.between(0, 0.6), dice.between(0.4, 1.2), dice.between(0, 0.8), 1 + dice.below(40)};
  if (dice.below(2) == 0) scene.render.shading.light = dice.vector(-1, 1);
  for (int planes = dice.below(3); planes > 0; --planes) {
    const Vec3d normal = unit(dice.vector(-1, 1));
    scene.clip.push_back({normal * dice.between(0.03, 0.15), normal * 3});
  }
  return scene;
}

TransferFunction many_peaks(int count) {
  Dice dice(count);
  TransferFunction function{.type = TransferFunction::Type::gaussian};
  for (int i = 0; i < count; ++i) {
    const double width = std::exp(dice.between(-6, -3.5)), height = 0.2 / (count * width);
    function.entries.push_back({dice.vector(0, height), 20 * height, dice.between(0.3, 1), width});
  }
  return function;
}

double largest_difference(const Image& a, const Image& b) {
  if (a.width != b.width || a.height != b.height) return std::numeric_limits<double>::infinity();
  double largest = 0;
  for (std::size_t i = 0; i < a.pixels.size(); ++i) {
    const double difference = std::abs(static_cast<double>(a.pixels[i]) - b.pixels[i]);
    if (std::isnan(difference)) return std::numeric_limits<double>::infinity();
    largest = std::max(largest, difference);
  }
  return largest;
}

}  // namespace diffdvr::test
