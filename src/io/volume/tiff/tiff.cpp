#include "io/volume/tiff/tiff.hpp"

#include <tiffio.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "core/error.hpp"
#include "core/number.hpp"
#include "io/image/blank_image.hpp"
#include "io/stream/block_source.hpp"
#include "io/stream/file.hpp"
#include "io/stream/scalar_type.hpp"
#include "io/volume/voxels.hpp"

namespace diffdvr {
namespace {

int keep_first(TIFF* /*file*/, void* error, const char* /*module*/, const char* format, va_list arguments) {
  auto& text = *static_cast<std::string*>(error);
  std::array<char, 256> line{};
  if (text.empty() && std::vsnprintf(line.data(), line.size(), format, arguments) > 0) text = line.data();
  return 1;
}

/// Scanners write tags of their own, and libtiff warns of each.
int ignore(TIFF* /*file*/, void* /*data*/, const char* /*module*/, const char* /*format*/, va_list /*arguments*/) {
  return 1;
}

template <class T>
T tag(TIFF* file, std::uint32_t name, T fallback) {
  TIFFGetField(file, name, &fallback);
  return fallback;
}

ScalarType sample_type(TIFF* file) {
  const int bits = tag<std::uint16_t>(file, TIFFTAG_BITSPERSAMPLE, 1);
  const int format = tag<std::uint16_t>(file, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
  const bool whole = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID, sign = format == SAMPLEFORMAT_INT;
  if (format == SAMPLEFORMAT_IEEEFP && (bits == 32 || bits == 64))
    return bits == 32 ? ScalarType::f32 : ScalarType::f64;
  if ((whole || sign) && bits == 8) return sign ? ScalarType::i8 : ScalarType::u8;
  if ((whole || sign) && bits == 16) return sign ? ScalarType::i16 : ScalarType::u16;
  if ((whole || sign) && bits == 32) return sign ? ScalarType::i32 : ScalarType::u32;
  if ((whole || sign) && bits == 64) return sign ? ScalarType::i64 : ScalarType::u64;
  if (format == SAMPLEFORMAT_COMPLEXINT || format == SAMPLEFORMAT_COMPLEXIEEEFP)
    throw InputError("its pixels are complex numbers; save their magnitude");
  throw InputError(
      "its samples have {} bits in format {}; save it with integers of 8 to 64 bits, or floats of 32 or 64", bits,
      format);
}

/// libtiff rounds a resolution to a float. This is the shortest decimal that has it as its inverse: 0.75, not
/// 0.74999998.
double inverse(float resolution) {
  for (int digits = 1; digits < 9; ++digits) {
    const double length = to_number<double>(fmt::format("{:.{}g}", 1.0 / resolution, digits)).value_or(0);
    if (static_cast<float>(1 / length) == resolution) return length;
  }
  return 1.0 / resolution;
}

VoxelLayout layout_of(const ImageShape& shape) {
  return {{shape.width, shape.height, 1}, shape.channels, shape.type, std::endian::native};
}

void orient(ImagePage& page, int orientation) {
  const int width = page.shape.width, height = page.shape.height;
  const std::size_t pixel = page.bytes.size() / page.shape.pixel_count();
  const auto at = [&](std::int64_t column, std::int64_t row) {
    return page.bytes.data() + (row * width + column) * pixel;
  };
  const bool from_bottom = orientation == ORIENTATION_BOTLEFT || orientation == ORIENTATION_BOTRIGHT;
  const bool from_right = orientation == ORIENTATION_TOPRIGHT || orientation == ORIENTATION_BOTRIGHT;
  for (int row = 0; from_bottom && row < height / 2; ++row)
    std::swap_ranges(at(0, row), at(width, row), at(0, height - 1 - row));
  for (int row = 0; from_right && row < height; ++row) {
    for (int i = 0; i < width / 2; ++i) std::swap_ranges(at(i, row), at(i + 1, row), at(width - 1 - i, row));
  }
}

}  // namespace

bool is_tiff_name(const std::filesystem::path& path) { return ending_of(path) == ".tif" || ending_of(path) == ".tiff"; }

TiffFile::TiffFile(const std::filesystem::path& path) : path_(path), file_(nullptr, TIFFClose) {
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_first, &error_);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), ignore, nullptr);
  // "m" is unmapped, so that a stack stays out of memory.
  file_.reset(TIFFOpenExt(path.string().c_str(), "rm", options.get()));
  if (!file_) fail();
  for (add_page(); TIFFLastDirectory(file_.get()) == 0; add_page()) {
    error_.clear();
    if (TIFFReadDirectory(file_.get()) == 0) fail();
  }
  if (pages_.empty()) throw InputError("it holds only thumbnails");
  add_imagej_pages();
}

