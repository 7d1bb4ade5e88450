#include "io/volume/volume_geometry.hpp"

#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/stream/header_values.hpp"

namespace diffdvr {

std::optional<LengthUnit> find_length_unit(std::string_view spelling) {
  // Each name lies between bars. The two mus differ, as do the two As with a ring; ImageJ escapes them.
  constexpr std::array<std::pair<std::string_view, LengthUnit>, 7> units{{
      {"|m|meter|metre|", {"m", 1}},
      {"|cm|centimeter|centimetre|", {"cm", 1e-2}},
      {"|mm|millimeter|millimetre|", {"mm", 1e-3}},
      {"|in|inch|inche|", {"mm", 1e-3, 25.4}},
      {"|um|\xc2\xb5m|\xce\xbcm|\xb5m|\\u00b5m|\\u03bcm|micron|micrometer|micrometre|", {"um", 1e-6}},
      {"|nm|nanometer|nanometre|", {"nm", 1e-9}},
      {"|a|\xc3\x85|\xe2\x84\xab|\xc5|\\u00c5|\\u212b|angstrom|", {"angstrom", 1e-10}},
  }};
  std::string name = lower(trimmed(spelling));
  if (name.size() > 4 && name.ends_with('s')) name.pop_back();
  for (const auto& [spellings, unit] : units) {
    if (spellings.find('|' + name + '|') != std::string_view::npos) return unit;
  }
  return std::nullopt;
}

void set_spacing(Volume& volume, const Vec3d& spacing) {
  for (int axis = 0; axis < 3; ++axis) {
    volume.spacing[axis] = std::isnormal(spacing[axis]) && spacing[axis] > 0 ? spacing[axis] : 1;
  }
  if (volume.spacing == spacing) return;
  volume.warnings.push_back(fmt::format("the file gives a spacing of {:g} x {:g} x {:g}; {:g} x {:g} x {:g} is assumed",
                                        spacing.x, spacing.y, spacing.z, volume.spacing.x, volume.spacing.y,
                                        volume.spacing.z));
}

void set_index_map(Volume& volume, const Affine& map) {
  const Vec3d lengths{norm(map.axes[0]), norm(map.axes[1]), norm(map.axes[2])};
  set_spacing(volume, lengths);
  for (int axis = 0; axis < 3; ++axis) {
    if (lengths[axis] != 0) volume.directions[axis] = map.axes[axis] / lengths[axis];
  }
  volume.origin = map.origin;
  const bool spans_space = std::abs(Affine{volume.directions}.determinant()) > 1e-6;
  if (!spans_space || !std::isfinite(norm(map.origin)))
    throw InputError("inconsistent header: its three axes lie in one plane, or its geometry is not finite");
}

Affine index_map(const Volume& volume) {
  Affine map{.origin = volume.origin};
  for (int axis = 0; axis < 3; ++axis) map.axes[axis] = volume.directions[axis] * volume.spacing[axis];
  return map;
}

}  // namespace diffdvr
