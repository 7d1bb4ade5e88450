#include "cli/comparison.hpp"

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "io/stream/file.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;
using Side = std::vector<fs::path> Comparison::*;

std::optional<ImageFormat> format_of(const fs::path& path) { return image_format(path.extension().string()); }

void add_folder(const fs::path& folder, const fs::path& left_out, Side side, std::map<std::string, Comparison>& pairs) {
  std::error_code error, ignored;
  for (fs::recursive_directory_iterator entry(folder, error); !error && entry != fs::end(entry);
       entry.increment(error)) {
    const fs::path& path = entry->path();
    if (path.filename().string().starts_with('.') || fs::equivalent(path, left_out, ignored)) {
      entry.disable_recursion_pending();
    } else if (format_of(path) && !entry->is_directory(ignored)) {
      std::vector<fs::path>& files = pairs[path.lexically_relative(folder).replace_extension().generic_string()].*side;
      files.push_back(path);
      std::ranges::sort(files, std::greater(), format_of);
    }
  }
  if (error) throw InputError("cannot read the folder {}: {}", folder.string(), error.message());
}

std::string failure_of(const ImageDifference& found, const CompareOptions& limits) {
  if (found.differing_percent > limits.allowed_percent) {
    return fmt::format("{:.3g}% of the pixels differ by more than {}, and {}% may", found.differing_percent,
                       limits.tolerance, limits.allowed_percent);
  }
  if (limits.min_psnr && found.psnr < *limits.min_psnr)
    return fmt::format("PSNR is {:.2f} dB, below {}", found.psnr, *limits.min_psnr);
  if (!limits.min_ssim) return "";
  if (!found.ssim) throw InputError("--min-ssim needs images of at least 11 x 11 pixels");
  return *found.ssim < *limits.min_ssim ? fmt::format("SSIM is {:.5f}, below {}", *found.ssim, *limits.min_ssim) : "";
}

std::string failure_of(Comparison& comparison, const CompareOptions& limits) {
  if (comparison.fresh.empty()) return "only the baseline has it";
  const Image fresh = read_image(comparison.fresh.front()).image;
  if (const auto count = count_not_finite(fresh); count > 0)
    return fmt::format("{} of its values are NaN or infinite", count);
  comparison.can_be_baseline = true;
  if (comparison.baseline.empty()) return "the baseline lacks it";
  const Image baseline = read_image(comparison.baseline.front()).image;
  if (const auto count = count_not_finite(baseline); count > 0)
    return fmt::format("{} of the baseline's values are NaN or infinite", count);
  if (fresh.width != baseline.width || fresh.height != baseline.height) {
    return fmt::format("it has {} x {} pixels, and the baseline {} x {}", fresh.width, fresh.height, baseline.width,
                       baseline.height);
  }
  comparison.difference = image_difference(fresh, baseline, limits.tolerance);
  return failure_of(*comparison.difference, limits);
}

}  // namespace

std::vector<Comparison> pair_images(const Options& options) {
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
  add_folder(fresh, options.output, &Comparison::fresh, pairs);
  if (has_baseline) add_folder(baseline, options.output, &Comparison::baseline, pairs);
  if (pairs.empty())
    throw InputError("neither {} nor {} holds a PNG, EXR or .npy image", fresh.string(), baseline.string());
  std::vector<Comparison> list;
  for (auto& [name, pair] : pairs) list.emplace_back(std::move(pair)).name = name;
  return list;
}

void judge(Comparison& comparison, const CompareOptions& limits) {
  try {
    comparison.failure = failure_of(comparison, limits);
  } catch (const InputError& error) {
    comparison.error = error.what();
  }
}

void update_baseline(const Comparison& comparison, const Options& options) {
  const fs::path &fresh = options.inputs[0], &baseline = options.inputs[1];
  if (!fs::is_directory(fresh)) {
    if (format_of(fresh) == format_of(baseline)) return write_file(baseline, read_file(fresh));
    return write_image(baseline, read_image(fresh).image);
  }
  std::vector<fs::path> outdated = comparison.baseline;  // in another format, it could hide the new one
  for (const fs::path& file : comparison.fresh) {
    const fs::path copy = baseline / file.lexically_relative(fresh);
    write_file(copy, read_file(file));
    std::erase(outdated, copy);
  }
  for (const fs::path& file : outdated) fs::remove(file);
}

}  // namespace diffdvr
