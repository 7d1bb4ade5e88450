#include "workflows/comparing/comparison.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "io/image/png_jpeg.hpp"
#include "io/stream/file.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;
using Files = std::vector<fs::path>;

/// Each test asks whether the limit is kept, so that a figure that is NaN fails.
std::string broken_limit(const ImageDifference& found, const CompareOptions& limits) {
  if (!(found.differing_percent <= limits.allowed_percent)) {
    return fmt::format("{:.3g}% of the pixels differ by more than {}, and {}% may", found.differing_percent,
                       limits.tolerance, limits.allowed_percent);
  }
  if (limits.min_psnr && !(found.psnr >= *limits.min_psnr))
    return fmt::format("PSNR is {:.2f} dB, below {}", found.psnr, *limits.min_psnr);
  if (!limits.min_ssim) return "";
  if (!found.ssim) throw InputError("--min-ssim needs images of at least 11 x 11 pixels");
  return *found.ssim >= *limits.min_ssim ? "" : fmt::format("SSIM is {:.5f}, below {}", *found.ssim, *limits.min_ssim);
}

std::string not_finite_values(const Image& image, std::string_view whose) {
  const auto count = count_not_finite(image);
  return count == 0 ? "" : fmt::format("{} of {} values are NaN or infinite", count, whose);
}

/// Returns why the two differ, and keeps their figures in `comparison`.
std::string judge_pixels(Comparison& comparison, const Image& fresh, const Image& baseline,
                         const CompareOptions& limits) {
  if (std::string failure = not_finite_values(baseline, "the baseline's"); !failure.empty()) return failure;
  if (fresh.width != baseline.width || fresh.height != baseline.height) {
    return fmt::format("it has {} x {} pixels, and the baseline {} x {}", fresh.width, fresh.height, baseline.width,
                       baseline.height);
  }
  comparison.difference = image_difference(fresh, baseline, limits.tolerance);
  return broken_limit(*comparison.difference, limits);
}

/// One side of a comparison, with all its files read.
struct Side {
  explicit Side(const Files& files) {
    for (const fs::path& file : files) {
      Image image = read_image(file).image;
      if (images.empty() || !is_copy(file, image)) distinct.push_back(file);
      images.emplace_back(file, std::move(image));
    }
  }

  /// Whether the file holds just what its format can of the most exact image.
  bool is_copy(const fs::path& file, const Image& image) const {
    const Image& exact = images.front().second;
    if (image.width != exact.width || image.height != exact.height) return false;
    return std::ranges::equal(image.pixels, exact.pixels) ||
           (ending_of(file) == ".png" && std::ranges::equal(image.pixels, rounded_to_png(exact).pixels));
  }

  /// That very file if this side has it, or else one of its format, or else the most exact.
  const std::pair<fs::path, Image>& match(const fs::path& file) const {
    auto found = std::ranges::find(images, file, &std::pair<fs::path, Image>::first);
    if (found == images.end())
      found = std::ranges::find(images, ending_of(file), [](const auto& each) { return ending_of(each.first); });
    return found == images.end() ? images.front() : *found;
  }

  std::vector<std::pair<fs::path, Image>> images;
  Files distinct;  ///< the most exact file, and those that are no copy of it
};

/// Leaves `comparison` as it is unless a file that is no copy of its side's most exact one fails.
void judge_other_formats(Comparison& comparison, const Side& fresh, const Side& baseline,
                         const CompareOptions& limits) {
  for (const Side* side : {&fresh, &baseline}) {
    for (const fs::path& file : std::span(side->distinct).subspan(1)) {
      const auto& [fresh_file, fresh_image] = fresh.match(file);
      const auto& [baseline_file, baseline_image] = baseline.match(file);
      Comparison other = comparison;
      other.judged = {fresh_file, baseline_file};
      other.difference.reset();
      const std::string failure = judge_pixels(other, fresh_image, baseline_image, limits);
      if (failure.empty()) continue;
      other.failure = fmt::format("{} is another picture than {}, so one of them may be stale, and it fails: {}",
                                  file.string(), side->distinct.front().filename().string(), failure);
      comparison = std::move(other);
      return;
    }
  }
}

constexpr const char* no_baseline = "the baseline lacks it";

