#include "io/stream/unfinished_files.hpp"

#include <fmt/format.h>

#include <random>

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = ".diffdvr-", ending = ".tmp";

void remove_if_unfinished(const fs::path& path) {
  const std::string name = path.filename().string();
  std::error_code ignored;
  if (name.starts_with(prefix) && name.ends_with(ending)) fs::remove(path, ignored);
}

template <class Action>
void for_each_entry(const fs::path& folder, Action action) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator(); entry.increment(error))
    action(entry->path());
}

}  // namespace

fs::path temporary_beside(const fs::path& path) {
  std::random_device random;  // process numbers repeat among the machines that share a folder
  return path.parent_path() / fmt::format("{}{:08x}{:08x}{}", prefix, random(), random(), ending);
}

void remove_unfinished_files(const fs::path& folder) { for_each_entry(folder / ".", remove_if_unfinished); }

void remove_own_unfinished_files() {
  for_each_entry("/proc/self/fd", [](const fs::path& descriptor) {
    std::error_code closed;
    remove_if_unfinished(fs::read_symlink(descriptor, closed));
  });
}

}  // namespace diffdvr
