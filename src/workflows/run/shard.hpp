// Dividing a job's images among processes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace diffdvr {

/// A run of a job's images, which are counted frame by frame and then view by view.
struct Part {
  std::int64_t first = 0, end = 0;
};

/// One of `count` nearly equal parts.
struct Shard {
  int index = 0, count = 1;

  /// Made of whole frames if there are enough, so that no volume is loaded twice.
  Part of(const Part& whole, std::int64_t views_per_frame) const;

  /// A number that no other shard has, of this count or another.
  std::int64_t serial() const { return std::int64_t{count} * (count - 1) / 2 + index; }

  /// "data.csv" becomes "data.2-of-8.csv".
  std::string marked(const std::string& name) const;
};

/// "I/N"
Shard parse_shard(std::string_view text);

}  // namespace diffdvr
