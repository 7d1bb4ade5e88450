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
  enum class Model : std::uint8_t { blinn_phong, vtk };

  bool is_on = false;
  double ambient = 0.25, diffuse = 0.75, specular = 0.2;
  int shininess = 30;
  std::optional<Vec3d> light;  ///< toward it, in the world; unset: a headlight
  Model model = Model::blinn_phong;
  double shadows = 0, occlusion = 0;  ///< from 0 to 1
  bool flat_cuts = false;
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
  int supersample = 1;  ///< rays along each side of a pixel
  bool preintegrate = false;
  std::optional<ClipPlane> slice;  ///< the plane of that mode; loading fills it in
};

/// Where a volume is kept.
struct VolumeMask {
  std::shared_ptr<const PlacedVolume> nodes;  ///< bytes: 255 where space is kept, and else 0
  bool keeps_outside = false;                 ///< of their box
};

/// A volume that is drawn together with the main one.
struct Layer {
  std::shared_ptr<const PlacedVolume> volume;
  Filter filter = Filter::trilinear;
  bool preshade = false;
  std::vector<ClipPlane> clip;  ///< they cut this layer alone
  std::optional<VolumeMask> mask;
  TransferFunction transfer_function;
  LayerBlend blend = LayerBlend::add;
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
  std::optional<VolumeMask> mask;  ///< of the main volume
  std::vector<Layer> layers;
};

/// The main volume as a layer, and then the others.
std::vector<Layer> all_layers(const Scene& scene);

/// The least box along the main volume's axes that holds every layer, as a grid without voxels. It is the main volume's
/// own if no layer reaches beyond that. Its nodes may lie closer than `smallest_spacing`, or farther.
PlacedVolume enclosing_grid(const PlacedVolume& volume, std::span<const Layer> layers);
/// Between the nodes of any of them, in the world.
double smallest_spacing(const Scene& scene);

/// A key of the scene that only a stack of layers can draw, and no plain grid or network; or nothing.
std::optional<std::string> key_that_needs_stack(const Scene& scene);

/// A key of the scene with which its volume cannot be cut into bricks; or nothing.
std::optional<std::string> key_that_needs_one_piece(const Scene& scene);

inline constexpr double min_step = 0.001;

/// Throws unless the kernels can march through it.
void require_marchable(const Scene& scene);
/// `diameter` is in node spacings.
void require_marchable_step(double diameter, double step);

}  // namespace diffdvr
