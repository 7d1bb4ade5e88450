#include "io/volume/dicom/series/dicom_stack.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.hpp"
#include "io/volume/dicom/series/dicom_traits.hpp"
#include "io/volume/volume_geometry.hpp"

namespace diffdvr {
namespace {

using Warnings = std::vector<std::string>;

/// In mm; finer than any scanner's slices.
constexpr double same_position = 1e-4;

Vec3d vector_at(const std::vector<double>& numbers, std::size_t first) {
  return {numbers[first], numbers[first + 1], numbers[first + 2]};
}

/// A gamma camera's raw pictures have a position and a spacing too, so only their type tells (PS3.3, C.8.4.9.1.1).
void refuse_projections(const DicomSlices& slices) {
  const DicomAttributes& first = slices[0].attributes;
  const auto is_type = [&](const char* type) { return first.lists("ImageType", type); };
  const bool is_reconstructed = is_type("RECON TOMO") || is_type("RECON GATED TOMO") || first.has("SliceVector");
  const bool is_raw =
      first.text("Modality") == "NM" &&
      std::ranges::any_of(std::array{"TOMO", "GATED TOMO", "STATIC", "DYNAMIC", "GATED", "WHOLE BODY"}, is_type);
  if (first.lists("SeriesType", "REPROJECTION") || (!is_reconstructed && (is_raw || first.has("AngularViewVector")))) {
    throw InputError("it holds {} projections ({} {}), not the slices of a volume; name the reconstructed series",
                     slices.size(), first.text("Modality"),
                     first.text(first.has("SeriesType") ? "SeriesType" : "ImageType"));
  }
}

void refuse_film(const DicomSlices& slices) {
  const DicomAttributes& first = slices[0].attributes;
  const std::set<std::string> radiographs{"CR", "DX", "MG", "XA", "RF", "RTIMAGE", "IO", "PX"};
  if (first.has("FrameTime") || first.has("FrameTimeVector") || radiographs.contains(first.text("Modality"))) {
    throw InputError("it holds {} 2D pictures ({}) with no positions, such as projections or a film, not a volume",
                     slices.size(), first.text("Modality"));
  }
}

void drop_copies(DicomSlices& slices, Warnings& warnings) {
  // Some anonymizers give all files one UID.
  const std::vector<Difference> traits = differences(slices, Role::order);
  std::set<std::array<std::string, 3>> seen;
  const std::size_t copies = std::erase_if(slices, [&](const DicomSlice& slice) {
    const DicomAttributes& each = slice.attributes;
    return each.has("SOPInstanceUID") && !seen.insert({each.text("SOPInstanceUID"), each.text("ImagePositionPatient"),
                                                       describe_traits(slice, traits)})
                                              .second;
  });
  if (copies > 0) warnings.push_back(fmt::format("copies of other slices are left out: {}", copies));
}

/// Returns whether the slice has a position.
bool set_position(DicomSlice& slice, const SlicePlane& plane) {
  const std::vector<double> position = slice.attributes.numbers("ImagePositionPatient");
  if (position.size() == 3) slice.position = vector_at(position, 0);
  // A dose's offsets start from 0, or from the first frame's z.
  const std::vector<double> offsets = slice.attributes.numbers("GridFrameOffsetVector");
  if (offsets.size() == 2) slice.position = slice.position + plane.normal * (offsets[0] - offsets[1]);
  if (!std::isfinite(norm(slice.position))) throw InputError("the position of {} is not finite", slice.name());
  return position.size() == 3 || offsets.size() == 2;
}

/// The attribute by which the slices count off their places, if they do.
const char* slice_counter(const DicomSlices& slices) {
  for (const char* keyword : {"SliceVector", "InStackPositionNumber"}) {
    const auto has_it = [&](const DicomSlice& slice) { return slice.attributes.has(keyword); };
    if (std::ranges::all_of(slices, has_it)) return keyword;
  }
  return nullptr;
}

/// For slices without positions of their own: in the order of their numbers, by the gap that the header gives.
void space_evenly(DicomSlices& slices, const SlicePlane& plane, Warnings& warnings) {
  const DicomAttributes first = slices[0].attributes;
  const Vec3d start = slices[0].position;
  const char* counter = slice_counter(slices);
  double gap = first.number("SpacingBetweenSlices", first.number("SliceThickness"));
  // This is how the standard places a SPECT's slices. A negative gap stacks them against the normal.
  const bool is_standard = first.has("SliceVector") && first.has("SpacingBetweenSlices") && std::isnormal(gap);
  if (!std::isnormal(gap)) gap = 1;
  if (counter == nullptr) {
    refuse_film(slices);
    const auto place = [](const DicomSlice& slice) {
      const auto number = [&](const char* keyword) { return slice.attributes.number(keyword); };
      return std::array{number("TemporalPositionIndex"),
                        number("TemporalPositionIdentifier"),
                        number("EchoNumbers"),
                        number("TriggerTime"),
                        number("AcquisitionNumber"),
                        number("InstanceNumber"),
                        number("Frame")};
    };
    std::ranges::stable_sort(slices, {}, place);
  }
  for (std::size_t i = 0; i < slices.size(); ++i) {
    const double place = counter != nullptr ? slices[i].attributes.number(counter) - 1 : static_cast<double>(i);
    slices[i].position = start + plane.normal * (gap * place);
  }
  if (is_standard) return;
  warnings.push_back(
      fmt::format("its slices have no positions of their own; they are taken in order, {:g} mm apart", gap));
}

/// Whether the one position of all frames stands for the first slice, and not for a plane that is taken again and
/// again.
bool is_one_for_all(const DicomSlices& slices) {
  const auto at_start = [&](const DicomSlice& slice) { return slice.position == slices[0].position; };
  if (slices[0].frames == 1 || !std::ranges::all_of(slices, at_start)) return false;
  if (slices[0].attributes.has("SliceVector")) return true;
  const bool is_stack = slices[0].attributes.has("InStackPositionNumber");
  const auto is_count = [&](const Difference& trait) {
    return trait.keyword == "Frame" || trait.keyword == "AcquisitionDateTime" ||
           (is_stack && trait.keyword == "DimensionIndexValues");
  };
  return slices[0].frames == slices.size() && !slices[0].attributes.has("TemporalPositionIndex") &&
         std::ranges::all_of(differences(slices, Role::order), is_count);
}

void set_positions(DicomSlices& slices, const SlicePlane& plane, Warnings& warnings) {
  std::size_t placed = 0;
  for (DicomSlice& slice : slices) placed += set_position(slice, plane) ? 1 : 0;
  if (placed > 0 && placed < slices.size())
    throw InputError("only {} of its {} slices have an ImagePositionPatient", placed, slices.size());
  if (placed == 0 || is_one_for_all(slices)) space_evenly(slices, plane, warnings);
}

void gather_warnings(const DicomSlices& slices, Warnings& warnings) {
  for (const DicomSlice& slice : slices) {
    for (const std::string& warning : slice.attributes.texts("warning")) {
      if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
    }
  }
}

}  // namespace

SlicePlane slice_plane(const DicomAttributes& slice) {
  std::vector<double> cosines = slice.numbers("ImageOrientationPatient"), spacing = slice.numbers("PixelSpacing");
  SlicePlane plane;
  plane.is_oriented = cosines.size() == 6 && std::isnormal(norm(cross(vector_at(cosines, 0), vector_at(cosines, 3))));
  plane.is_measured = spacing.size() == 2 && spacing[0] > 0 && spacing[1] > 0;
  if (!plane.is_oriented) cosines = {1, 0, 0, 0, 1, 0};
  if (!plane.is_measured) spacing = {1, 1};
  // PixelSpacing gives the distance between rows first.
  plane.across = unit(vector_at(cosines, 0)) * spacing[1];
  plane.down = unit(vector_at(cosines, 3)) * spacing[0];
  plane.normal = unit(cross(plane.across, plane.down));
  if (!std::isfinite(norm(plane.normal))) throw InputError("its PixelSpacing is \"{}\"", slice.text("PixelSpacing"));
  return plane;
}

DicomStack stack_slices(DicomSlices slices) {
  refuse_projections(slices);
  DicomStack stack{.plane = slice_plane(slices[0].attributes)};
  const SlicePlane& plane = stack.plane;
  gather_warnings(slices, stack.warnings);
  drop_copies(slices, stack.warnings);
  if (!plane.is_oriented)
    stack.warnings.emplace_back("it has no ImageOrientationPatient, so its axes are taken as LPS");
  if (!plane.is_measured) stack.warnings.emplace_back("it has no PixelSpacing of two lengths; 1 mm is assumed");
  set_positions(slices, plane, stack.warnings);
  std::ranges::stable_sort(slices, {}, [&](const DicomSlice& slice) { return plane.height(slice); });
  for (DicomSlice& slice : slices) {
    if (stack.positions.empty() || plane.height(slice) - plane.height(stack.positions.back().back()) > same_position)
      stack.positions.emplace_back();
    stack.positions.back().push_back(std::move(slice));
  }
  if (stack.positions.size() == 1)
    throw InputError("all its {} slices lie at one position, so it is 2D; a volume needs two or more", slices.size());
  return stack;
}

void require_line(const SlicePlane& plane, const DicomSlices& slices) {
  const Vec3d start = slices.front().position, whole = slices.back().position - start;
  for (const DicomSlice& slice : slices) {
    const Vec3d along = slice.position - start;
    const double off = norm(along - whole * (dot(along, plane.normal) / dot(whole, plane.normal)));
    if (off <= std::min(norm(plane.across), norm(plane.down)) / 2) continue;
    throw InputError("its slices do not lie along one line: {} is {:.3g} mm to the side; keep those of one scan",
                     slice.name(), off);
  }
}

void set_geometry(Volume& volume, const SlicePlane& plane, const DicomSlices& slices) {
  const DicomSlice& first = slices.front();
  // With a tilted gantry, this is not along the normal.
  const Vec3d step = (slices.back().position - first.position) * (1 / static_cast<double>(volume.size.z - 1));
  set_index_map(volume, {{plane.across, plane.down, step}, first.position});
  volume.length_unit = "mm";
  volume.is_anatomical = plane.is_oriented;
  volume.modality = first.attributes.text("Modality");
}

}  // namespace diffdvr
