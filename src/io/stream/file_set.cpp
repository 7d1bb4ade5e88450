#include "io/stream/file_set.hpp"

#include <fmt/format.h>

#include <optional>

#ifndef _WIN32
#include <sys/stat.h>
#endif

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> identity_of(const fs::path& path) {
#ifdef _WIN32
  std::error_code missing;
  const fs::path real = fs::canonical(path, missing);
  return missing ? std::nullopt : std::optional(real.string());
#else
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return fmt::format("{}:{}", status.st_dev, status.st_ino);
#endif
}

}  // namespace

void FileSet::insert(const fs::path& path) {
  if (const auto identity = identity_of(path)) identities_.insert(*identity);
}

bool FileSet::contains(const fs::path& path) const {
  const auto identity = identity_of(path);
  return identity && identities_.contains(*identity);
}

}  // namespace diffdvr
