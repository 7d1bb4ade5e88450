#include <gmock/gmock.h>
#include <tiffio.h>

#include <numeric>

#include "io/image/image_stack.hpp"
#include "io/stream/file.hpp"
#include "io/volume/npy/npy.hpp"
#include "support/scratch.hpp"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#include <stb_image_write.h>

namespace diffdvr {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::ElementsAreArray;
using testing::HasSubstr;

constexpr int width = 20, height = 5, area = width * height;

template <class T>
std::vector<T> ramp(int first, int count = area) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), static_cast<T>(first));
  return values;
}

/// Two pages that count up from `first`, in strips of two rows or in tiles.
template <class T>
void write_pages(const fs::path& path, const char* mode, int compression, bool tiled, int first) {
  TIFF* file = TIFFOpen(path.c_str(), mode);
  for (int page = 0; page < 2; ++page) {
    TIFFSetField(file, TIFFTAG_IMAGEWIDTH, width);
    TIFFSetField(file, TIFFTAG_IMAGELENGTH, height);
    TIFFSetField(file, TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * sizeof(T)));
    TIFFSetField(file, TIFFTAG_SAMPLEFORMAT, std::is_integral_v<T> ? SAMPLEFORMAT_UINT : SAMPLEFORMAT_IEEEFP);
    TIFFSetField(file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(file, TIFFTAG_COMPRESSION, compression);
    TIFFSetField(file, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, tiled ? 16 : 2);
    if (tiled) TIFFSetField(file, TIFFTAG_TILEWIDTH, 16);
    for (int row = 0; !tiled && row < height; ++row)
      TIFFWriteScanline(file, ramp<T>(first + page * area + row * width).data(), row, 0);
    for (int left = 0; tiled && left < width; left += 16) {
      std::vector<T> tile;
      for (int row = 0; row < 16; ++row)
        std::ranges::copy(ramp<T>(first + page * area + row * width + left, 16), std::back_inserter(tile));
      TIFFWriteTile(file, tile.data(), left, 0, 0, 0);
    }
    TIFFWriteDirectory(file);
  }
  TIFFClose(file);
}

void expect_pages(const fs::path& path, int first) {
  ImageStack stack({path});
  ASSERT_EQ(stack.size(), 2);
  for (const int page : {1, 0}) EXPECT_THAT(stack.read(page), ElementsAreArray(ramp<float>(first + page * area)));
}

TEST(ImageStack, ReadsTiffInEveryLayout) {
  const test::Scratch scratch;
  const fs::path path = scratch / "a.TIF";
  write_pages<std::uint8_t>(path, "w", COMPRESSION_PACKBITS, false, 3);
  expect_pages(path, 3);
  write_pages<std::uint32_t>(path, "w8", COMPRESSION_ADOBE_DEFLATE, true, 1'000'000);
  expect_pages(path, 1'000'000);
  write_pages<float>(path, "wb", COMPRESSION_NONE, true, -50);
  expect_pages(path, -50);
  write_pages<std::uint16_t>(path, "wb", COMPRESSION_LZW, false, 60'000);
  expect_pages(path, 60'000);
  EXPECT_THAT(test::refusal([&] { read_image(path); }), HasSubstr("stack of 2"));
  const std::string bytes = read_file(path);
  for (const std::size_t length : {std::size_t{3}, bytes.size() / 4, bytes.size() * 3 / 4}) {
    EXPECT_THAT(test::refusal([&] { image_shapes(scratch.write("cut.tif", bytes.substr(0, length))); }),
                HasSubstr("truncated"));
  }
}

TEST(ImageStack, ReadsImagesThatImageJLeavesUndescribed) {
  const test::Scratch scratch;
  const auto write = [&](const char* description) {
    TIFF* file = TIFFOpen((scratch / "a.tif").c_str(), "wb");
    TIFFSetField(file, TIFFTAG_IMAGEWIDTH, width);
    TIFFSetField(file, TIFFTAG_IMAGELENGTH, height);
    TIFFSetField(file, TIFFTAG_BITSPERSAMPLE, 16);
    TIFFSetField(file, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(file, TIFFTAG_IMAGEDESCRIPTION, description);
    TIFFWriteEncodedStrip(file, 0, ramp<std::uint16_t>(300, 2 * area).data(), tmsize_t{4} * area);
    TIFFClose(file);
    return scratch / "a.tif";
  };
  expect_pages(write("ImageJ=1.54\nimages=2\n"), 300);
  EXPECT_THAT(test::refusal([&] { image_shapes(write("ImageJ=1.54\nimages=9\n")); }), HasSubstr("truncated"));
  const Image image = read_image(write("")).image;
  EXPECT_THAT(std::vector(image.at(1, 1), image.at(2, 1)),
              ElementsAre(321.0F / 65535, 321.0F / 65535, 321.0F / 65535, 1));
}

TEST(ImageStack, ReadsNpyInEitherOrder) {
  const test::Scratch scratch;
  write_npy(scratch / "c.npy", ramp<float>(7, 2 * area), {2, height, width});
  expect_pages(scratch / "c.npy", 7);
  std::vector<float> columns(std::size_t{2} * area);
  for (int i = 0; i < 2 * area; ++i)
    columns[(i % width * height + i / width % height) * 2 + i / area] = static_cast<float>(i);
  write_npy(scratch / "f.npy", columns, {2, height, width});
  std::string bytes = read_file(scratch / "f.npy");
  expect_pages(scratch.write("f.npy", bytes.replace(bytes.find("False"), 5, "True ")), 0);
}

TEST(ImageStack, ListsFilesInNaturalOrder) {
  const test::Scratch scratch;
  for (const char* name : {"p10.png", "p9.png", "p011.png", "pa.png", "._p1.png", "notes.txt"})
    scratch.write(name, "x");
  EXPECT_THAT(image_files(scratch / "p%04d.png"),
              ElementsAre(scratch / "p9.png", scratch / "p10.png", scratch / "p011.png"));
  EXPECT_EQ(image_files(scratch.path()).size(), 4);
  EXPECT_EQ(image_files(scratch / "p*.png").size(), 4);
  EXPECT_THAT(image_files(scratch / "*1*1*.png"), ElementsAre(scratch / "p011.png"));
  EXPECT_THAT(test::refusal([&] { image_files(scratch / "q%d.png"); }), HasSubstr("not found"));
}

TEST(ImageStack, ReadsJpegUnlessItIsCutShort) {
  const test::Scratch scratch;
  const fs::path path = scratch / "a.jpg";
  stbi_write_jpg(path.c_str(), width, height, 1, std::vector<std::uint8_t>(area, 200).data(), 100);
  EXPECT_THAT(ImageStack({path}).read(0), testing::Each(200));
  const std::string bytes = read_file(path);
  EXPECT_THAT(test::refusal([&] { read_image(scratch.write("b.jpg", bytes.substr(0, bytes.size() - 4))); }),
              HasSubstr("truncated"));
}

}  // namespace
}  // namespace diffdvr
