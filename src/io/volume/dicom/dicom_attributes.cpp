#include "io/volume/dicom/dicom_attributes.hpp"

#include <algorithm>

#include "core/number.hpp"
#include "io/stream/header_values.hpp"

namespace diffdvr {
namespace {

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(separators), text.size());
    if (end > 0) parts.push_back(trimmed(text.substr(0, end)));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

}  // namespace

bool DicomAttributes::lists(const std::string& name, std::string_view value) const {
  const std::string all = text(name);
  return std::ranges::count(split(all, "\\"), value) > 0;
}

std::vector<double> numbers_in(const std::string& text) {
  std::vector<double> numbers;
  for (const std::string_view word : split(text, " \\")) {
    const std::optional<double> number = to_number<double>(word);
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace diffdvr
