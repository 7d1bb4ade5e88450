#include "workflows/comparing/image_search.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/image/image_file.hpp"
#include "io/stream/file.hpp"
#include "io/volume/dicom/dicom_file.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> sorted_entries(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::end(entry); entry.increment(error))
    entries.push_back(entry->path());
  if (error) throw InputError("cannot read the folder {}: {}", folder.string(), error.message());
  std::ranges::sort(entries);
  return entries;
}

/// What Git, macOS and DICOM media keep beside the images, and what can look like one.
bool is_bookkeeping(const std::string& name) {
  return name == ".git" || name.starts_with("._") || lower(name) == "dicomdir";
}

bool is_image(const fs::path& path) { return is_image_name(path) || is_foreign_image(path) || is_dicom_file(path); }

class Search {
 public:
  Search(const fs::path& root, const fs::path& other_side, const fs::path& output, LeftOut& left_out)
      : root_(root), other_side_(other_side), output_(output), left_out_(left_out) {}

  ImagesByName run() && {
    add_folder({});
    const auto exactness = [](const fs::path& path) { return image_format(path.extension().string()); };
    for (auto& [name, files] : images_) std::ranges::stable_sort(files, std::greater(), exactness);
    return std::move(images_);
  }

 private:
  void add_folder(const fs::path& relative) {
    const fs::path real = real_path(root_ / relative);
    if (std::ranges::count(open_folders_, real) > 0) return;  // a link back to a folder above it
    open_folders_.push_back(real);
    for (const fs::path& entry : sorted_entries(root_ / relative)) add_entry(relative / entry.filename());
    open_folders_.pop_back();
  }

  void add_entry(const fs::path& relative) {
    const fs::path path = root_ / relative;
    const std::string name = relative.filename().string();
    std::error_code ignored;
    if (is_bookkeeping(name) || fs::equivalent(path, output_, ignored)) return;
    const bool is_folder = fs::is_directory(path, ignored), is_hidden = name.starts_with('.');
    if (!is_folder && fs::exists(path, ignored) && !is_image(path)) {
      if (!is_hidden) left_out_.other_files.push_back(path);
    } else if (is_hidden && !fs::exists(other_side_ / relative, ignored)) {
      left_out_.hidden.push_back(path);
    } else if (is_folder) {
      add_folder(relative);
    } else {  // the dots in a DICOM file's name start no extension, and a foreign format pairs only with itself
      images_[(is_image_name(path) ? fs::path(relative).replace_extension() : relative).generic_string()].push_back(
          path);
    }
  }

  const fs::path &root_, &other_side_, &output_;
  LeftOut& left_out_;
  ImagesByName images_;
  std::vector<fs::path> open_folders_;
};

}  // namespace

ImagesByName find_images(const fs::path& folder, const fs::path& other_side, const fs::path& output,
                         LeftOut& left_out) {
  return Search(folder, other_side, output, left_out).run();
}

bool is_foreign_image(const fs::path& path) {
  constexpr std::array endings{".apng", ".avif", ".bmp",  ".btf", ".dds", ".dng",  ".dpx",  ".fits", ".gif",
                               ".hdr",  ".heic", ".heif", ".ico", ".j2k", ".jfif", ".jp2",  ".jpe",  ".jxl",
                               ".ktx",  ".ktx2", ".pam",  ".pbm", ".pcx", ".pfm",  ".pgm",  ".pnm",  ".ppm",
                               ".psd",  ".qoi",  ".rgb",  ".sgi", ".tf8", ".tga",  ".webp", ".xpm"};
  return !is_image_name(path) && std::ranges::count(endings, ending_of(path)) > 0;
}

}  // namespace diffdvr
