#include "io/volume/dicom/series/dicom_steps.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace diffdvr {
namespace {

void require_equal_counts(const std::vector<DicomSlices>& positions, const std::string& how_to_pick) {
  const auto [fewest, most] = std::ranges::minmax_element(positions, {}, &DicomSlices::size);
  if (fewest->size() == most->size()) return;
  std::size_t count = 0;
  for (const DicomSlices& slices : positions) count += slices.size();
  throw InputError(
      "positions repeat: {} slices lie at {} positions, with {} at that of {} and {}, but {} at that of {}; remove the "
      "slices that do not belong{}",
      count, positions.size(), most->size(), most->at(0).name(), most->at(1).name(), fewest->size(),
      fewest->at(0).name(), how_to_pick);
}

std::vector<DicomSlices> transposed(const std::vector<DicomSlices>& positions) {
  std::vector<DicomSlices> steps(positions[0].size());
  for (const DicomSlices& slices : positions) {
    for (std::size_t i = 0; i < steps.size(); ++i) steps[i].push_back(slices[i]);
  }
  return steps;
}

bool are_unmixed(const std::vector<DicomSlices>& steps, Role role) {
  return std::ranges::all_of(steps, [&](const DicomSlices& step) { return differences(step, role).empty(); });
}

/// The traits that mean most: the file's numbering is named only if nothing else differs.
std::vector<Difference> telling_traits(const DicomSlices& position) {
  std::vector<Difference> traits = differences(position, Role::setting);
  if (!traits.empty()) return traits;
  traits = differences(position, Role::order);
  traits.resize(std::min<std::size_t>(traits.size(), 1));
  return traits;
}

}  // namespace

DicomSteps::DicomSteps(std::vector<DicomSlices> positions, std::size_t parts, std::string how_to_pick)
    : parts_(parts), how_to_pick_(std::move(how_to_pick)) {
  require_equal_counts(positions, how_to_pick_);
  is_order_known_ = sort_by_traits(positions);
  traits_ = telling_traits(positions[0]);
  steps_ = transposed(positions);
  if (steps_.size() == 1 || are_unmixed(steps_, Role::setting)) return;
  // The order of acquisition is kept where it can be, as tables of b-values follow it.
  sort_by_traits(positions, true);
  std::vector<DicomSlices> by_settings = transposed(positions);
  if (are_unmixed(by_settings, are_unmixed(steps_, Role::step) ? Role::setting : Role::step))
    steps_ = std::move(by_settings);
}

DicomSlices DicomSteps::chosen(const VolumeFile& file, std::vector<std::string>& warnings) const {
  std::int64_t step = 0;
  try {
    step = chosen_frame(file, std::ssize(steps_));
  } catch (const InputError& error) {
    if (steps_.size() == 1) throw;
    throw InputError("each of its {} positions has {} slices{}: {}{}", steps_[0].size(), steps_.size(),
                     traits_.empty() ? "" : fmt::format(", the first with {}", describe_traits(steps_[0][0], traits_)),
                     error.what(), how_to_pick_);
  }
  const DicomSlices& slices = steps_[step];
  if (!is_order_known_)
    warnings.emplace_back("nothing in its files orders the slices at one position, so the files' names do");
  if (const std::vector<Difference> mixed = differences(slices, Role::step); !mixed.empty()) {
    const DicomSlice& other = slices[mixed[0].slice];
    warnings.push_back(fmt::format("its slices are not of one kind: {} has {}, but {} has {}{}", slices[0].name(),
                                   describe_traits(slices[0], {mixed[0]}), other.name(),
                                   describe_traits(other, {mixed[0]}), how_to_pick_));
  } else if (parts_ > 1 && steps_.size() > parts_) {
    warnings.push_back(fmt::format("its steps run through more than time: step {} has {}{}", step,
                                   describe_traits(slices[0], traits_), how_to_pick_));
  }
  return slices;
}

}  // namespace diffdvr
