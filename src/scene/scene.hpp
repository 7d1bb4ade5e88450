// A scene as typed, checked values. docs/scene.md describes each key; angles are in degrees.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/geometry.hpp"
#include "io/volume/synthetic.hpp"
#include "io/volume/volume_file.hpp"
#include "kernels/options.hpp"

namespace diffdvr {

enum class Placement : std::uint8_t { unit, centered, world, original };

struct Box {
  Vec3d min, size;
};

/// Cuts away the side that its normal points to.
struct ClipPlane {
  Vec3d point, normal;
};

struct VolumeSettings {
  std::optional<VolumeFile> file;
  std::optional<Synthetic> synthetic;
  std::optional<Size3> size;  ///< of a synthetic or an unknown volume
  int downsample = 1;
  std::optional<Range> range;
  std::optional<Vec3d> spacing;
  std::optional<Vec3d> origin;
  std::optional<std::array<Vec3d, 3>> directions;
  Placement placement = Placement::unit;
  std::optional<Box> box;
  Filter filter = Filter::trilinear;
  bool preshade = false;
  std::vector<ClipPlane> clip;
};

/// A texel, a point or a peak. A texel's density follows from its place in the list; only a peak has a width.
struct TransferEntry {
  Vec3d color;
  double absorption = 0, density = 0, width = 0;
};

/// A function that a scene only names: a built-in one, or one in a file.
struct PresetChoice {
  std::string name;
  std::optional<std::filesystem::path> file;
  std::optional<bool> rescale;          ///< unset: as the tool that the file is for
  std::optional<double> unit_distance;  ///< likewise; in the volume's own unit of length
};

struct TransferFunction {
  enum class Type : std::uint8_t { identity, texture, linear, gaussian, preshaded, attenuation };
  enum class Units : std::uint8_t { density, data };

  Type type = Type::identity;
  Units units = Units::density;        ///< of the entries' densities and widths
  double color = 1, absorption = 1;    ///< of `identity`
  double scale = 1, zero = 0;          ///< of `attenuation`, in the file's values
  std::vector<TransferEntry> entries;  ///< points never fall in density
  std::optional<PresetChoice> preset;  ///< stands for all of the above, until `resolve_scene` has looked it up
};

enum class UpAxis : std::uint8_t { plus_x, minus_x, plus_y, minus_y, plus_z, minus_z };

struct Camera {
  enum class Type : std::uint8_t { orbit, look_at, pinhole };

  Type type = Type::orbit;

  double yaw = 0, pitch = 0;
  std::optional<double> distance;  ///< unset: frame the volume
  std::optional<Vec3d> center;     ///< unset: the middle of the volume
  UpAxis up_axis = UpAxis::plus_z;

  Vec3d position;
  std::optional<Vec3d> target;  ///< unset: the middle of the volume
  Vec3d up{0, 0, 1};

  /// Of a pinhole, as in OpenCV: the rows of K, whose last is (0, 0, 1), the rows of R, and t.
  std::array<Vec3d, 3> intrinsics{}, rotation{};
  Vec3d translation;
  bool is_scanner = false;  ///< it was made from a scanner's view; no file holds this

  double fov = 45;
  std::optional<double> orthographic_height;
  double roll = 0;
  bool flip_vertical = false;
};

struct AngleSteps {
  double first = 0, step = 0;
  int count = 1;
};

/// A source and a detector that turn about the world's z axis; docs/scanners.md has the formulas.
struct Scanner {
  std::vector<double> angles;
  std::optional<AngleSteps> angle_steps;  ///< what `angles` came from, if the file gave no list
  double pixel_size = 1;
  double source_distance = 1, detector_distance = 0;  ///< from the axis, of a cone beam
  std::array<double, 2> detector_offset{};
  double detector_tilt = 0;
  double axis_offset = 0;
  bool axis_offset_is_auto = false;  ///< until `complete_from_projections` has found it
  double clearance = 0;              ///< parallel rays start this far before the axis; `resolve_scene` sets it
};

struct Views {
  enum class Type : std::uint8_t { fibonacci, orbit, list, cone_beam, parallel_beam };

  Type type = Type::fibonacci;
  int count = 1;
  std::vector<Camera> cameras;         ///< of `list`
  Scanner scanner;                     ///< of the two beams
  bool axis_offset_was_found = false;  ///< `scanner.axis_offset` came from the projections

