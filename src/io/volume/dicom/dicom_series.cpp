#include "io/volume/dicom/dicom_series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.hpp"

namespace diffdvr {
namespace {

using Slices = std::vector<DicomSlice>;

/// In mm; finer than any scanner's slices.
constexpr double same_position = 1e-4;

bool are_close(const Record& a, const Record& b, const char* keyword) {
  return std::ranges::equal(a.numbers(keyword), b.numbers(keyword),
                            [](double x, double y) { return std::abs(x - y) <= 1e-3 * std::max(1.0, std::abs(x)); });
}

/// A series may also hold a scout or a reference picture, on another grid.
bool belong_together(const Record& a, const Record& b) {
  const auto is_same = [&](const char* keyword) { return a.text(keyword) == b.text(keyword); };
  return std::ranges::all_of(std::array{"SeriesInstanceUID", "Rows", "Columns", "BitsAllocated", "SamplesPerPixel"},
                             is_same) &&
         are_close(a, b, "ImageOrientationPatient") && are_close(a, b, "PixelSpacing");
}

/// The series' numbers. Those that share one become 3.1, 3.2 and so on.
std::vector<std::string> series_names(const std::vector<Slices>& series) {
  std::vector<std::string> numbers(series.size()), names(series.size());
  std::ranges::transform(series, numbers.begin(), [](const Slices& each) {
    return fmt::format("{:.0f}", each[0].attributes.number("SeriesNumber"));
  });
  for (std::size_t i = 0; i < series.size(); ++i) {
    const auto place = std::count(numbers.begin(), numbers.begin() + static_cast<std::ptrdiff_t>(i) + 1, numbers[i]);
    names[i] = std::ranges::count(numbers, numbers[i]) == 1 ? numbers[i] : fmt::format("{}.{}", numbers[i], place);
  }
  return names;
}

std::string name_of(const DicomSlice& slice) {
  const std::string name = slice.file.filename().string();
  return slice.frames == 1 ? name : fmt::format("frame {} of {}", slice.frame, name);
}

Vec3d vector_at(const std::vector<double>& numbers, std::size_t first) {
  return {numbers[first], numbers[first + 1], numbers[first + 2]};
}

void set_plane(DicomStack& stack) {
  const Record& first = stack.slices[0].attributes;
  std::vector<double> cosines = first.numbers("ImageOrientationPatient"), spacing = first.numbers("PixelSpacing");
  stack.is_placed = cosines.size() == 6 && std::isnormal(norm(cross(vector_at(cosines, 0), vector_at(cosines, 3))));
  if (!stack.is_placed) {
    cosines = {1, 0, 0, 0, 1, 0};
    stack.warnings.emplace_back("it has no ImageOrientationPatient, so its axes are taken as LPS");
  }
  if (spacing.size() != 2 || spacing[0] <= 0 || spacing[1] <= 0) {
    spacing = {1, 1};
    stack.warnings.emplace_back("it has no PixelSpacing; 1 mm is assumed");
  }
  // PixelSpacing gives the distance between rows first.
  stack.across = unit(vector_at(cosines, 0)) * spacing[1];
  stack.down = unit(vector_at(cosines, 3)) * spacing[0];
  stack.normal = unit(cross(stack.across, stack.down));
}

void sort_by_acquisition(Slices::iterator begin, Slices::iterator end) {
  const auto key = [](const DicomSlice& slice) {
    const auto number = [&](const char* keyword) { return slice.attributes.number(keyword); };
    return std::array{number("TemporalPositionIndex"), number("TemporalPositionIdentifier"), number("EchoNumbers"),
                      number("TriggerTime"),           number("AcquisitionNumber"),          number("InstanceNumber"),
                      static_cast<double>(slice.frame)};
  };
  std::ranges::stable_sort(begin, end, {}, key);
}

/// For slices without positions of their own: in the order of their numbers, by the gap that the header gives.
void space_evenly(DicomStack& stack, const Vec3d& start) {
  const Record first = stack.slices[0].attributes;
  const std::set<std::string> radiographs{"CR", "DX", "MG", "XA", "RF", "RTIMAGE"};
  if (first.has("FrameTime") || first.has("FrameTimeVector") || radiographs.contains(first.text("Modality"))) {
    throw InputError("it holds {} 2D pictures ({}) with no positions, such as projections or a film, not a volume",
                     stack.slices.size(), first.text("Modality"));
  }
  double gap = first.number("SpacingBetweenSlices", first.number("SliceThickness"));
  if (!std::isnormal(gap)) gap = 1;
  sort_by_acquisition(stack.slices.begin(), stack.slices.end());
  for (std::size_t i = 0; i < stack.slices.size(); ++i)
    stack.slices[i].position = start + stack.normal * (gap * static_cast<double>(i));
  stack.warnings.push_back(
      fmt::format("its slices have no positions of their own; they are taken in order, {:g} mm apart", gap));
}

void set_positions(DicomStack& stack) {
  std::size_t placed = 0;
  for (DicomSlice& slice : stack.slices) {
    const std::vector<double> position = slice.attributes.numbers("ImagePositionPatient");
    if (position.size() != 3) continue;
    slice.position = vector_at(position, 0);
    // A dose's offsets start from 0, or from the first frame's z.
    const std::vector<double> offsets = slice.attributes.numbers("GridFrameOffsetVector");
    if (slice.frame < offsets.size())
      slice.position = slice.position + stack.normal * (offsets[slice.frame] - offsets[0]);
    if (!std::isfinite(norm(slice.position))) throw InputError("the position of {} is not finite", name_of(slice));
    ++placed;
  }
  const Vec3d start = stack.slices[0].position;
  const auto at_start = [&](const DicomSlice& slice) { return slice.position == start; };
  const bool share_one = stack.slices[0].frames == stack.slices.size() && std::ranges::all_of(stack.slices, at_start);
  if (placed == 0 || (share_one && !stack.slices[0].attributes.has("TemporalPositionIndex")))
    return space_evenly(stack, start);
  if (placed < stack.slices.size())
    throw InputError("only {} of its {} slices have an ImagePositionPatient", placed, stack.slices.size());
}

void drop_copies(DicomStack& stack) {
  std::set<std::tuple<std::string, std::string, std::string, std::size_t>> seen;
  const std::size_t copies = std::erase_if(stack.slices, [&](const DicomSlice& slice) {
    const Record& each = slice.attributes;
    return each.has("SOPInstanceUID") && !seen.emplace(each.text("SOPInstanceUID"), each.text("InstanceNumber"),
                                                       each.text("ImagePositionPatient"), slice.frame)
                                              .second;
  });
  if (copies > 0) stack.warnings.push_back(fmt::format("copies of other slices are left out: {}", copies));
}

/// Where every position has the same number of slices, they are time steps.
void keep_one_frame(DicomStack& stack, const VolumeFile& file) {
  std::vector<Slices> positions;
  for (std::size_t i = 0; i < stack.slices.size(); ++i) {
    if (i == 0 || stack.height(i) - stack.height(i - 1) > same_position) positions.emplace_back();
    positions.back().push_back(stack.slices[i]);
  }
  const auto [fewest, most] = std::ranges::minmax_element(positions, {}, &Slices::size);
  if (positions.size() == 1)
    throw InputError("all its {} slices lie at one position, so it is 2D; a volume needs two or more", most->size());
  if (fewest->size() != most->size()) {
    throw InputError(
        "positions repeat: {} slices lie at {} positions, with {} at {:g} mm ({}, {}) but {} at {:g} mm; remove the "
        "slices that do not belong",
        stack.slices.size(), positions.size(), most->size(), dot(most->at(0).position, stack.normal),
        name_of(most->at(0)), name_of(most->at(1)), fewest->size(), dot(fewest->at(0).position, stack.normal));
  }
  const auto choose = [&] { return chosen_frame(file, std::ssize(positions[0])); };
  const std::string repeats = fmt::format("each of its {} positions has {} slices", positions.size(), most->size());
  const std::int64_t frame = most->size() == 1 ? choose() : within(repeats, choose);
  stack.slices.clear();
  for (Slices& here : positions) {
    sort_by_acquisition(here.begin(), here.end());
    stack.slices.push_back(std::move(here[frame]));
  }
}

void require_line(const DicomStack& stack) {
  const Vec3d start = stack.slices.front().position, whole = stack.slices.back().position - start;
  for (const DicomSlice& slice : stack.slices) {
    const Vec3d along = slice.position - start;
    const double off = norm(along - whole * (dot(along, stack.normal) / dot(whole, stack.normal)));
    if (off <= std::min(norm(stack.across), norm(stack.down)) / 2) continue;
    throw InputError("its slices do not lie along one line: {} is {:.3g} mm to the side; keep those of one scan",
                     name_of(slice), off);
  }
}

}  // namespace

Slices chosen_series(const VolumeFile& file, Slices slices) {
  std::vector<Slices> series;
  for (DicomSlice& slice : slices) {
    auto home = std::ranges::find_if(series, [&](const Slices& each) {
      return within(name_of(slice), [&] { return belong_together(each[0].attributes, slice.attributes); });
    });
    (home == series.end() ? series.emplace_back() : *home).push_back(std::move(slice));
  }
  std::ranges::stable_sort(series, {}, [](const Slices& each) {
    return std::pair(each[0].attributes.number("SeriesNumber"), -std::ssize(each));
  });
  const std::vector<std::string> names = series_names(series);
  std::vector<std::size_t> matches;
  std::string listing;
  for (std::size_t i = 0; i < series.size(); ++i) {
    const Record& first = series[i][0].attributes;
    if (file.array == names[i]) return std::move(series[i]);
    if (file.array.empty() || file.array == first.text("SeriesDescription") ||
        file.array == first.text("SeriesInstanceUID"))
      matches.push_back(i);
    listing +=
        fmt::format("\n  {}: {} {:?}, {} x {} x {}", names[i], first.text("Modality"), first.text("SeriesDescription"),
                    first.text("Columns"), first.text("Rows"), series[i].size());
  }
  if (matches.size() == 1) return std::move(series[matches[0]]);
  throw InputError("it holds {} series{}; set volume.array, or --array, to one of these numbers:{}",
                   matches.empty() ? "no" : std::to_string(matches.size()),
                   file.array.empty() ? "" : fmt::format(" named {:?}", file.array), listing);
}

DicomStack stack_slices(const VolumeFile& file, Slices slices) {
  DicomStack stack{.slices = std::move(slices)};
  drop_copies(stack);
  set_plane(stack);
  set_positions(stack);
  std::ranges::stable_sort(stack.slices, {},
                           [&](const DicomSlice& slice) { return dot(slice.position, stack.normal); });
  keep_one_frame(stack, file);
  require_line(stack);
  return stack;
}

}  // namespace diffdvr
