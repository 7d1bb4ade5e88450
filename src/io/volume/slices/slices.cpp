#include "io/volume/slices/slices.hpp"

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "io/image/image_stack.hpp"
#include "io/image/png_jpeg.hpp"
#include "io/stream/file.hpp"
#include "io/volume/tiff/tiff_description.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

bool is_slice_name(const fs::path& path) {
  return is_tiff_name(path) || ending_of(path) == ".png" || ending_of(path) == ".jpg" || ending_of(path) == ".jpeg";
}

/// A file's name with %d in place of each number, and the numbers.
struct SplitName {
  std::string form;
  std::vector<double> numbers;

  explicit SplitName(const fs::path& path) {
    bool in_number = false;
    for (const char letter : path.filename().string()) {
      const bool is_digit = letter >= '0' && letter <= '9';
      if (is_digit && !in_number) {
        form += "%d";
        numbers.push_back(0);
      }
      if (is_digit) numbers.back() = 10 * numbers.back() + (letter - '0');
      if (!is_digit) form += letter;
      in_number = is_digit;
    }
  }
};

/// Throws if a numbered series shares its folder with other images, such as a preview or a second channel.
void require_one_series(const std::vector<fs::path>& files) {
  std::map<std::string, std::vector<fs::path>> series;
  for (const fs::path& file : files) series[lower(SplitName(file).form)].push_back(file);
  const auto longest = std::ranges::max_element(series, {}, [](const auto& each) { return each.second.size(); });
  if (series.size() == 1 || longest->second.size() == 1) return;
  const fs::path& member = longest->second.front();
  const fs::path& other = (longest == series.begin() ? std::next(longest) : series.begin())->second.front();
  const std::string name = member.filename().string(), last = longest->second.back().filename().string();
  const std::size_t differs = std::ranges::mismatch(name, last).in1 - name.begin();
  constexpr std::string_view digits = "0123456789";
  const std::size_t begin = differs == 0 ? 0 : name.find_last_not_of(digits, differs - 1) + 1;
  const std::size_t end = std::min(name.find_first_not_of(digits, differs), name.size());
  throw InputError("{} is not named like {} and {} more; move it away, or name the slices, as in {}",
                   other.filename().string(), name, longest->second.size() - 1,
                   (member.parent_path() / (name.substr(0, begin) + "%d" + name.substr(end))).string());
}

/// A warning, unless one number in the names goes up in even steps.
std::optional<std::string> numbering_fault(const std::vector<fs::path>& files) {
  const std::vector<SplitName> names(files.begin(), files.end());
  std::vector<std::size_t> changing;
  for (std::size_t i = 0; i < names[0].numbers.size(); ++i) {
    const auto differs = [&](const SplitName& name) {
      return i >= name.numbers.size() || name.numbers[i] != names[0].numbers[i];
    };
    if (std::ranges::any_of(names, differs)) changing.push_back(i);
  }
  const auto is_alike = [&](const SplitName& name) { return name.numbers.size() == names[0].numbers.size(); };
  if (changing.size() != 1 || !std::ranges::all_of(names, is_alike)) {
    return fmt::format("the names do not differ in just one number; all {} images are stacked by name, from {} to {}",
                       files.size(), files.front().filename().string(), files.back().filename().string());
  }
  std::vector<double> steps;
  for (std::size_t i = 1; i < names.size(); ++i)
    steps.push_back(names[i].numbers[changing[0]] - names[i - 1].numbers[changing[0]]);
  const double usual = std::max(1.0, std::ranges::min(steps));
  const auto is_uneven = [&](double step) { return step != usual; };
  const std::size_t at = std::ranges::find_if(steps, is_uneven) - steps.begin();
  if (at == steps.size()) return std::nullopt;
  const auto others = std::ranges::count_if(steps, is_uneven) - 1;
  return fmt::format("the numbering {} between {} and {}{}; the slices are stacked evenly all the same",
                     steps[at] == 0 ? "repeats" : "has a gap", files[at].filename().string(),
                     files[at + 1].filename().string(),
                     others > 0 ? fmt::format(", and is uneven in {} more places", others) : "");
}

/// Calls `action` on a file that is there, and names it in any error.
template <class Action>
auto within_slice(const fs::path& path, Action action) {
  require_file(path);
  return within(path.filename().string(), action);
}

ImagePage read_slice(const fs::path& path) {
  if (!is_tiff_name(path)) return grey_page(read_png_or_jpeg_page(path));
  TiffFile tiff(path);
  if (tiff.pages().size() > 1)
    throw InputError("it is a stack of {} images, not a slice; to read it, name the file itself", tiff.pages().size());
  return grey_page(tiff.stored(0));
}

}  // namespace

bool names_slices(const fs::path& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) {
    const std::string name = path.filename().string();
    return is_slice_name(path) && !fs::exists(path, error) &&
           (name.find('*') != std::string::npos || with_number(name, 0));
  }
  std::size_t images = 0, others = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    if (entry.path().filename().string().starts_with('.')) continue;
    if (ending_of(entry.path()) == ".dcm") return false;
    ++(is_slice_name(entry.path()) ? images : others);
  }
  // A DICOM series, whose files may have any name, often comes with a preview or two.
  return images > 2 || images > others;
}

Volume read_slices(const VolumeFile& file) {
  std::vector<fs::path> files = image_files(file.path);
  std::erase_if(files, [](const fs::path& path) { return !is_slice_name(path); });
  if (files.empty()) throw InputError("it holds no PNG, TIFF or JPEG slices");
  require_one_series(files);
  const ImageShape shape = within_slice(files[0], [&] { return read_slice(files[0]).shape; });
  Volume volume = stack_pages(shape, std::ssize(files), [&](std::int64_t z) {
    return within_slice(files[z], [&] {
      ImagePage page = read_slice(files[z]);
      require_same_shape(page.shape, shape, files[0].filename().string());
      return page;
    });
  });
  try {
    if (is_tiff_name(files[0])) describe_stack(TiffFile(files[0])).apply(volume);
  } catch (const InputError& error) {  // the names give the order, so the description can be done without
    volume.warnings.push_back(
        fmt::format("the spacing is unknown: {}: {}", files[0].filename().string(), error.what()));
  }
  if (const auto fault = numbering_fault(files)) volume.warnings.push_back(*fault);
  return volume;
}

}  // namespace diffdvr