  bool is_scanner() const { return type == Type::cone_beam || type == Type::parallel_beam; }
};

struct Frames {
  int first = 0, last = 0, step = 1;
};

/// Blinn-Phong; docs/conventions.md has the formula.
struct Shading {
  bool is_on = false;
  double ambient = 0.25, diffuse = 0.75, specular = 0.2;
  int shininess = 30;
  std::optional<Vec3d> light;  ///< toward it, in the world; unset: a headlight
};

struct RenderSettings {
  int width = 512, height = 512;
  double step = 0.5;  ///< in units of the smallest node spacing
  /// The original DiffDVR's step size: that many world units / nx. `resolve_scene` turns it into `step`.
  std::optional<double> original_step;
  Blending blending = Blending::beer_lambert;
  LastStep last_step = LastStep::partial;
  Mode mode = Mode::composite;
  /// Whether `mip` takes its alpha from the function, and from how thick a layer. `resolve_scene` fills them in.
  std::optional<bool> projection_alpha;
  std::optional<double> projection_distance;
  Shading shading;
  std::optional<Vec3d> background;
};

/// A flat or a dark: images to average, or one level for every pixel.
struct Calibration {
  std::vector<std::filesystem::path> paths;
  std::optional<double> level;

  bool is_given() const { return level || !paths.empty(); }
};

/// How a scanner's images become line integrals.
struct ProjectionSettings {
  enum class Values : std::uint8_t { transmission, line_integrals };

  std::optional<Values> values;
  Calibration flat, dark;
  int bin = 1;
  std::optional<std::array<int, 4>> crop;  ///< first column, first row, columns and rows, before binning
};

/// What the images should look like: exactly one of `image`, `views`, `scene` and `projections`.
struct Reference {
  std::optional<std::filesystem::path> image, views, scene, projections;
  ProjectionSettings detector;
  std::optional<std::filesystem::path> mask;
  std::optional<int> hold_out;
};

/// What an optimizer may change of a camera. The last three stand for several.
enum class Freedom : std::uint8_t { yaw, pitch, roll, right, top, distance, rotation, center, translation };

/// What is unset is each optimizer's own choice.
struct OptimizeSettings {
  enum class Start : std::uint8_t { nothing, scene };
  enum class Form : std::uint8_t { absorption, color, density };

  std::optional<int> iterations;
  std::optional<double> learning_rate;
  Start start = Start::nothing;
  std::uint32_t seed = 0;
  int snapshot_every = 0;
  double checkpoint_seconds = 60;
  std::optional<int> batch;

  std::optional<std::vector<Freedom>> free;
  std::optional<int> starts, texels;
  std::optional<Form> form;
  double prior = 1;  ///< times the strength that the data suggests
};

struct Scene {
  std::filesystem::path path;  ///< of the file, as given; paths below are ready to open from the working folder
  VolumeSettings volume;
  std::optional<TransferFunction> transfer_function;
  Camera camera;
  std::optional<Views> views;
  std::optional<Frames> frames;
  RenderSettings render;
  std::optional<Reference> reference;
  std::optional<Objective> objective;
  std::vector<std::string> zero_terms;  ///< those that `objective` names with a weight of 0, which no default may raise
  std::optional<OptimizeSettings> optimize;

  std::vector<std::filesystem::path> preset_files;  ///< that `resolve_scene` read
  std::vector<std::string> warnings;                ///< of `resolve_scene`, about what it had to leave out
};

/// The right-handed axes of an orbit: towards yaw 0, towards yaw 90, and up.
std::array<Vec3d, 3> orbit_axes(UpAxis up);
/// The yaw and pitch from which an orbit looks along `front`.
std::array<double, 2> orbit_angles(UpAxis up, const Vec3d& front);
/// The orbit through a `look_at` or a resolved `pinhole` camera's eye, about the axis nearest its `up`.
Camera as_orbit(Camera camera);

/// The eye of a pinhole camera.
Vec3d pinhole_eye(const Camera& camera);

/// The camera of each view, in order: the scene's camera alone if it has no `views`. Resolve the scene first.
std::vector<Camera> view_cameras(const Scene& scene);

/// The scene file and the files that it names.
std::vector<std::filesystem::path> input_files(const Scene& scene);

}  // namespace diffdvr
