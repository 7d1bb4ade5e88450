#include "io/volume/slices/slice_names.hpp"

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "core/text.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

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

}  // namespace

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

}  // namespace diffdvr
