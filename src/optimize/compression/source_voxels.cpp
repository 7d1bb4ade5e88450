#include "optimize/compression/source_voxels.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "neural/nodes.hpp"
#include "scene/values/missing_values.hpp"

namespace diffdvr {
namespace {

Volume header_of(const Volume& source, Range range) {
  const double least = range.low;
  if (range.low == range.high) range.low -= std::max(1.0, std::abs(range.high));  // as a scene does
  return {.size = source.size,
          .slope = range.high - range.low,
          .intercept = least,
          .spacing = source.spacing,
          .origin = source.origin,
          .directions = source.directions,
          .length_unit = source.length_unit,
          .is_anatomical = source.is_anatomical,
          .modality = source.modality,
          .nifti_space = source.nifti_space,
          .nominal_range = source.nominal_range.value_or(range)};
}

}  // namespace

SourceVoxels::SourceVoxels(Slabs slabs, std::function<void()> between_slabs)
    : slabs_(std::move(slabs)), between_slabs_(std::move(between_slabs)) {
  const Volume& source = slabs_.volume();
  if (source.has_colors()) throw InputError("it holds colours; compress takes a volume with one value a voxel");
  if (source.is_labels)
    throw InputError("it holds labels, which a network would blur into other labels; use convert --compress");
  std::optional<Range> range;
  std::int64_t not_finite = 0;
  slabs_.each([&](const Volume& slab, std::int64_t /*first*/) {
    between_slabs_();
    const std::int64_t lacking = statistics(slab).not_finite;
    not_finite += lacking;
    if (lacking == product(slab.size)) return;
    const Range own = measured_range(slab);
    range = range ? Range{std::min(range->low, own.low), std::max(range->high, own.high)} : own;
  });
  if (!range) throw InputError("none of its voxels is finite");
  header_ = header_of(source, *range);
  is_constant_ = range->low == range->high;
  if (not_finite > 0 || source.padding)
    header_.warnings.push_back(fmt::format("its missing voxels become its least value, {:g}", range->low));
}

double SourceVoxels::stored_bytes() const {
  return static_cast<double>(product(header_.size)) * static_cast<double>(scalar_bytes(slabs_.volume().file_type));
}

void SourceVoxels::each_run(const TakeShares& take) const {
  constexpr std::int64_t run = 1 << 20;
  std::vector<float> shares;
  slabs_.each([&](const Volume& slab, std::int64_t first) {
    const MissingValues is_missing(slab);
    const double scale = slab.slope / header_.slope, offset = (slab.intercept - header_.intercept) / header_.slope;
    const auto share = [&](double stored) {
      return is_missing(stored) ? 0 : static_cast<float>(std::clamp(offset + scale * stored, 0.0, 1.0));
    };
    for (std::int64_t done = 0; done < product(slab.size); done += run) {
      between_slabs_();
      shares.resize(std::min(run, product(slab.size) - done));
      std::visit(
          [&](const auto& voxels) {
            std::ranges::transform(std::span(voxels).subspan(done, shares.size()), shares.begin(), share);
          },
          slab.voxels);
      take(shares, first + done);
    }
  });
}

void SourceVoxels::fill(const VoxelPool& pool, Device& device, std::uint16_t* values) const {
  std::int64_t entry = 0;
  std::vector<std::uint16_t> found;
  each_run([&](std::span<const float> shares, std::int64_t first) {
    found.clear();
    for (; entry < pool.count() && pool.voxel(entry) < first + std::ssize(shares); ++entry)
      found.push_back(static_cast<std::uint16_t>(std::lrint(shares[pool.voxel(entry) - first] * VoxelPool::full)));
    device.upload(values + entry - found.size(), found.data(), found.size() * sizeof(std::uint16_t));
  });
}

double SourceVoxels::psnr(Model& model) const {
  double sum = 0;
  std::vector<float> outputs;
  each_run([&](std::span<const float> shares, std::int64_t first) {
    outputs.resize(shares.size());
    fetch(model, {nodes_of(header_.size), first, std::ssize(shares)}, outputs.data());
    for (std::size_t i = 0; i < shares.size(); ++i) sum += std::pow(double{outputs[i] - shares[i]}, 2);
  });
  return -10 * std::log10(std::max(sum / static_cast<double>(product(header_.size)), 1e-30));
}

}  // namespace diffdvr