void TiffFile::add_page() {
  TIFF* file = file_.get();
  if ((tag<std::uint32_t>(file, TIFFTAG_SUBFILETYPE, 0) & FILETYPE_REDUCEDIMAGE) != 0) return;
  const std::uint64_t size = std::filesystem::file_size(path_);
  const std::uint32_t blocks = TIFFIsTiled(file) != 0 ? TIFFNumberOfTiles(file) : TIFFNumberOfStrips(file);
  for (std::uint32_t i = 0; i < blocks; ++i) {
    if (const std::uint64_t end = TIFFGetStrileOffset(file, i) + TIFFGetStrileByteCount(file, i); end > size) {
      throw InputError("truncated: page {} needs {} bytes, and the file has {}", pages_.size(), end, size);
    }
  }
  if (tag<std::uint16_t>(file, TIFFTAG_ORIENTATION, 1) > ORIENTATION_BOTLEFT) {
    throw InputError("its orientation tag swaps rows and columns; save it upright");
  }
  const int photometric = tag<std::uint16_t>(file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  const int channels = tag<std::uint16_t>(file, TIFFTAG_SAMPLESPERPIXEL, 1);
  if (photometric > PHOTOMETRIC_PALETTE || channels > 4)
    throw InputError("it is neither grey nor RGB; save it as one of those");
  if (pages_.empty()) {
    description_ = tag<const char*>(file, TIFFTAG_IMAGEDESCRIPTION, "");
    pixel_size_ = {inverse(tag<float>(file, TIFFTAG_XRESOLUTION, 1)),
                   inverse(tag<float>(file, TIFFTAG_YRESOLUTION, 1))};
  }
  pages_.push_back(checked_shape(tag<std::uint32_t>(file, TIFFTAG_IMAGEWIDTH, 0),
                                 tag<std::uint32_t>(file, TIFFTAG_IMAGELENGTH, 0), channels, sample_type(file)));
  directories_.push_back(TIFFCurrentDirOffset(file));
}

/// ImageJ writes a stack of more than 4 GiB as one page, with the other images straight after it.
void TiffFile::add_imagej_pages() {
  const std::string_view description = description_;
  constexpr std::string_view key = "\nimages=";
  const std::size_t at = description.find(key);
  if (pages_.size() != 1 || !description.starts_with("ImageJ=") || at == std::string_view::npos) return;
  std::size_t count = 1;
  std::from_chars(description.data() + at + key.size(), description.data() + description.size(), count);
  if (count < 2 || tag<std::uint16_t>(file_.get(), TIFFTAG_COMPRESSION, COMPRESSION_NONE) != COMPRESSION_NONE) return;
  FileSource source(path_);
  source.skip(TIFFGetStrileOffset(file_.get(), 0));
  const ImageShape shape = pages_.front();
  source.require(layout_of(shape).bytes() * static_cast<double>(count), fmt::format("{} images", count));
  pages_.resize(count, shape);
}

ImagePage TiffFile::stored(std::size_t page) {
  const ImageShape& shape = pages_.at(page);
  const bool described = page < directories_.size();
  error_.clear();
  if (TIFFSetSubDirectory(file_.get(), directories_[described ? page : 0]) == 0) fail();
  ImagePage result{shape, described ? decode(shape) : read_undescribed(page)};
  orient(result, tag<std::uint16_t>(file_.get(), TIFFTAG_ORIENTATION, 1));
  return result;
}

Samples TiffFile::read(std::size_t page) {
  const VoxelLayout layout = layout_of(pages_.at(page));
  BlockSource source(layout.bytes(), [&] { return stored(page).bytes; });
  return {pages_[page], read_floats(source, layout)};
}

Array<std::byte> TiffFile::read_undescribed(std::size_t page) {
  const double length = layout_of(pages_[page]).bytes();
  require_memory(length, "reading it", "use a smaller image");
  Array<std::byte> bytes(static_cast<std::size_t>(length));
  FileSource source(path_);
  source.skip(TIFFGetStrileOffset(file_.get(), 0) + page * bytes.size());
  source.read(bytes);
  const std::size_t width = scalar_bytes(pages_[page].type);
  if (TIFFIsByteSwapped(file_.get()) != 0) {
    for (std::size_t at = 0; at < bytes.size(); at += width) std::ranges::reverse(std::span(bytes).subspan(at, width));
  }
  return bytes;
}

/// A strip is taken as a tile of the image's width.
Array<std::byte> TiffFile::decode(const ImageShape& shape) {
  TIFF* file = file_.get();
  const bool tiled = TIFFIsTiled(file) != 0;
  const std::size_t width = shape.width, height = shape.height;
  const std::size_t block_width = tiled ? tag<std::uint32_t>(file, TIFFTAG_TILEWIDTH, 0) : width;
  const std::size_t block_height =
      tag<std::uint32_t>(file, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, shape.height);
  const std::size_t planes =
      tag<std::uint16_t>(file, TIFFTAG_PLANARCONFIG, 1) == PLANARCONFIG_SEPARATE ? shape.channels : 1;
  const auto bytes = static_cast<std::size_t>(layout_of(shape).bytes());
  const std::size_t pixel = bytes / shape.pixel_count(), part = pixel / planes;
  const tmsize_t block_bytes = tiled ? TIFFTileSize(file) : TIFFStripSize(file);
  if (block_width == 0 || block_height == 0 || block_bytes <= 0) fail();
  require_memory(static_cast<double>(bytes + block_bytes), "reading it", "use a smaller image");
  Array<std::byte> image(bytes), block(block_bytes);
  const std::size_t across = (width + block_width - 1) / block_width, down = (height + block_height - 1) / block_height;
  for (std::uint32_t i = 0; i < across * down * planes; ++i) {
    const std::size_t left = i % across * block_width, top = i / across % down * block_height,
                      plane = i / (across * down);
    const std::size_t columns = std::min(block_width, width - left), rows = std::min(block_height, height - top);
    const tmsize_t found = (tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(file, i, block.data(), block_bytes);
    if (found < static_cast<tmsize_t>(rows * block_width * part)) fail();
    const std::size_t run = planes == 1 ? columns : 1;  // pixels that lie together in both
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t column = 0; column < columns; column += run) {
        std::memcpy(&image[((top + row) * width + left + column) * pixel + plane * part],
                    &block[(row * block_width + column) * part], run * part);
      }
    }
  }
  return image;
}

