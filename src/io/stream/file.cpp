#include "io/stream/file.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <optional>
#include <vector>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/text.hpp"
#include "io/stream/byte_source.hpp"
#include "io/stream/unfinished_files.hpp"

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

/// The first few thousand names in a folder, sorted: a hint is not worth a long wait.
std::vector<std::string> names_in(const fs::path& folder) {
  constexpr std::size_t most = 4096;
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder.empty() ? "." : folder, error);
       !error && entry != fs::directory_iterator() && names.size() < most; entry.increment(error)) {
    names.push_back(entry->path().filename().string());
  }
  std::ranges::sort(names);
  return names;
}

/// The same name a folder up or down, or else a name much like it.
std::optional<fs::path> likely_neighbour(const fs::path& path) {
  std::error_code ignored;
  fs::path folder = path.parent_path();
  while (folder.has_relative_path() && !fs::is_directory(folder, ignored)) folder = folder.parent_path();
  const std::string name = path.filename().string();
  const std::vector<std::string> names = names_in(folder);

  std::vector<fs::path> candidates{folder / name, folder / (name + ".gz"), folder.parent_path() / name};
  if (path.extension() == ".gz") candidates.push_back(folder / path.stem());
  for (const std::string& below : names) candidates.push_back(folder / below / name);
  if (const auto similar = closest(name, names)) candidates.push_back(folder / *similar);
  const auto found = std::ranges::find_if(candidates, [&](const auto& p) { return fs::is_regular_file(p, ignored); });
  return found == candidates.end() ? std::nullopt : std::optional(*found);
}

std::string hint_for_missing(const fs::path& path) {
  std::error_code not_a_link;
  const fs::path target = fs::read_symlink(path, not_a_link);
  if (!not_a_link) return fmt::format(" (it is a link to {}, which is missing)", target.string());
  const auto neighbour = likely_neighbour(path);
  return neighbour ? fmt::format(" (there is a {})", neighbour->string()) : "";
}

bool is_machine_fault(const std::error_code& error) {
#ifdef EDQUOT
  if (error == std::error_condition(EDQUOT, std::generic_category())) return true;
#endif
  constexpr std::array faults{
      std::errc::no_space_on_device, std::errc::file_too_large,      std::errc::io_error,
      std::errc::not_enough_memory,  std::errc::too_many_files_open, std::errc::too_many_files_open_in_system};
  return std::ranges::any_of(faults, [&](std::errc fault) { return error == fault; });
}

std::error_code last_error() { return {errno, std::generic_category()}; }

bool reach_disk(std::FILE* file) {
#ifdef _WIN32
  return std::fflush(file) == 0 && _commit(_fileno(file)) == 0;
#else
  return std::fflush(file) == 0 && fsync(fileno(file)) == 0;
#endif
}

void require_success(const std::error_code& error) {
  if (!error) return;
  if (is_machine_fault(error)) throw MachineError("{}", error.message());
  throw InputError("{}", error.message());
}

/// Never opens a file that is already there.
void write_new(const fs::path& path, const ByteProducer& produce, Durability durability) {
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.string().c_str(), "wbx"), std::fclose);
  if (!file) require_success(last_error());
  produce([&](std::string_view part) {
    if (!part.empty() && std::fwrite(part.data(), 1, part.size(), file.get()) != part.size())
      require_success(last_error());
  });
  if (durability == Durability::on_disk && !reach_disk(file.get())) require_success(last_error());
  if (std::fclose(file.release()) != 0) require_success(last_error());
}

/// Only trying tells: modes say nothing of quotas, access lists or a read-only mount.
void try_writing_in(const fs::path& folder) {
  const fs::path trial = temporary_beside(folder / "");
  std::error_code ignored;
  try {
    write_new(trial, [](const ByteSink& sink) { sink("x"); }, Durability::cached);
  } catch (...) {
    fs::remove(trial, ignored);
    throw;
  }
  fs::remove(trial, ignored);
}

