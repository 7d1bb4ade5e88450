// Pairing images with their baselines, and judging each pair.
#pragma once

#include "loss/image_difference.hpp"
#include "workflows/comparing/image_search.hpp"
#include "workflows/options.hpp"

namespace diffdvr {

/// A side that lacks the image has an empty path.
struct FilePair {
  std::filesystem::path fresh, baseline;
};

struct Comparison {
  std::string name;  ///< the relative path, without extension
  /// The image in each format that a side has, the most exact first.
  std::vector<std::filesystem::path> fresh, baseline;

  FilePair judged;  ///< the files that the verdict and the difference are of
  std::optional<ImageDifference> difference;
  std::string failure, error;  ///< why it differs, or why it could not be compared
  bool can_be_baseline = false;

  bool passed() const { return failure.empty() && error.empty(); }
};

/// Of two images, or of two folders in depth, less the output folder. Throws if there is nothing to compare.
std::vector<Comparison> pair_images(const Options& options, LeftOut& left_out);

/// Judges the most exact file of each side, and then every other one that holds a different picture: either of the
/// two may be left over from an earlier run.
void judge(Comparison& comparison, const CompareOptions& limits);

/// Makes the new image the baseline, in the new image's formats.
void update_baseline(const Comparison& comparison, const Options& options);

}  // namespace diffdvr
