// A scanner's images, and what a scene leaves to them.
#pragma once

#include <string>
#include <vector>

#include "config/scene_file.hpp"
#include "core/image.hpp"
#include "io/image/image_stack.hpp"

namespace diffdvr {

/// With `reference.projections`, fills in the image size, what the images hold, the volume's size and spacing, and an
/// `axis_offset` of "auto". Call it between `read_scene` and `load_volume`. Errors name the scene and the key.
SceneFile complete_from_projections(SceneFile scene);

/// Where the window's middle lies on the detector, as the lengths (u, v).
std::array<double, 2> window_middle(const Scanner& scanner, const ImageShape& detector, const Crop& window);

/// `reference.projections` as line integrals, read one at a time. Errors name the key.
class Projections {
 public:
  /// Checks all that the files' headers can tell, and reads the flat, the dark and the mask.
  explicit Projections(const SceneFile& scene);

  std::size_t size() const { return stack_.size(); }
  const ImageShape& detector() const { return stack_.shape(); }
  const Crop& window() const { return window_; }
  ProjectionSettings::Values values() const { return values_; }
  const std::vector<std::filesystem::path>& files() const { return files_; }

  /// The window's squares, as [row, column]. One without a live, unmasked pixel is NaN.
  Array<float> line_integrals(std::size_t view);
  /// About the images read so far.
  std::vector<std::string> warnings() const;

 private:
  Array<float> mean_image(const Calibration& calibration, double fallback);
  void read_calibration(const ProjectionSettings& settings);
  void read_mask(const std::filesystem::path& path);

  ImageStack stack_;
  Crop window_;
  ProjectionSettings::Values values_;
  std::vector<std::filesystem::path> files_;
  Array<float> dark_, beam_;  ///< beam = flat - dark
  std::vector<bool> masked_;
  bool flat_is_assumed_ = false;
  std::int64_t dead_ = 0, used_ = 0;
};

}  // namespace diffdvr
