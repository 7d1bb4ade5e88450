// Pairing images with their baselines, and judging each pair.
#pragma once

#include "cli/options.hpp"
#include "render/image_difference.hpp"

namespace diffdvr {

struct Comparison {
  std::string name;  ///< the relative path, without extension
  /// The image in each format that a side has, the most exact first.
  std::vector<std::filesystem::path> fresh, baseline;

  std::optional<ImageDifference> difference;
  std::string failure, error;  ///< why it differs, or why it could not be compared
  bool can_be_baseline = false;

  bool passed() const { return failure.empty() && error.empty(); }
};

/// Of two images, or of two folders in depth, less the output folder. Throws if there is nothing to compare.
std::vector<Comparison> pair_images(const Options& options);

void judge(Comparison& comparison, const CompareOptions& limits);

/// Makes the new image the baseline, in the new image's formats.
void update_baseline(const Comparison& comparison, const Options& options);

}  // namespace diffdvr
