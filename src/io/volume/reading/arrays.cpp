#include "io/volume/reading/arrays.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.hpp"

namespace diffdvr {

std::size_t chosen_array(const VolumeFile& file, std::span<const std::string> names,
                         std::optional<std::size_t> preferred) {
  if (names.empty()) throw InputError("it holds no array of values");
  if (file.array.empty() && (names.size() == 1 || preferred)) return preferred.value_or(0);
  const auto found = std::ranges::find(names, file.array);
  if (!file.array.empty() && found != names.end()) return found - names.begin();
  constexpr std::size_t max_listed = 50;
  throw InputError("{}; set volume.array, or --array, to one of {:?}{}",
                   file.array.empty() ? "it holds several arrays" : fmt::format("it has no array {:?}", file.array),
                   fmt::join(names.first(std::min(names.size(), max_listed)), ", "),
                   names.size() > max_listed ? fmt::format(" and {} more", names.size() - max_listed) : "");
}

}  // namespace diffdvr
