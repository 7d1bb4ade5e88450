#include "io/volume/dicom/series/dicom_traits.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace diffdvr {
namespace {

enum class Form { numbers, text, time_of_day };

struct Trait {
  const char* keyword;
  Role role;
  Form form = Form::numbers;
  double tolerance = 0, relative_tolerance = 0;  ///< scanners give what they reached, not what was asked for
};

constexpr Trait image_types[] = {
    {"ImageType", Role::part, Form::text},
    {"FrameType", Role::part, Form::text},
    {"ComplexImageComponent", Role::part, Form::text},
    {"GEImageType", Role::part},
};

/// In the order in which they sort the steps, the slowest first.
constexpr Trait other_traits[] = {
    {"ReferencedSegmentNumber", Role::part},
    {"EnergyWindowVector", Role::part},
    {"DetectorVector", Role::part},
    {"RotationVector", Role::step},
    {"PhaseVector", Role::step},
    {"RRIntervalVector", Role::step},
    {"TimeSlotVector", Role::step},
    {"TimeSliceVector", Role::step},
    {"TemporalPositionIndex", Role::step},
    {"TemporalPositionIdentifier", Role::step},
    {"DimensionIndexValues", Role::order},
    {"TemporalPositionTimeOffset", Role::order},
    {"StackID", Role::part},
    {"EchoNumbers", Role::part},
    {"NominalPercentageOfRespiratoryPhase", Role::step},
    {"NominalPercentageOfCardiacPhase", Role::step},
    {"ImageIndex", Role::order},
    {"FrameReferenceTime", Role::order},
    {"NominalRespiratoryTriggerDelayTime", Role::order},
    // With one picture to a heartbeat, the delay only jitters by a few ms, and the clock has to decide.
    {"TriggerTime", Role::order, Form::numbers, 5},
    {"AcquisitionDateTime", Role::order, Form::text},
    {"AcquisitionDate", Role::order, Form::text},
    {"AcquisitionTime", Role::order, Form::time_of_day},
    {"TriggerTime", Role::order},
    {"AcquisitionNumber", Role::order},
    {"EchoTime", Role::part, Form::numbers, 0, 0.01},
    {"MonoenergeticEnergyEquivalent", Role::part},
    {"InstanceNumber", Role::order},
    {"ConcatenationFrameOffsetNumber", Role::order},
    {"Frame", Role::order},
    {"DiffusionBValue", Role::step, Form::numbers, 4, 0.02},
    {"DiffusionGradientOrientation", Role::step, Form::numbers, 0.02},
    {"ASLContext", Role::step, Form::text},
    {"InversionTime", Role::setting, Form::numbers, 0, 0.02},
    {"FlipAngle", Role::setting, Form::numbers, 0, 0.02},
    {"KVP", Role::setting},
    {"ConvolutionKernel", Role::setting, Form::text},
    {"ContentTime", Role::order, Form::time_of_day},
};

/// Text that should be numbers, but is not, stays text: it is no reason to refuse a scan.
struct Value {
  std::vector<double> numbers;
  std::string text;

  bool operator<(const Value& other) const { return std::tie(numbers, text) < std::tie(other.numbers, other.text); }
};

/// From HHMMSS.FFFFFF, which may stop early or have colons, to the same as a number.
std::vector<double> time_of_day(std::string text) {
  std::erase(text, ':');
  if (!text.empty() && text.size() < 6) text.resize(6, '0');
  return numbers_in(text);
}

Value value_of(const DicomSlice& slice, const Trait& trait) {
  std::string text = slice.attributes.text(trait.keyword);
  if (trait.form == Form::text) return {{}, std::move(text)};
  std::vector<double> numbers = trait.form == Form::numbers ? numbers_in(text) : time_of_day(text);
  if (numbers.empty() || !std::isfinite(std::reduce(numbers.begin(), numbers.end()))) return {{}, std::move(text)};
  return {std::move(numbers)};
}

bool are_alike(const Value& a, const Value& b, const Trait& trait) {
  const auto are_close = [&](double x, double y) {
    return std::abs(x - y) <= trait.tolerance + trait.relative_tolerance * std::abs(x);
  };
  return a.text == b.text && std::ranges::equal(a.numbers, b.numbers, are_close);
}

/// The date does not always change with the time.
void pass_midnight(std::vector<Value>& times) {
  constexpr double early = 2'00'00, late = 22'00'00, day = 24'00'00;
  const auto is_late = [](const Value& time) { return !time.numbers.empty() && time.numbers[0] > late; };
  if (std::ranges::none_of(times, is_late)) return;
  for (Value& time : times) {
    if (!time.numbers.empty() && time.numbers[0] < early) time.numbers[0] += day;
  }
}

template <class Key>
std::vector<std::size_t> sorted_indices(const std::vector<Key>& keys) {
  std::vector<std::size_t> indices(keys.size());
  std::iota(indices.begin(), indices.end(), 0);
  std::ranges::stable_sort(indices, [&](std::size_t a, std::size_t b) { return keys[a] < keys[b]; });
  return indices;
}

/// For each slice, its rank by one trait after another.
using Keys = std::vector<std::vector<std::size_t>>;

void append_ranks(Keys& keys, const DicomSlices& slices, const Trait& trait) {
  // A clock that some slices lack would put those first.
  const auto has_it = [&](const DicomSlice& slice) { return slice.attributes.has(trait.keyword); };
  const bool is_clock = trait.role == Role::order && trait.form != Form::numbers;
  if (is_clock ? !std::ranges::all_of(slices, has_it) : std::ranges::none_of(slices, has_it)) return;
  std::vector<Value> values(slices.size());
  std::ranges::transform(slices, values.begin(), [&](const DicomSlice& slice) { return value_of(slice, trait); });
  if (trait.form == Form::time_of_day) pass_midnight(values);
  const std::vector<std::size_t> order = sorted_indices(values);
  for (std::size_t i = 0, rank = 0; i < order.size(); ++i) {
    if (i > 0 && !are_alike(values[order[i - 1]], values[order[i]], trait)) ++rank;
    keys[order[i]].push_back(rank);
  }
}

/// Image types have no order of their own, so each ranks by its first slice.
class TypeOrder {
 public:
  void add(const DicomSlices& slices) {
    for (const DicomSlice& slice : slices) {
      const std::string type = type_of(slice);
      const Place mine{value_of(slice, {"InstanceNumber", Role::order}).numbers, slice.frame, type};
      Place& first = firsts_.try_emplace(type, mine).first->second;
      first = std::min(first, mine);
    }
  }