void judge_images(Comparison& comparison, const CompareOptions& limits) {
  const Side fresh(comparison.fresh);
  for (const auto& [file, image] : fresh.images) {
    comparison.failure = not_finite_values(image, "its");
    if (comparison.failure.empty()) continue;
    comparison.judged.fresh = file;
    return;
  }
  comparison.can_be_baseline = true;
  if (comparison.baseline.empty()) {
    comparison.failure = no_baseline;
    return;
  }
  const Side baseline(comparison.baseline);
  comparison.failure = judge_pixels(comparison, fresh.images.front().second, baseline.images.front().second, limits);
  if (comparison.passed()) judge_other_formats(comparison, fresh, baseline, limits);
}

/// Without a reader, only equal bytes show that the pictures are equal.
void judge_bytes(Comparison& comparison) {
  const auto& [fresh, baseline] = comparison.judged;
  const std::string bytes = read_file(fresh);
  comparison.can_be_baseline = true;
  if (baseline.empty()) {
    comparison.failure = no_baseline;
  } else if (bytes != read_file(baseline)) {
    throw InputError("the bytes of {} are not the baseline's, and {} images cannot be read; save both as PNG or EXR",
                     fresh.string(), ending_of(fresh));
  }
}

}  // namespace

std::vector<Comparison> pair_images(const Options& options, LeftOut& left_out) {
  const fs::path &fresh = options.inputs[0], &baseline = options.inputs[1];
  const bool has_baseline = fs::exists(baseline);
  if (!fs::exists(fresh)) require_file(fresh);
  if (!has_baseline && !options.compare.update)
    throw InputError("not found: {}; --update makes a baseline", baseline.string());
  if (has_baseline && fs::is_directory(fresh) != fs::is_directory(baseline)) {
    throw InputError("of {} and {}, one is a folder; give two images or two folders", fresh.string(),
                     baseline.string());
  }
  if (!fs::is_directory(fresh)) return {{fresh.stem().string(), {fresh}, std::vector(has_baseline ? 1 : 0, baseline)}};

  std::map<std::string, Comparison> pairs;
  for (auto& [name, files] : find_images(fresh, baseline, options.output, left_out))
    pairs[name].fresh = std::move(files);
  if (has_baseline) {
    for (auto& [name, files] : find_images(baseline, fresh, options.output, left_out))
      pairs[name].baseline = std::move(files);
  }
  if (pairs.empty()) {
    throw InputError("neither {} nor {} holds a PNG, EXR, .npy, TIFF, JPEG or DICOM image", fresh.string(),
                     baseline.string());
  }
  std::vector<Comparison> list;
  for (auto& [name, pair] : pairs) list.emplace_back(std::move(pair)).name = name;
  return list;
}

void judge(Comparison& comparison, const CompareOptions& limits) {
  const auto most_exact = [](const Files& files) { return files.empty() ? fs::path() : files.front(); };
  comparison.judged = {most_exact(comparison.fresh), most_exact(comparison.baseline)};
  try {
    if (comparison.fresh.empty()) {
      comparison.failure = "only the baseline has it";
    } else if (comparison.fresh.size() == 1 && comparison.baseline.size() <= 1 &&
               is_foreign_image(comparison.judged.fresh)) {
      judge_bytes(comparison);
    } else {
      judge_images(comparison, limits);
    }
  } catch (const InputError& error) {
    comparison.error = error.what();
  }
}

void update_baseline(const Comparison& comparison, const Options& options) {
  const fs::path &fresh = options.inputs[0], &baseline = options.inputs[1];
  if (!fs::is_directory(fresh)) {
    if (ending_of(fresh) == ending_of(baseline)) return write_file(baseline, read_file(fresh));
    return write_image(baseline, read_image(fresh).image);
  }
  Files outdated = comparison.baseline;  // in another format, it would still be judged
  for (const fs::path& file : comparison.fresh) {
    const fs::path copy = baseline / file.lexically_relative(fresh);
    write_file(copy, read_file(file));
    std::erase_if(outdated, [&](const fs::path& old) { return is_same_file(old, copy); });
  }
  for (const fs::path& file : outdated) fs::remove(file);
}

}  // namespace diffdvr
