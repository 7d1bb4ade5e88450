#include "io/volume/dicom/dicom_values.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "io/stream/chunks.hpp"
#include "io/volume/dicom/dicom_value_map.hpp"
#include "io/volume/reading/reading.hpp"

namespace diffdvr {
namespace {

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

Range between(double a, double b) { return {std::min(a, b), std::max(a, b)}; }
bool holds(const Range& range, double value) { return value >= range.low && value <= range.high; }

/// What one slice's stored values mean.
struct SliceValues {
  std::shared_ptr<const DicomValueMap> map;  ///< shared with the slice before if equal, since a table may be large
  std::optional<Range> padding;              ///< stored values

  bool is_padding(double stored) const { return padding && holds(*padding, stored); }
  Range physical_padding() const { return between((*map)(padding->low), (*map)(padding->high)); }
  bool operator==(const SliceValues&) const = default;
};

std::optional<Range> stored_padding(const DicomAttributes& slice) {
  const double value = slice.number("PixelPaddingValue", missing);
  return std::isnan(value) ? std::nullopt
                           : std::optional(between(value, slice.number("PixelPaddingRangeLimit", value)));
}

std::vector<SliceValues> slice_values(const DicomSlices& slices, bool is_series_rescaled, bool is_ct) {
  std::vector<SliceValues> all;
  for (const DicomSlice& slice : slices) {
    const auto map = std::make_shared<const DicomValueMap>(slice.attributes, is_series_rescaled);
    SliceValues values{!all.empty() && *all.back().map == *map ? all.back().map : map,
                       stored_padding(slice.attributes)};
    // MR and PET often name 0 as their padding, but measure it too, and it is empty as it stands.
    if (!is_ct && values.padding && (values.is_padding(0) || holds(values.physical_padding(), 0)))
      values.padding.reset();
    all.push_back(std::move(values));
  }
  return all;
}

/// Between which slices a height lies, and how far on from the first.
struct Blend {
  std::size_t below = 0, above = 0;
  double share = 0;
};

/// On a slice, it takes that one alone, so that a neighbour's missing values do not spread.
Blend blend_at(const DicomSlices& slices, const SlicePlane& plane, double height) {
  constexpr double rounding = 1e-9;
  std::size_t below = 0;
  while (below + 2 < slices.size() && plane.height(slices[below + 1]) <= height) ++below;
  const double low = plane.height(slices[below]), share = (height - low) / (plane.height(slices[below + 1]) - low);
  return {share > 1 - rounding ? below + 1 : below, share < rounding ? below : below + 1, share};
}

/// Makes floats of the volume, with `fill` for padding. Returns whether a stored value had no physical one.
bool resample(Volume& volume, const std::vector<SliceValues>& slices, const std::vector<Blend>& blends, double fill) {
  const std::size_t area = volume.size.x * volume.size.y;
  require_memory(static_cast<double>(area * blends.size() * sizeof(float)), "rescaling its slices one by one",
                 "use a machine with more memory");
  Array<float> values(area * blends.size());
  std::atomic<bool> has_unmapped = false;
  const auto blend = [&](const auto& stored, std::size_t z) {
    const auto [below, above, share] = blends[z];
    const auto at = [&](std::size_t index) { return volume.intercept + volume.slope * stored[index]; };
    for (std::size_t i = 0; i < area; ++i) {
      const double low = at(below * area + i), high = at(above * area + i);
      const bool is_padding = slices[below].is_padding(low) || slices[above].is_padding(high);
      double value = (*slices[below].map)(low);
      if (above != below) value = std::lerp(value, (*slices[above].map)(high), share);
      if (std::isnan(value) && !is_padding && std::isfinite(low + high)) has_unmapped = true;
      values[z * area + i] = static_cast<float>(is_padding ? fill : value);
    }
  };
  for_each_chunk(blends.size(), area, [&](std::size_t begin, std::size_t end) {
    for (std::size_t z = begin; z < end; ++z) std::visit([&](const auto& stored) { blend(stored, z); }, volume.voxels);
  });
  volume.voxels = std::move(values);
  volume.size.z = std::ssize(blends);
  volume.slope = 1;
  volume.intercept = 0;
  return has_unmapped;
}

/// Returns whether one slope and intercept could do it.
bool rescale_in_place(Volume& volume, const std::vector<SliceValues>& slices) {
  const SliceValues& first = slices[0];
  if (std::ranges::count(slices, first) < std::ssize(slices)) return false;
  const DicomValueMap::Piece* line = first.map->line_over(statistics(volume).values);
  if (line == nullptr) return false;
  rescale(volume, line->slope, line->intercept);
  if (first.padding && !std::isnan(first.physical_padding().low)) volume.padding = first.physical_padding();
  return true;
}

}  // namespace

void set_physical_values(Volume& volume, const DicomSlices& slices, const SlicePlane& plane, bool is_series_rescaled,
                         const std::optional<std::vector<double>>& heights) {
  const bool is_ct = slices[0].attributes.text("Modality") == "CT";
  const std::vector<SliceValues> values = slice_values(slices, is_series_rescaled, is_ct);
  for (const SliceValues& each : values) {
    const std::string& warning = each.map->warning();
    if (!warning.empty() && std::ranges::count(volume.warnings, warning) == 0) volume.warnings.push_back(warning);
  }
  if (!heights && rescale_in_place(volume, values)) return;

  std::vector<Blend> blends(heights ? heights->size() : slices.size());
  for (std::size_t z = 0; z < blends.size(); ++z)
    blends[z] = heights ? blend_at(slices, plane, (*heights)[z]) : Blend{z, z};
  // One slice's padding may be another's measurement, so it becomes NaN; but a CT's lies apart from all matter.
  const auto padded = std::ranges::find_if(values, [](const SliceValues& each) { return each.padding.has_value(); });
  const double fill = is_ct && padded != values.end() ? static_cast<float>(padded->physical_padding().low) : missing;
  if (!std::isnan(fill)) volume.padding = Range{fill, fill};
  if (resample(volume, values, blends, fill))
    volume.warnings.emplace_back("some of its values lie outside its real-world value map, and count as missing");
}

}  // namespace diffdvr
