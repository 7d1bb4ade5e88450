// The parsers that this project wrote, each with samples to start from.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace diffdvr::test {

struct FuzzTarget {
  std::string_view name, file_name;
  /// Files that it accepts. Call it in the project's root, with a path at which it may write.
  std::vector<std::string> (*samples)(const std::filesystem::path& file);
  /// Reads the file, and puts what it holds to use.
  void (*use)(const std::filesystem::path& file);

  /// Whether the bytes are accepted. Any failure but a clear refusal comes out as an exception, or a crash.
  bool accepts(std::string_view bytes, const std::filesystem::path& folder) const;
};

std::span<const FuzzTarget> fuzz_targets();

}  // namespace diffdvr::test