ImageFile TiffFile::picture() {
  if (pages_.size() != 1) throw InputError("it is a stack of {} images, where one image should be", pages_.size());
  const Samples samples = read(0);
  const int photometric = tag<std::uint16_t>(file_.get(), TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  if (photometric == PHOTOMETRIC_PALETTE) throw InputError("it has a palette; save it as grey or RGB");
  std::uint16_t extra_count = 0;
  const std::uint16_t* extras = nullptr;
  TIFFGetField(file_.get(), TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
  const bool premultiplied = extra_count > 0 && extras[0] == EXTRASAMPLE_ASSOCALPHA;
  const int channels = samples.shape.channels;
  const auto unit = static_cast<float>(full_scale(samples.shape.type));
  ImageFile file{blank_image(samples.shape.width, samples.shape.height), channels % 2 == 0};
  for (std::size_t i = 0; i < file.image.pixel_count(); ++i) {
    const float* from = &samples.values[i * channels];
    float* to = &file.image.pixels[i * 4];
    to[3] = file.has_alpha ? from[channels - 1] / unit : 1;
    for (int colour = 0; colour < 3; ++colour) {
      const float value = from[channels < 3 ? 0 : colour] / unit;
      to[colour] = (photometric == PHOTOMETRIC_MINISWHITE ? 1 - value : value) * (premultiplied ? 1 : to[3]);
    }
  }
  return file;
}

void TiffFile::fail() const {
  throw InputError("truncated, damaged or no TIFF image: {}", error_.empty() ? "its pixels do not decode" : error_);
}

}  // namespace diffdvr
