#include "workflows/run/shard.hpp"

#include "core/error.hpp"
#include "core/number.hpp"

namespace diffdvr {

Part Shard::of(const Part& whole, std::int64_t views_per_frame) const {
  const bool by_frames = whole.first % views_per_frame == 0 && whole.end % views_per_frame == 0 &&
                         (whole.end - whole.first) / views_per_frame >= count;
  const std::int64_t unit = by_frames ? views_per_frame : 1, units = (whole.end - whole.first) / unit;
  const auto start = [&](std::int64_t part) { return whole.first + (units * part + count - 1) / count * unit; };
  return {start(index), start(index + 1)};
}

std::string Shard::marked(const std::string& name) const {
  const std::size_t dot = name.rfind('.');
  return fmt::format("{}.{}-of-{}{}", name.substr(0, dot), index, count, name.substr(dot));
}

Shard parse_shard(std::string_view text) {
  const std::size_t slash = text.find('/');
  const Shard shard{to_number<int>(text.substr(0, slash)).value_or(-1),
                    slash == std::string_view::npos ? 0 : to_number<int>(text.substr(slash + 1)).value_or(0)};
  if (shard.index < 0 || shard.index >= shard.count || shard.count > 1'000'000) {
    throw InputError(R"(--shard: found "{}"; expected I/N with I from 0 to N - 1, as in 0/8)", text);
  }
  return shard;
}

}  // namespace diffdvr
