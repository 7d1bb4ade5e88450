// tifffile describes a stack by the shape of the array that it was given, and the names of its axes if it has them.
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "core/number.hpp"
#include "io/stream/header_values.hpp"
#include "io/volume/tiff/descriptions.hpp"

namespace diffdvr {
namespace {

using Axis = StackDescription::Axis;

/// What stands between the first `open` after `key` and the next `close`. A JSON parser would refuse Python's NaN.
std::string_view value_of(std::string_view text, std::string_view key, char open, char close) {
  const std::size_t at = text.find(key);
  if (at == std::string_view::npos) return {};
  text = trimmed(text.substr(at + key.size()));
  return text.starts_with(open) ? text.substr(1, text.find(close, 1) - 1) : std::string_view();
}

/// Those longer than 1. An axis without a meaning is '?'.
std::vector<Axis> long_axes(const std::vector<std::int64_t>& shape, std::string names) {
  names.resize(shape.size(), '?');
  std::vector<Axis> axes;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const auto name = static_cast<char>(std::toupper(static_cast<unsigned char>(names[i])));
    if (shape[i] != 1) axes.push_back({name == 'Q' || name == 'I' ? '?' : name, shape[i]});
  }
  return axes;
}

/// Pages that are added to a file later have descriptions of their own.
void read_one_axis(const Axis& axis, std::int64_t pages, StackDescription& stack) {
  if (axis.count < pages) {
    stack.warnings.push_back(fmt::format(
        "its first array has {} images, and others follow; all {} are taken as the slices of one", axis.count, pages));
  } else {
    stack.axes = {{axis.name == 'T' || axis.name == 'C' ? axis.name : 'Z', axis.count}};
  }
}

}  // namespace

std::vector<std::int64_t> described_shape(std::string_view text) {
  std::string_view list = text.starts_with('{')        ? value_of(text, R"("shape":)", '[', ']')
                          : text.starts_with("shape=") ? value_of(text, "shape=", '(', ')')
                                                       : std::string_view();
  std::vector<std::int64_t> shape;
  while (!trimmed(list).empty()) {
    const std::string_view word = list.substr(0, list.find(','));
    const std::optional<std::int64_t> side = to_number<std::int64_t>(trimmed(word));
    if (!side || *side < 1) return {};
    shape.push_back(*side);
    list.remove_prefix(std::min(word.size() + 1, list.size()));
  }
  return shape;
}

StackDescription describe_shape(TiffFile& file) {
  const std::string text = file.description(), names(value_of(text, R"("axes":)", '"', '"'));
  const std::vector<std::int64_t> shape = described_shape(text);
  std::vector<Axis> axes = long_axes(shape, names);
  const PixelFormat format = file.format(0);
  const std::size_t in_a_page = format.shape.channels > 1 ? 3 : 2;
  // In planes of their own, the samples come before a directory's depth.
  if (format.depth > 1 && axes.size() > 3 && in_a_page == 3 && axes.end()[-4].count != format.depth)
    std::swap(axes.end()[-4], axes.end()[-3]);
  axes.resize(axes.size() - std::min(axes.size(), in_a_page));
  StackDescription stack;
  if (axes.empty()) return stack;
  if (names.find_first_of("XYxy") != std::string::npos && names.find("YX") == std::string::npos &&
      names.find("yx") == std::string::npos) {
    stack.warnings.push_back(
        fmt::format("its axes are {:?}, but a page's columns are taken as x, its rows as y, and the pages as z; "
                    "volume.directions turns them",
                    names));
  }
  if (axes.size() == 1) {
    read_one_axis(axes[0], std::ssize(file.pages()), stack);
    return stack;
  }
  if (axes.size() == 2 && axes[0].name == '?' && (axes[1].name == '?' || axes[1].name == 'Z'))
    axes = {{'T', axes[0].count}, {'Z', axes[1].count}};
  for (const Axis& axis : axes) {
    if (std::string_view("TZC").find(axis.name) == std::string_view::npos ||
        std::ranges::count(axes, axis.name, &Axis::name) > 1) {
      throw InputError(R"(its shape is [{}]{}; save it with axes such as "TZCYX", which end in Y and X)",
                       fmt::join(shape, ", "), names.empty() ? "" : fmt::format(", with the axes {:?}", names));
    }
  }
  stack.axes = axes;
  return stack;
}

}  // namespace diffdvr
