// Where a volume's nodes lie, and in which unit.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "io/volume/volume.hpp"

namespace diffdvr {

struct LengthUnit {
  std::string_view name;  ///< as in `Volume::length_unit`
  double metres = 1;      ///< of one `name`
  double count = 1;       ///< how many of `name` the file's unit is: 25.4 mm for an inch
};

/// By any usual spelling; nothing for "pixel" and the like.
std::optional<LengthUnit> find_length_unit(std::string_view spelling);

/// Takes the lengths from a file's header. One that is not a positive number becomes 1, with a warning.
void set_spacing(Volume& volume, const Vec3d& spacing);

/// Sets spacing, origin and directions from a map of node indices to the world. Throws if it is flat or not finite.
void set_index_map(Volume& volume, const Affine& map);

/// The same for a map whose x, y and z each have their own unit, as the file spells it. All are brought to the first.
void set_index_map(Volume& volume, Affine map, const std::array<std::string, 3>& units);

/// The other way round.
Affine index_map(const Volume& volume);

}  // namespace diffdvr
