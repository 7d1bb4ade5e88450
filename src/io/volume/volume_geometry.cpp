#include "io/volume/volume_geometry.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/stream/header_values.hpp"

namespace diffdvr {
namespace {

constexpr LengthUnit in_metres(double count) { return {"m", 1, count}; }
constexpr LengthUnit in_millimetres(double count) { return {"mm", 1e-3, count}; }
constexpr LengthUnit in_angstroms(double count) { return {"angstrom", 1e-10, count}; }

struct Spellings {
  std::string_view names;  ///< each between bars
  LengthUnit unit;
};

// Only a capital tells the large SI prefixes from small ones, so those are matched as they stand. The two mus differ,
// as do the two As with a ring; ImageJ escapes them. The rest, from the thou on, are OME's.
constexpr auto length_units = std::to_array<Spellings>({
    {"|Qm|quettameter|", in_metres(1e30)},
    {"|Rm|ronnameter|", in_metres(1e27)},
    {"|Ym|yottameter|", in_metres(1e24)},
    {"|Zm|zettameter|", in_metres(1e21)},
    {"|Em|exameter|", in_metres(1e18)},
    {"|Pm|petameter|", in_metres(1e15)},
    {"|Tm|terameter|", in_metres(1e12)},
    {"|Gm|gigameter|", in_metres(1e9)},
    {"|Mm|megameter|", in_metres(1e6)},
    {"|km|kilometer|", in_metres(1e3)},
    {"|hm|hectometer|", in_metres(100)},
    {"|dam|decameter|dekameter|", in_metres(10)},
    {"|m|meter|", in_metres(1)},
    {"|dm|decimeter|", {"cm", 1e-2, 10}},
    {"|cm|centimeter|", {"cm", 1e-2}},
    {"|mm|millimeter|", in_millimetres(1)},
    {"|um|\xc2\xb5m|\xce\xbcm|\xb5m|\\u00b5m|\\u03bcm|micron|micrometer|", {"um", 1e-6}},
    {"|nm|nanometer|", {"nm", 1e-9}},
    {"|a|\xc3\x85|\xe2\x84\xab|\xc5|\\u00c5|\\u212b|angstrom|", in_angstroms(1)},
    {"|pm|picometer|", in_angstroms(1e-2)},
    {"|fm|femtometer|", in_angstroms(1e-5)},
    {"|am|attometer|", in_angstroms(1e-8)},
    {"|zm|zeptometer|", in_angstroms(1e-11)},
    {"|ym|yoctometer|", in_angstroms(1e-14)},
    {"|rm|rontometer|", in_angstroms(1e-17)},
    {"|qm|quectometer|", in_angstroms(1e-20)},
    {"|thou|", in_millimetres(0.0254)},
    {"|pt|point|", in_millimetres(25.4 / 72)},
    {"|li|line|", in_millimetres(25.4 / 12)},
    {"|in|inch|inche|", in_millimetres(25.4)},
    {"|ft|foot|feet|", in_metres(0.3048)},
    {"|yd|yard|", in_metres(0.9144)},
    {"|mi|mile|", in_metres(1609.344)},
    {"|ua|astronomical unit|", in_metres(149597870700.0)},
    {"|ly|light year|", in_metres(9460730472580800.0)},
    {"|pc|parsec|", in_metres(3.0856775814913673e16)},
});

std::optional<LengthUnit> unit_named(std::string_view name) {
  for (const auto& [names, unit] : length_units) {
    if (names.find(fmt::format("|{}|", name)) != std::string_view::npos) return unit;
  }
  return std::nullopt;
}

}  // namespace

std::optional<LengthUnit> find_length_unit(std::string_view spelling) {
  if (const auto exact = unit_named(trimmed(spelling))) return exact;
  std::string name = lower(trimmed(spelling));
  if (name.size() > 4 && name.ends_with('s')) name.pop_back();
  if (name.ends_with("metre")) name.replace(name.size() - 2, 2, "er");
  return unit_named(name);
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

void set_index_map(Volume& volume, Affine map, const std::array<std::string, 3>& units) {
  std::array<std::optional<LengthUnit>, 3> lengths;
  std::ranges::transform(units, lengths.begin(), find_length_unit);
  const LengthUnit common = lengths[0].value_or(lengths[1].value_or(lengths[2].value_or(LengthUnit{})));
  Vec3d factors;
  for (int i = 0; i < 3; ++i) {
    const LengthUnit own = lengths[i].value_or(common);
    factors[i] = own.count * (own.metres / common.metres);
  }
  for (Vec3d& axis : map.axes) axis = axis * factors;
  set_index_map(volume, {map.axes, map.origin * factors});
  volume.length_unit = common.name;
  if ((lengths[0] && lengths[1] && lengths[2]) || std::ranges::count(units, units[0]) == 3) return;
  volume.warnings.push_back(fmt::format(
      "the units of its axes, {:?}, are not all lengths and are taken to be alike; volume.spacing can correct that",
      fmt::join(units, ", ")));
}

Affine index_map(const Volume& volume) {
  Affine map{.origin = volume.origin};
  for (int axis = 0; axis < 3; ++axis) map.axes[axis] = volume.directions[axis] * volume.spacing[axis];
  return map;
}

}  // namespace diffdvr
