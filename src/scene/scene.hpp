// A resolved scene: plain values, which are all that a renderer needs. It knows no file.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "kernels/options.hpp"
#include "scene/camera.hpp"
#include "scene/deformation.hpp"
#include "scene/placed_mesh.hpp"
#include "scene/transfer_function.hpp"

namespace diffdvr {

/// Cuts away the side that its normal points to.
struct ClipPlane {
  Vec3d point, normal;
};

/// Blinn-Phong; docs/conventions.md has the formula.
struct Shading {
  bool is_on = false;
  double ambient = 0.25, diffuse = 0.75, specular = 0.2;
  int shininess = 30;
  std::optional<Vec3d> light;  ///< toward it, in the world; unset: a headlight
};

/// Of the soft rasterizer; docs/meshes.md has the formulas.
struct Softness {
  double sigma = 1e-4, gamma = 1e-4, near = 1, far = 100;
  bool is_outline = false;  ///< see `RasterAlpha`; the optimizers set it, and no file holds it
};

struct RenderSettings {
  int width = 512, height = 512;
  double step = 0.5;  ///< in units of the smallest node spacing
  Blending blending = Blending::beer_lambert;
  LastStep last_step = LastStep::partial;
  Mode mode = Mode::composite;
  /// Whether `mip` takes its alpha from the function, and from how thick a layer. Loading fills them in.
  std::optional<bool> projection_alpha;
  std::optional<double> projection_distance;
  Shading shading;
  std::optional<Vec3d> background;
  std::optional<Softness> soft;
};

struct Scene {
  std::shared_ptr<const PlacedVolume> volume;
  Filter filter = Filter::trilinear;
  bool preshade = false;  ///< the function is applied at the nodes, and colours are interpolated
  bool may_skip = true;   ///< empty space
  std::vector<ClipPlane> clip;
  TransferFunction transfer_function;
  Camera camera;
  RenderSettings render;
  std::vector<PlacedMesh> meshes;
  std::optional<Deformation> deformation;
};

inline constexpr double min_step = 0.001;

/// Throws unless the kernels can march through it.
void require_marchable(const Scene& scene);
void require_marchable_step(const PlacedVolume& volume, double step);

}  // namespace diffdvr
