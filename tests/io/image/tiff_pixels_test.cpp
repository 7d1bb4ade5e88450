// The ways in which a TIFF stores its pixels, and what its samples stand for.
#include <tiffio.h>

#include <random>

#include "io/image/image_stack.hpp"
#include "io/image/tiff_bytes.hpp"
#include "io/stream/file.hpp"

namespace diffdvr::test {
namespace {

using testing::FloatNear;
using testing::IsEmpty;
using testing::Pointwise;
using Floats = std::vector<float>;

class TiffPixels : public TiffTest {
 protected:
  std::vector<double> values(const std::vector<TiffPage>& pages, std::endian endian = std::endian::little) const {
    return physical_values(read("a.tif", tiff_bytes(pages, endian)));
  }

  /// Of one pixel.
  ImageFile picture(TiffPage page) const {
    page.tags.insert({{TIFFTAG_IMAGEWIDTH, {1}}, {TIFFTAG_IMAGELENGTH, {1}}});
    return read_image(write("a.tif", {page}));
  }
};

/// Rows of three samples, from the highest bit down.
std::string packed_rows(const std::vector<double>& values, std::uint32_t bits) {
  std::string bytes;
  for (std::size_t i = 0, at = 0; i < values.size(); ++i) {
    if (i % 3 == 0) at = 8 * bytes.size();
    for (std::uint32_t bit = bits; bit-- > 0; ++at) {
      bytes.resize(at / 8 + 1);
      bytes.back() =
          static_cast<char>(bytes.back() | (static_cast<std::int64_t>(values[i]) >> bit & 1) << (7 - at % 8));
    }
  }
  return bytes;
}

TEST_F(TiffPixels, IntegersOfEveryWidthAreUnpacked) {
  std::mt19937 random(1);
  for (std::uint32_t bits = 1; bits <= 16; ++bits) {
    for (const std::uint32_t format : {SAMPLEFORMAT_UINT, SAMPLEFORMAT_INT}) {
      std::vector<double> expected(12);
      for (double& value : expected)
        value = static_cast<double>(random() % (1U << bits)) - (format == SAMPLEFORMAT_INT ? 1U << (bits - 1) : 0);
      std::vector<TiffPage> pages(2, {{{TIFFTAG_BITSPERSAMPLE, {bits}}, {TIFFTAG_SAMPLEFORMAT, {format}}}});
      pages[0].blocks = {packed_rows({expected.begin(), expected.begin() + 6}, bits)};
      pages[1].blocks = {packed_rows({expected.begin() + 6, expected.end()}, bits)};
      EXPECT_EQ(values(pages, std::endian::big), expected) << bits << " bits of format " << format;
    }
  }
}

TEST_F(TiffPixels, HalfFloatsAreReadInEitherByteOrder) {
  for (const std::endian endian : {std::endian::little, std::endian::big}) {
    const TiffPage page{{{TIFFTAG_BITSPERSAMPLE, {16}}, {TIFFTAG_SAMPLEFORMAT, {SAMPLEFORMAT_IEEEFP}}},
                        {pack<std::uint16_t>({0x3c00, 0xc000, 0x3400, 0x7bff, 0, 1}, endian)}};
    EXPECT_THAT(values({page, page}, endian),
                ElementsAre(1, -2, 0.25, 65504, 0, 0x1p-24, 1, -2, 0.25, 65504, 0, 0x1p-24));
  }
}

TEST_F(TiffPixels, ImageDepthInStripsIsReadWhereverTheyLie) {
  TiffPage page{
      {{TIFFTAG_IMAGEDEPTH, {3}}, {TIFFTAG_ROWSPERSTRIP, {1}}, {TIFFTAG_COMPRESSION, {COMPRESSION_PACKBITS}}}};
  for (int row = 0; row < 6; ++row) page.blocks.push_back('\2' + pack(ramp<std::uint8_t>(3, 3 * row)));
  EXPECT_EQ(values({page}), ramp(18));
  EXPECT_EQ(values({page}, std::endian::big), ramp(18));
  EXPECT_THAT(ImageStack({scratch / "a.tif"}).read(1), testing::ElementsAreArray(ramp<float>(6, 6)));
  page.blocks.pop_back();
  EXPECT_THAT(fault({write("b.tif", {page})}), HasSubstr("its ImageDepth is 3, which its 5 strips do not fit"));
}

TEST_F(TiffPixels, ImageDepthInDeepTilesIsRead) {
  std::string tiles(std::size_t{4} * 256, '\0');
  for (int i = 0; i < 18; ++i) tiles[i / 6 * 256 + i / 3 % 2 * 16 + i % 3] = static_cast<char>(i);
  EXPECT_EQ(values({{{{TIFFTAG_IMAGEDEPTH, {3}},
                      {TIFFTAG_TILEDEPTH, {2}},
                      {TIFFTAG_TILEWIDTH, {16}},
                      {TIFFTAG_TILELENGTH, {16}}},
                     {tiles.substr(0, 512), tiles.substr(512)}}}),
            ramp(18));
}

TEST_F(TiffPixels, ImagesAfterTheOnlyDirectoryAreRead) {
  const std::string pixels = pack(ramp<std::uint8_t>(18));
  EXPECT_EQ(values({{{}, {pixels}, R"({"shape": [3, 2, 3], "truncated": true})"}}), ramp(18));
  EXPECT_EQ(values({{{{33629, {0, 0, 0}}}, {pixels}}}), ramp(18));
  EXPECT_THAT(read_volume({scratch / "a.tif"}).warnings, ElementsAre(HasSubstr("MetaMorph")));
  EXPECT_THAT(fault({write("b.tif", {{{}, {pixels}, R"({"shape": [300, 2, 3], "truncated": true})"}})}),
              HasSubstr("truncated"));
}

TEST_F(TiffPixels, OnlyASampleThatIsCalledAlphaIsAlpha) {
  TiffPage page{{{TIFFTAG_PHOTOMETRIC, {PHOTOMETRIC_RGB}}, {TIFFTAG_SAMPLESPERPIXEL, {4}}},
                {pack<std::uint8_t>({51, 102, 0, 153})}};
  const auto expect = [&](bool has_alpha, const Floats& pixel) {
    const ImageFile file = picture(page);
    EXPECT_EQ(file.has_alpha, has_alpha);
    EXPECT_THAT(file.image.pixels, Pointwise(FloatNear(1e-7), pixel));
  };
  expect(true, {0.12, 0.24, 0, 0.6});  // with no ExtraSamples at all
  page.tags[TIFFTAG_EXTRASAMPLES] = {EXTRASAMPLE_UNSPECIFIED};
  expect(false, {0.2, 0.4, 0, 1});
  page.tags[TIFFTAG_EXTRASAMPLES] = {EXTRASAMPLE_ASSOCALPHA};
  expect(true, {0.2, 0.4, 0, 0.6});
  page.tags[TIFFTAG_PHOTOMETRIC] = {PHOTOMETRIC_MINISBLACK};
  page.tags[TIFFTAG_EXTRASAMPLES] = {EXTRASAMPLE_UNASSALPHA, EXTRASAMPLE_UNSPECIFIED, EXTRASAMPLE_UNSPECIFIED};
  expect(true, {0.08, 0.08, 0.08, 0.4});
  EXPECT_THAT(ImageStack({scratch / "a.tif"}).read(0), ElementsAre(51));
}

TEST_F(TiffPixels, FurtherSamplesOfAGreyStackAreArrays) {
  const TiffPage page{{{TIFFTAG_SAMPLESPERPIXEL, {2}}, {TIFFTAG_EXTRASAMPLES, {EXTRASAMPLE_UNSPECIFIED}}},
                      {pack(ramp<std::uint8_t>(12, 5))}};
  const auto path = write("a.tif", {page, page});
  EXPECT_THAT(slices_of({path}), ElementsAre(5, 5));
  EXPECT_THAT(read_volume({path}).warnings, ElementsAre(HasSubstr("2 samples, and the first is read")));
  EXPECT_THAT(slices_of({.path = path, .array = "2"}), ElementsAre(6, 6));
  EXPECT_THAT(read_volume({.path = path, .array = "2"}).warnings, IsEmpty());
}

TEST_F(TiffPixels, APictureIsScaledByItsBitsAndTakesItsPalette) {
  EXPECT_THAT(picture({{{TIFFTAG_BITSPERSAMPLE, {1}}}, {"\x80"}}).image.pixels, ElementsAre(1, 1, 1, 1));
  EXPECT_THAT(
      picture({{{TIFFTAG_BITSPERSAMPLE, {4}}, {TIFFTAG_PHOTOMETRIC, {PHOTOMETRIC_MINISWHITE}}}, {"0"}}).image.pixels,
      Pointwise(FloatNear(1e-7), Floats{0.8, 0.8, 0.8, 1}));
  const TiffPage indexed{{{TIFFTAG_BITSPERSAMPLE, {1}},
                          {TIFFTAG_PHOTOMETRIC, {PHOTOMETRIC_PALETTE}},
                          {TIFFTAG_COLORMAP, {0, 65535, 0, 13107, 0, 0}}},
                         {"\x80\x80"}};
  EXPECT_THAT(picture(indexed).image.pixels, Pointwise(FloatNear(1e-7), Floats{1, 0.2, 0, 1}));
  EXPECT_THAT(read_volume({write("b.tif", {indexed, indexed})}).warnings, ElementsAre(HasSubstr("palette")));
}

TEST_F(TiffPixels, YCbCrBecomesRgb) {
  // The colour of (200, 100, 50), by ITU-R BT.601.
  const ImageFile plain = picture(
      {{{TIFFTAG_PHOTOMETRIC, {PHOTOMETRIC_YCBCR}}, {TIFFTAG_SAMPLESPERPIXEL, {3}}, {TIFFTAG_YCBCRSUBSAMPLING, {1, 1}}},
       {pack<std::uint8_t>({124, 86, 182})}});
  const Floats orange{200.0 / 255, 100.0 / 255, 50.0 / 255, 1};
  EXPECT_THAT(plain.image.pixels, Pointwise(FloatNear(0.01), orange));

  TIFF* file = TIFFOpen((scratch / "b.tif").c_str(), "w");
  for (const auto& [tag, value] : {std::pair{TIFFTAG_IMAGEWIDTH, 21},
                                   {TIFFTAG_IMAGELENGTH, 40},
                                   {TIFFTAG_BITSPERSAMPLE, 8},
                                   {TIFFTAG_SAMPLESPERPIXEL, 3},
                                   {TIFFTAG_COMPRESSION, COMPRESSION_JPEG},
                                   {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_YCBCR},
                                   {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
                                   {TIFFTAG_ROWSPERSTRIP, 16},
                                   {TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB}})
    TIFFSetField(file, tag, value);
  for (int row = 0; row < 40; ++row) {
    std::vector<std::uint8_t> line(63);
    for (std::size_t i = 0; i < line.size() && row < 16; ++i) line[i] = 200 >> i % 3;
    TIFFWriteScanline(file, line.data(), row, 0);
  }
  TIFFClose(file);
  const Image image = read_image(scratch / "b.tif").image;
  EXPECT_THAT(Floats(image.at(19, 2), image.at(20, 2)), Pointwise(FloatNear(0.02), orange));
  EXPECT_THAT(Floats(image.at(19, 38), image.at(20, 38)), Pointwise(FloatNear(0.02), Floats{0, 0, 0, 1}));

  std::string bytes = read_file(scratch / "b.tif");
  bytes.replace(bytes.find("\xff\xda") + 16, 2, "\xff\xd9");  // the first strip ends early
  EXPECT_THAT(refusal([&] { read_image(scratch.write("c.tif", bytes)); }), HasSubstr("Corrupt JPEG"));
}

TEST_F(TiffPixels, WhatCannotBeReadIsNamed) {
  const auto refusal_of = [&](int tag, std::uint32_t value) {
    return refusal([&] { picture({{{tag, {value}}}, {"12345678"}}); });
  };
  EXPECT_THAT(refusal_of(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_SEPARATED), HasSubstr("CMYK"));
  EXPECT_THAT(refusal_of(TIFFTAG_BITSPERSAMPLE, 24), HasSubstr("integers of 24 bits"));
  EXPECT_THAT(refusal_of(TIFFTAG_COMPRESSION, 33005), HasSubstr("JPEG 2000"));
  EXPECT_THAT(refusal_of(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP), HasSubstr("floats of 8 bits"));
}

}  // namespace
}  // namespace diffdvr::test
