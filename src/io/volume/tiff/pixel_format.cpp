#include "io/volume/tiff/pixel_format.hpp"

#include "io/volume/tiff/tiff_handle.hpp"

namespace diffdvr {
namespace {

ScalarType sample_type(int bits, int format) {
  using enum ScalarType;
  if (format == SAMPLEFORMAT_COMPLEXINT || format == SAMPLEFORMAT_COMPLEXIEEEFP)
    throw InputError("its pixels are complex numbers; save their magnitude");
  const bool is_float = format == SAMPLEFORMAT_IEEEFP, sign = format == SAMPLEFORMAT_INT;
  // Writers disagree on the byte order of 24 bits.
  if (bits != 32 && bits != 64 && (bits > 16 || bits < (is_float ? 16 : 1))) {
    throw InputError(
        "its samples are {} of {} bits; save integers of 1 to 16, 32 or 64 bits, or floats of 16, 32 or 64",
        is_float ? "floats" : "integers", bits);
  }
  if (is_float) return bits == 64 ? f64 : f32;
  if (bits <= 8) return sign ? i8 : u8;
  if (bits <= 16) return sign ? i16 : u16;
  if (bits == 32) return sign ? i32 : u32;
  return sign ? i64 : u64;
}

/// TIFF 6.0, section 8: a sample beyond the colours is alpha only if ExtraSamples says so.
void assign_samples(const TiffHandle& file, PixelFormat& format) {
  const int samples = format.shape.channels;
  if (samples == 1) return;
  if (file.stored_count(TIFFTAG_EXTRASAMPLES) == 0) {  // writers that leave it out mean grey or RGB, then alpha
    format.colours = samples == 3 || samples == 4 || format.photometric == PHOTOMETRIC_RGB ? 3 : 1;
    if (samples == format.colours + 1) format.alpha = format.colours;
  } else {
    format.colours = format.photometric == PHOTOMETRIC_RGB || format.photometric == PHOTOMETRIC_YCBCR ? 3 : 1;
  }
  if (format.colours > samples) throw InputError("damaged: its RGB pixels have {} samples", samples);
  std::uint16_t count = 0;
  const std::uint16_t* extras = nullptr;
  TIFFGetField(file.get(), TIFFTAG_EXTRASAMPLES, &count, &extras);
  for (int i = 0; i < count && !format.alpha; ++i) {
    const int sample = samples - count + i;
    if (extras[i] == EXTRASAMPLE_UNSPECIFIED || sample < format.colours) continue;
    format.alpha = sample;
    format.is_premultiplied = extras[i] == EXTRASAMPLE_ASSOCALPHA;
  }
}

std::string colour_space_name(int photometric) {
  switch (photometric) {
    case PHOTOMETRIC_SEPARATED: return "CMYK";
    case PHOTOMETRIC_CIELAB:
    case PHOTOMETRIC_ICCLAB:
    case PHOTOMETRIC_ITULAB: return "Lab";
    case PHOTOMETRIC_CFA: return "a camera's raw mosaic";
    default: return fmt::format("of PhotometricInterpretation {}", photometric);
  }
}

}  // namespace

PixelFormat pixel_format(const TiffHandle& file) {
  PixelFormat format;
  format.bits = file.tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1);
  format.photometric = file.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  format.shape =
      checked_shape(file.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH, 0), file.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH, 0),
                    file.tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1),
                    sample_type(format.bits, file.tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT)));
  constexpr std::uint32_t greatest_depth = 32768;
  const auto depth = file.tag<std::uint32_t>(TIFFTAG_IMAGEDEPTH, 1);
  if (depth > greatest_depth) throw InputError("its ImageDepth is {}; a side is 1 to {}", depth, greatest_depth);
  format.depth = std::max(1, static_cast<int>(depth));
  assign_samples(file, format);
  return format;
}

void require_decodable(const TiffHandle& file, const PixelFormat& format) {
  if (format.photometric > PHOTOMETRIC_PALETTE && format.photometric != PHOTOMETRIC_YCBCR) {
    throw InputError("its pixels are {}, neither grey nor RGB; save it as one of those",
                     colour_space_name(format.photometric));
  }
  if (file.tag<std::uint16_t>(TIFFTAG_ORIENTATION, 1) > ORIENTATION_BOTLEFT)
    throw InputError("its orientation tag swaps rows and columns; save it upright");
  const auto compression = file.tag<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
  if (TIFFIsCODECConfigured(compression) != 0) return;
  const bool is_jpeg_2000 = compression == COMPRESSION_JP2000 || (compression >= 33003 && compression <= 33005);
  throw InputError("libtiff cannot decode its compression, number {}{}; save it with LZW or Deflate, or with none",
                   compression, is_jpeg_2000 ? " (JPEG 2000)" : "");
}

}  // namespace diffdvr
