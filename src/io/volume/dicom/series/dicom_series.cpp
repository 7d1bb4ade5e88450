#include "io/volume/dicom/series/dicom_series.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "io/volume/dicom/series/dicom_traits.hpp"

namespace diffdvr {
namespace {

constexpr const char* set_array = "set volume.array, or --array, to one of these numbers:";

bool are_close(const DicomAttributes& a, const DicomAttributes& b, const char* keyword) {
  return std::ranges::equal(a.numbers(keyword), b.numbers(keyword),
                            [](double x, double y) { return std::abs(x - y) <= 1e-3 * std::max(1.0, std::abs(x)); });
}

/// A series may also hold a scout or a reference picture, on another grid.
bool belong_together(const DicomAttributes& a, const DicomAttributes& b) {
  const auto is_same = [&](const char* keyword) { return a.text(keyword) == b.text(keyword); };
  return std::ranges::all_of(std::array{"SeriesInstanceUID", "Rows", "Columns", "BitsAllocated", "SamplesPerPixel"},
                             is_same) &&
         are_close(a, b, "ImageOrientationPatient") && are_close(a, b, "PixelSpacing");
}

std::vector<DicomSlices> split_into_series(DicomSlices slices) {
  std::vector<DicomSlices> series;
  for (DicomSlice& slice : slices) {
    auto home = std::ranges::find_if(series, [&](const DicomSlices& each) {
      return within(slice.name(), [&] { return belong_together(each[0].attributes, slice.attributes); });
    });
    (home == series.end() ? series.emplace_back() : *home).push_back(std::move(slice));
  }
  std::ranges::stable_sort(series, {}, [](const DicomSlices& each) {
    return std::pair(each[0].attributes.number("SeriesNumber"), -std::ssize(each));
  });
  return series;
}

/// The series' numbers. Those that share one become 3.1, 3.2 and so on.
std::vector<std::string> series_names(const std::vector<DicomSlices>& series) {
  std::vector<std::string> numbers(series.size()), names(series.size());
  std::ranges::transform(series, numbers.begin(), [](const DicomSlices& each) {
    return fmt::format("{:.0f}", each[0].attributes.number("SeriesNumber"));
  });
  for (std::size_t i = 0; i < series.size(); ++i) {
    const auto place = std::count(numbers.begin(), numbers.begin() + static_cast<std::ptrdiff_t>(i) + 1, numbers[i]);
    names[i] = std::ranges::count(numbers, numbers[i]) == 1 ? numbers[i] : fmt::format("{}.{}", numbers[i], place);
  }
  return names;
}

std::string segment_label(const DicomAttributes& frame) {
  const std::vector<std::string> numbers = frame.texts("SegmentNumber");
  const std::size_t place = std::ranges::find(numbers, frame.text("ReferencedSegmentNumber")) - numbers.begin();
  return place < numbers.size() ? frame.texts("SegmentLabel").at(place) : "";
}

/// A series, or a part of one.
struct Choice {
  std::size_t series = 0;
  std::vector<std::size_t> part;  ///< indices of slices; none for the whole
  std::string name, line;
  std::vector<std::string> other_names;
};

std::vector<Choice> choices_in(const DicomSlices& slices, std::size_t series, const std::string& name) {
  const DicomAttributes& first = slices[0].attributes;
  std::vector<Choice> choices{
      {.series = series,
       .name = name,
       .line = fmt::format("\n  {}: {} {:?}, {} x {} x {}", name, first.text("Modality"),
                           first.text("SeriesDescription"), first.text("Columns"), first.text("Rows"), slices.size()),
       .other_names = {"", first.text("SeriesDescription"), first.text("SeriesInstanceUID")}}};
  const std::vector<std::vector<std::size_t>> parts = split_into_parts(slices);
  if (parts.size() == 1) return choices;
  const std::vector<Difference> traits = differences(slices, Role::part);
  for (const std::vector<std::size_t>& part : parts) {
    const std::string number = fmt::format("{}.{}", name, choices.size());
    const std::string label = segment_label(slices[part[0]].attributes);
    const std::string line = fmt::format("\n  {}: {}{}, {} of the slices", number, label.empty() ? "" : label + ", ",
                                         describe_traits(slices[part[0]], traits), part.size());
    choices.push_back({series, part, number, line, label.empty() ? std::vector<std::string>() : std::vector{label}});
  }
  return choices;
}

const Choice& chosen(const std::string& array, const std::vector<Choice>& choices) {
  std::vector<const Choice*> matches;
  std::string listing;
  for (const Choice& choice : choices) {
    if (array == choice.name) return choice;
    if (std::ranges::count(choice.other_names, array) > 0) matches.push_back(&choice);
    listing += choice.line;
  }
  if (matches.size() == 1) return *matches[0];
  throw InputError("it holds {} series{}; {}{}", matches.empty() ? "no" : std::to_string(matches.size()),
                   array.empty() ? "" : fmt::format(" named {:?}", array), set_array, listing);
}

}  // namespace

bool is_segmentation(const DicomSlice& slice) {
  return slice.attributes.has("SegmentationType") || slice.attributes.text("Modality") == "SEG";
}

DicomSeries chosen_series(const std::string& array, DicomSlices slices) {
  std::vector<DicomSlices> all = split_into_series(std::move(slices));
  const std::vector<std::string> names = series_names(all);
  std::vector<Choice> choices;
  for (std::size_t i = 0; i < all.size(); ++i)
    std::ranges::move(choices_in(all[i], i, names[i]), std::back_inserter(choices));
  const Choice& choice = chosen(array, choices);
  DicomSlices& whole = all[choice.series];

  DicomSeries series;
  if (choice.part.empty()) {
    std::string listing;
    for (const Choice& part : choices) listing += part.series == choice.series && !part.part.empty() ? part.line : "";
    if (!listing.empty()) series.how_to_pick = fmt::format("; for one part of the series, {}{}", set_array, listing);
    series.parts = std::max<std::size_t>(1, std::ranges::count(listing, '\n'));
    series.slices = std::move(whole);
  } else if (const DicomSlice& first = whole[choice.part[0]]; is_segmentation(first)) {
    series.segment = first.attributes.number("ReferencedSegmentNumber", 1);
    series.slices = std::move(whole);
  } else {
    for (const std::size_t index : choice.part) series.slices.push_back(std::move(whole[index]));
  }
  return series;
}

}  // namespace diffdvr
