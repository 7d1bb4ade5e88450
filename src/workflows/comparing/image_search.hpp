// Finds the images below a folder for `compare`, and keeps account of everything that it leaves out.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace diffdvr {

struct LeftOut {
  std::vector<std::filesystem::path> hidden;       ///< images and folders, which only one side has
  std::vector<std::filesystem::path> other_files;  ///< that are no images
};

/// By relative path without extension: the image in each of its formats, the most exact first.
using ImagesByName = std::map<std::string, std::vector<std::filesystem::path>>;

/// Searches in depth and through links, but not in `output`. A hidden image or folder counts if `other_side` has it
/// too. A link to nothing counts as an image, since it may stand for any number of them.
ImagesByName find_images(const std::filesystem::path& folder, const std::filesystem::path& other_side,
                         const std::filesystem::path& output, LeftOut& left_out);

/// Whether the name is that of an image in a format that `read_image` lacks, such as BMP or WebP.
bool is_foreign_image(const std::filesystem::path& path);

}  // namespace diffdvr
