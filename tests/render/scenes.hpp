// Scenes that tests make for themselves.
#pragma once

#include <functional>

#include "config/scene_file.hpp"
#include "core/image.hpp"

namespace diffdvr::test {

enum class VoxelType : std::uint8_t { u8, u16, f32 };

/// `density(node)` in [0, 1] at each node, stored over the type's whole range.
Volume make_volume(const Size3& size, VoxelType type, const std::function<double(const Vec3d& node)>& density);

Scene load(const SceneFile& scene, Volume volume);

/// A small scene that takes each of its settings at random: voxel type, grid, transfer function, camera and marching.
/// Much of it is transparent. The filter is trilinear and the last step partial, so its pixels are continuous.
Scene random_scene(unsigned seed);

/// The same, shaded in some way and cut by up to two planes.
Scene random_lit_scene(unsigned seed);

/// Wide and narrow Gaussians above a density of 0.3, which add up to about as much however many they are.
TransferFunction many_peaks(int count);

double largest_difference(const Image& a, const Image& b);

}  // namespace diffdvr::test
