#include <cmath>
#include <optional>

#include "io/volume/nifti/nifti_header.hpp"
#include "io/volume/reading/voxels.hpp"
#include "io/volume/volume_geometry.hpp"

namespace diffdvr {
namespace {

using Directions = std::array<Vec3d, 3>;

/// Node indices to NIfTI's world, RAS.
struct Form {
  Vec3d spacing;
  Affine frame;  ///< with axes of length 1
  int space = 0;

  bool usable() const { return std::abs(frame.determinant()) > 1e-6 && std::isfinite(norm(frame.origin)); }
};

Vec3d pixel_size(const NiftiHeader& header) {
  return {std::abs(header.pixdim[1]), std::abs(header.pixdim[2]), std::abs(header.pixdim[3])};
}

std::optional<Form> sform(const NiftiHeader& header) {
  const auto column = [&](int i) { return Vec3d{header.srow[i], header.srow[4 + i], header.srow[8 + i]}; };
  const Form form{{norm(column(0)), norm(column(1)), norm(column(2))},
                  {{unit(column(0)), unit(column(1)), unit(column(2))}, column(3)},
                  header.sform_code};
  return header.sform_code > 0 && form.usable() ? std::optional(form) : std::nullopt;
}

std::optional<Form> qform(const NiftiHeader& header) {
  // The quaternion's real part is left out. Near a half turn, rounding in the rest would make it up.
  Vec3d axis{header.quatern[0], header.quatern[1], header.quatern[2]};
  const double rest = 1 - dot(axis, axis);
  const double real = rest < 1e-7 ? 0 : std::sqrt(rest);
  if (real == 0) axis = unit(axis);
  const auto turn = [&](const Vec3d& v) { return v + cross(axis, cross(axis, v) + v * real) * 2.0; };
  const double handedness = header.pixdim[0] < 0 ? -1 : 1;
  const Form form{pixel_size(header),
                  {{turn({1, 0, 0}), turn({0, 1, 0}), turn({0, 0, handedness})},
                   {header.quatern[3], header.quatern[4], header.quatern[5]}},
                  header.qform_code};
  return header.qform_code > 0 && form.usable() ? std::optional(form) : std::nullopt;
}

/// To within what floats keep of a quaternion, which near a half turn is about three digits.
bool agree(const Form& a, const Form& b) {
  constexpr double step_tolerance = 2e-3, origin_tolerance = 0.01;
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3d apart = a.frame.axes[axis] * a.spacing[axis] - b.frame.axes[axis] * b.spacing[axis];
    if (!(norm(apart) <= step_tolerance * a.spacing[axis])) return false;
  }
  return norm(a.frame.origin - b.frame.origin) <= origin_tolerance * norm(a.spacing);
}

/// Of two that differ the sform wins, as in nibabel, FSL and SPM: registration writes it, and only it can shear. Of two
/// that agree, the one that ITK takes gives the last digits.
std::optional<Form> choose_form(const NiftiHeader& header, std::vector<std::string>& warnings) {
  const std::optional<Form> matrix = sform(header);
  const std::optional<Form> quaternion = qform(header);
  if (header.sform_code > 0 && !matrix) warnings.emplace_back("its sform is flat or not finite, and is ignored");
  if (header.qform_code > 0 && !quaternion) warnings.emplace_back("its qform is not finite, and is ignored");
  if (!matrix || !quaternion) return matrix ? matrix : quaternion;

  if (agree(*matrix, *quaternion)) {
    Form form = matrix->space == nifti_scanner_space ? *matrix : *quaternion;
    form.space = std::max(matrix->space, quaternion->space);
    return form;
  }
  const bool is_mirrored = matrix->frame.determinant() * quaternion->frame.determinant() < 0;
  warnings.push_back(std::string("its sform and qform ") +
                     (is_mirrored ? "are mirror images, so left and right are in doubt" : "place it differently") +
                     "; the sform is used");
  return matrix;
}

/// In LPS, by Analyze's `orient`: transverse, coronal and sagittal, then each of them flipped.
Directions analyze_directions(int orient) {
  constexpr Vec3d left{1, 0, 0};
  constexpr Vec3d front{0, -1, 0};
  constexpr Vec3d up{0, 0, 1};
  switch (orient) {
    case 1: return {left, up, front};
    case 2: return {front, up, left};
    case 3: return {left, -front, up};
    case 4: return {left, -up, front};
    case 5: return {front, up, -left};
    default: return {left, front, up};
  }
}

}  // namespace

void set_nifti_geometry(Volume& volume, const NiftiHeader& header) {
  const std::optional<Form> form = choose_form(header, volume.warnings);
  volume.length_unit = nifti_units.at(header.space_unit);
  volume.is_anatomical = form || header.analyze;
  if (form) {
    // Subtracting from zero, unlike negating, gives no -0.
    const auto to_lps = [](const Vec3d& v) { return Vec3d{0 - v.x, 0 - v.y, 0 + v.z}; };
    volume.nifti_space = form->space;
    set_spacing(volume, form->spacing);
    volume.origin = to_lps(form->frame.origin);
    std::ranges::transform(form->frame.axes, volume.directions.begin(), to_lps);
    return;
  }
  set_spacing(volume, pixel_size(header));
  if (header.analyze) volume.directions = analyze_directions(header.orient);
  volume.warnings.emplace_back(header.analyze ? "Analyze files do not reliably tell left from right"
                                              : "it has no qform or sform, so its axes are taken as LPS");
}

}  // namespace diffdvr