/// `path` as seen from `place`, which is real. A loop of links ends when `links_left` does.
fs::path follow(fs::path place, const fs::path& path, int& links_left) {
  for (const fs::path& part : path) {
    if (part.empty() || part == ".") continue;
    std::error_code not_a_link;
    const fs::path next = part == ".." ? place.parent_path() : place / part;
    const fs::path target = fs::read_symlink(next, not_a_link);
    place = not_a_link || --links_left < 0 ? next : follow(next.parent_path(), target, links_left);
  }
  return place;
}

}  // namespace

fs::path real_path(const fs::path& path) {
  int links_left = 64;
  return follow(path.is_absolute() ? fs::path() : fs::current_path(), path, links_left);
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  const fs::path real_a = real_path(a), real_b = real_path(b);
  std::error_code missing;
  return real_a == real_b || fs::equivalent(real_a, real_b, missing);
}

void require_writable(const fs::path& folder) {
  within("cannot write in " + (folder.empty() ? fs::current_path() : folder).string(), [&] {
    std::error_code error, ignored;
    fs::path so_far;
    for (const fs::path& part : folder) {
      const fs::path above = real_path(so_far);
      so_far /= part;
      const fs::file_status status = fs::status(real_path(so_far), error);
      if (fs::is_directory(status)) continue;
      if (fs::exists(status)) throw InputError("{} is a file; name a folder", so_far.string());
      if (status.type() != fs::file_type::not_found) require_success(error);
      if (fs::is_symlink(above / part, ignored)) throw InputError("{} is a link to nothing", so_far.string());
      if (fs::is_directory(above, ignored)) try_writing_in(above);
    }
    if (const fs::path real = real_path(folder); fs::is_directory(real, ignored)) try_writing_in(real);
  });
}

std::string ending_of(const fs::path& path) { return lower(path.extension().string()); }

void require_file(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (status.type() == fs::file_type::not_found)
    throw InputError("not found: {}{}", path.string(), hint_for_missing(path));
  within(path.string(), [&] {
    if (error) throw InputError("cannot read it: {}", error.message());
    if (fs::is_directory(status)) throw InputError("it is a folder, not a file");
    if (!fs::is_regular_file(status)) throw InputError("it is a pipe or a device, not a file");
    FileSource file(path);
    if (file.left() == 0) throw InputError("the file is empty");
    constexpr std::string_view lfs_start = "version https://git-lfs.";
    if (file.left() >= lfs_start.size() && file.read_text(lfs_start.size()) == lfs_start) {
      throw InputError("it is a Git LFS pointer, not the data; run \"git lfs pull\" in its repository");
    }
  });
}

std::string read_file(const fs::path& path) {
  require_file(path);
  return within(path.string(), [&] {
    FileSource file(path);
    require_memory(static_cast<double>(file.left()), "reading it", "check that it is the file you meant");
    return file.read_text(file.left());
  });
}

void write_file(const fs::path& path, std::string_view bytes) { write_file(path, std::span(&bytes, 1)); }

void write_file(const fs::path& path, std::span<const std::string_view> parts, Durability durability) {
  write_streamed(path, [&](const ByteSink& sink) { std::ranges::for_each(parts, sink); }, durability);
}

void write_streamed(const fs::path& path, const ByteProducer& produce, Durability durability) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (!path.has_filename() || fs::is_directory(status))
    throw InputError("cannot write {}: it is a folder", path.string());
  if (fs::is_other(status)) throw InputError("cannot write {}: it is a pipe or a device, not a file", path.string());

  const fs::path temporary = temporary_beside(path);
  try {
    within("cannot write " + path.string(), [&] {
      std::error_code error;
      if (path.has_parent_path()) fs::create_directories(path.parent_path(), error);
      require_success(error);
      write_new(temporary, produce, durability);
      fs::rename(temporary, path, error);
      require_success(error);
    });
  } catch (...) {
    fs::remove(temporary, ignored);
    throw;
  }
}

}  // namespace diffdvr