  Keys keys(const DicomSlices& slices) const {
    Keys keys;
    for (const DicomSlice& slice : slices) {
      const Place& mine = firsts_.at(type_of(slice));
      const auto rank = std::ranges::count_if(firsts_, [&](const auto& each) { return each.second < mine; });
      keys.push_back({static_cast<std::size_t>(rank)});
    }
    return keys;
  }

 private:
  using Place = std::tuple<std::vector<double>, std::size_t, std::string>;  ///< instance, frame, type

  static std::string type_of(const DicomSlice& slice) {
    std::string type;
    for (const Trait& trait : image_types) type += slice.attributes.text(trait.keyword) + '\n';
    return type;
  }

  std::map<std::string, Place> firsts_;
};

void append_difference(std::vector<Difference>& found, const DicomSlices& slices, const Trait& trait) {
  if (std::ranges::count(found, trait.keyword, &Difference::keyword) > 0) return;
  const Value first = value_of(slices[0], trait);
  for (std::size_t i = 1; i < slices.size(); ++i) {
    if (!are_alike(first, value_of(slices[i], trait), trait)) return found.push_back({trait.keyword, i});
  }
}

}  // namespace

std::vector<Difference> differences(const DicomSlices& slices, Role role) {
  std::vector<Difference> found;
  for (const Trait& trait : image_types) append_difference(found, slices, trait);
  for (const Trait& trait : other_traits) {
    if (trait.role <= role) append_difference(found, slices, trait);
  }
  return found;
}

std::string describe_traits(const DicomSlice& slice, const std::vector<Difference>& traits) {
  std::vector<std::string> words;
  for (const Difference& trait : traits) {
    const std::string text = slice.attributes.text(trait.keyword);
    words.push_back(text.empty() ? "no " + trait.keyword : trait.keyword + ' ' + text);
  }
  return fmt::format("{}", fmt::join(words, ", "));
}

std::vector<std::vector<std::size_t>> split_into_parts(const DicomSlices& slices) {
  TypeOrder types;
  types.add(slices);
  Keys keys = types.keys(slices);
  for (const Trait& trait : other_traits) {
    if (trait.role == Role::part) append_ranks(keys, slices, trait);
  }
  std::vector<std::vector<std::size_t>> parts;
  for (const std::size_t index : sorted_indices(keys)) {
    if (parts.empty() || keys[parts.back()[0]] != keys[index]) parts.emplace_back();
    parts.back().push_back(index);
  }
  return parts;
}

bool sort_by_traits(std::vector<DicomSlices>& positions, bool by_settings) {
  TypeOrder types;
  for (const DicomSlices& slices : positions) types.add(slices);
  bool is_settled = true;
  for (DicomSlices& slices : positions) {
    if (slices.size() == 1) continue;
    Keys keys = types.keys(slices);
    for (const Trait& trait : other_traits) {
      if (by_settings && trait.role != Role::order) append_ranks(keys, slices, trait);
    }
    for (const Trait& trait : other_traits) append_ranks(keys, slices, trait);
    is_settled = is_settled && std::set(keys.begin(), keys.end()).size() == keys.size();
    DicomSlices sorted;
    for (const std::size_t index : sorted_indices(keys)) sorted.push_back(std::move(slices[index]));
    slices = std::move(sorted);
  }
  return is_settled;
}

}  // namespace diffdvr
