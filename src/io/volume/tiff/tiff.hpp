#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "io/volume/slices/pages.hpp"

struct tiff;  // NOLINT(readability-identifier-naming): libtiff names it

namespace diffdvr {

bool is_tiff_name(const std::filesystem::path& path);

/// The pages of a TIFF or BigTIFF file, less its thumbnails. Its errors do not name the file.
class TiffFile {
 public:
  explicit TiffFile(const std::filesystem::path& path);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;
  ~TiffFile() = default;

  const std::vector<ImageShape>& pages() const { return pages_; }
  /// Of the first page.
  const std::string& description() const { return description_; }
  /// The inverse of the first page's resolution, across and down; 1 where it has none.
  const std::array<double, 2>& pixel_size() const { return pixel_size_; }

  ImagePage stored(std::size_t page);
  Samples read(std::size_t page);
  /// The only page, as it is meant to look.
  ImageFile picture();

 private:
  void add_page();
  void add_imagej_pages();
  Array<std::byte> read_undescribed(std::size_t page);
  Array<std::byte> decode(const ImageShape& shape);
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::string error_;  ///< libtiff's first
  std::unique_ptr<tiff, void (*)(tiff*)> file_;
  std::string description_;
  std::array<double, 2> pixel_size_{1, 1};
  std::vector<ImageShape> pages_;
  std::vector<std::uint64_t> directories_;  ///< where each page is described; ImageJ may describe only the first
};

}  // namespace diffdvr
