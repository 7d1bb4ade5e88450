// Every way to store a pixel gives its value, and a damaged stream gives an error.
#ifdef DIFFDVR_HAS_CHARLS
#include <charls/charls.h>
#endif
#ifdef DIFFDVR_HAS_OPENJPEG
#include <openjpeg.h>
#endif

#include "io/dicom/dicom_files.hpp"
#include "io/dicom/streams.hpp"
#include "io/stream/file.hpp"

namespace diffdvr::test {
namespace {

constexpr int side = 8;

using Samples = std::vector<int>;

Samples masked(Samples samples, int precision) {
  for (int& sample : samples) sample &= (1 << precision) - 1;
  return samples;
}

#ifdef DIFFDVR_HAS_CHARLS
std::string jpeg_ls(const Samples& samples, int precision) {
  const Samples bits = masked(samples, precision);
  const charls::frame_info frame{side, side, precision, 1};
  const std::string source =
      precision <= 8 ? pack<std::uint8_t>({bits.begin(), bits.end()}) : pack<std::uint16_t>({bits.begin(), bits.end()});
  charls::jpegls_encoder encoder;
  std::string stream(encoder.frame_info(frame).estimated_destination_size(), '\0');
  stream.resize(encoder.destination(stream).encode(source));
  return stream;
}
#endif

#ifdef DIFFDVR_HAS_OPENJPEG
std::string jpeg_2000(const Samples& samples, int precision, bool has_sign, OPJ_CODEC_FORMAT format) {
  opj_image_cmptparm_t grey{.dx = 1, .dy = 1, .w = side, .h = side, .prec = 1U * precision, .sgnd = has_sign};
  opj_image_t* image = opj_image_create(1, &grey, OPJ_CLRSPC_GRAY);
  image->x1 = image->y1 = side;
  const int sign = has_sign ? 1 << (precision - 1) : 0;
  std::ranges::transform(masked(samples, precision), image->comps->data,
                         [&](int bits) { return (bits ^ sign) - sign; });
  opj_cparameters_t settings;
  opj_set_default_encoder_parameters(&settings);
  settings.numresolution = 2;
  const Scratch scratch;
  opj_codec_t* codec = opj_create_compress(format);
  opj_stream_t* file = opj_stream_create_default_file_stream((scratch / "a").string().c_str(), OPJ_FALSE);
  EXPECT_TRUE(opj_setup_encoder(codec, &settings, image) && opj_start_compress(codec, image, file) &&
              opj_encode(codec, file) && opj_end_compress(codec, file));
  opj_stream_destroy(file);
  opj_destroy_codec(codec);
  opj_image_destroy(image);
  return read_file(scratch / "a");
}
#endif

struct Codec {
  const char *name, *syntax;
  std::string (*encode)(const Samples&, int precision);
  bool knows_sign = false;
};

void PrintTo(const Codec& codec, std::ostream* out) { *out << codec.name; }

constexpr const char *rle_syntax = "1.2.840.10008.1.2.5", *lossless_syntax = "1.2.840.10008.1.2.4.57";

const Codec codecs[] = {
    {"rle", rle_syntax, [](const Samples& samples, int bits) { return rle(masked(samples, bits)); }},
    {"jpeg", lossless_syntax, [](const Samples& samples, int bits) { return lossless_jpeg(samples, side, bits); }},
#ifdef DIFFDVR_HAS_CHARLS
    {"jpeg_ls", "1.2.840.10008.1.2.4.80", jpeg_ls},
#endif
#ifdef DIFFDVR_HAS_OPENJPEG
    {"jpeg_2000", "1.2.840.10008.1.2.4.90",
     [](const Samples& samples, int bits) { return jpeg_2000(samples, bits, false, OPJ_CODEC_J2K); }},
    {"signed_jp2", "1.2.840.10008.1.2.4.90",
     [](const Samples& samples, int bits) { return jpeg_2000(samples, bits, true, OPJ_CODEC_JP2); }, true},
#endif
};

/// With both ends of the range.
Samples noise(int bits, bool has_sign) {
  std::mt19937 random(bits);
  const int least = has_sign ? -(1 << (bits - 1)) : 0;
  Samples samples{least, least + (1 << bits) - 1, least};
  while (samples.size() < side * side) samples.push_back(least + static_cast<int>(random() % (1U << bits)));
  return samples;
}

Elements two_frames(int bits, bool has_sign, int width = side) {
  return {{frames, "2"},
          {rows, word(side)},
          {columns, word(width)},
          {bits_stored, word(bits)},
          {high_bit, word(bits - 1)},
          {is_signed, word(has_sign)}};
}

std::vector<double> twice(const Samples& samples) {
  std::vector<double> values(samples.begin(), samples.end());
  values.insert(values.end(), samples.begin(), samples.end());
  return values;
}

class Compressed : public Dicom, public testing::WithParamInterface<Codec> {
 protected:
  static std::string file(const Elements& header, const std::vector<std::string>& fragments) {
    return compressed(GetParam().syntax, header, fragments);
  }
};

INSTANTIATE_TEST_SUITE_P(, Compressed, testing::ValuesIn(codecs), [](const auto& each) { return each.param.name; });

TEST_P(Compressed, PixelsKeepTheirSignAtAnyNumberOfBits) {
  for (int bits = 4; bits <= 16; ++bits) {
    for (const bool has_sign : {false, true}) {
      const Samples samples = noise(bits, has_sign);
      // Writers give the stream either the bits stored or all 16, and then may leave the upper ones 0.
      for (const std::string& stream :
           {GetParam().encode(samples, bits), GetParam().encode(samples, 16),
            GetParam().encode(GetParam().knows_sign ? samples : masked(samples, bits), 16)}) {
        ASSERT_EQ(physical_values(read("a.dcm", file(two_frames(bits, has_sign), {stream, stream}))), twice(samples))
            << bits << (has_sign ? " signed" : " unsigned");
      }
    }
  }
}

TEST_P(Compressed, AStreamThatIsCutOrOfAnotherSizeIsRefused) {
  const std::string stream = GetParam().encode(noise(12, true), 12);
  for (std::size_t length = 0; length + 4 < stream.size(); ++length) {
    ASSERT_THAT(refused("a.dcm", file(two_frames(12, true), {stream, stream.substr(0, length)})), HasSubstr("damaged"))
        << length;
  }
  for (const int width : {side - 1, side + 1})
    EXPECT_THAT(refused("a.dcm", file(two_frames(12, true, width), {stream, stream})), HasSubstr("damaged"));
  expect_truncated_at_every_length("a.dcm", file(two_frames(12, true), {stream, stream}));
}

TEST_P(Compressed, DamageIsReadOrRefusedButNeverFatal) {
  const std::string stream = GetParam().encode(noise(12, true), 12);
  std::mt19937 random(1);
  int refusals = 0;
  for (std::size_t at = 0; at < stream.size(); ++at) {
    std::string damaged = stream;
    damaged[at] = static_cast<char>(damaged[at] ^ (1 + random() % 255));
    try {
      read("a.dcm", file(two_frames(12, true), {damaged, stream}));
    } catch (const InputError&) {
      ++refusals;
    }
  }
  EXPECT_GT(refusals, 10);
}

TEST_F(Dicom, LosslessJpegHasEveryPredictorAndRestartsAndFragments) {
  const Samples samples = noise(16, false);
  for (int predictor = 1; predictor <= 7; ++predictor) {
    const std::string whole = lossless_jpeg(samples, side, 16, predictor);
    const std::string strips = lossless_jpeg(samples, side, 16, predictor, 3);
    const std::string file =
        compressed(lossless_syntax, two_frames(16, false), {whole.substr(0, 60), whole.substr(60), strips});
    EXPECT_EQ(physical_values(read("a.dcm", file)), twice(samples)) << predictor;
  }
}

TEST_F(Dicom, LossyJpegIsDecodedUnlessItsBlocksAreMissing) {
  for (const int bits : {8, 12}) {
    Samples samples;
    for (int i = 0; i < 2 * side * side; ++i) samples.push_back(i / side % 2 == 0 ? 100 : -3);
    const std::string stream = lossy_jpeg({100, (1 << bits) - 3}, bits);
    const auto file = [&](const std::string& second) {
      return compressed("1.2.840.10008.1.2.4.51", two_frames(bits, true, 2 * side), {stream, second});
    };
    EXPECT_EQ(physical_values(read("a.dcm", file(stream))), twice(samples));
    EXPECT_THAT(refused("a.dcm", file(std::string(stream).erase(stream.size() - 4, 2))), HasSubstr("last pixel"));
  }
}

TEST_F(Dicom, DamageToTheElementOfCompressedPixelsIsRefused) {
  const std::string stream = rle(noise(12, false));
  const std::string sound = compressed(rle_syntax, two_frames(12, false), {stream, stream});
  const std::size_t element = sound.find(word(pixels >> 16) + word(pixels));
  // Its tag, and the tags and lengths of its first items.
  for (const std::size_t at : {1, 2, 12, 14, 16, 19, 21, 24, 27}) {
    std::string damaged = sound;
    damaged[element + at] ^= 0x66;
    EXPECT_THAT(refused("a.dcm", damaged), HasSubstr("damaged")) << at;
  }
}

TEST_F(Dicom, AnUnknownCompressionIsNamed) {
  EXPECT_THAT(refused("a.dcm", compressed("1.2.840.10008.1.2.4.999", {}, {"ab"})),
              HasSubstr("1.2.840.10008.1.2.4.999"));
}

TEST_F(Dicom, BitsBesideTheStoredOnesAreIgnored) {
  const std::string frame = words({0xffff, 0x8000, 0x7ff3, 0x0010, 0x000f, 0xfff0});
  Elements header{{frames, "2"}, {bits_stored, word(12)}, {pixels, frame + frame}};
  EXPECT_EQ(physical_values(read("a.dcm", dicom(header))), twice({-1, -2048, 2047, 1, 0, -1}));
  header[high_bit] = word(11);
  EXPECT_EQ(physical_values(read("a.dcm", dicom(header))), twice({-1, 0, -13, 16, 15, -16}));
}

TEST_F(Dicom, FloatsAreRead) {
  const Elements floats{{frames, "2"}, {bits_allocated, word(32)}, {0x7fe00008, pack(ramp<float>(12, -1, 0.25))}};
  EXPECT_EQ(physical_values(read("a.dcm", dicom(floats))), ramp(12, -1, 0.25));
  expect_truncated_at_every_length("a.dcm", dicom(floats));
  const Elements doubles{{frames, "2"}, {bits_allocated, word(64)}, {0x7fe00009, pack(ramp(12, -1, 0.25))}};
  EXPECT_EQ(physical_values(read("a.dcm", dicom(doubles))), ramp(12, -1, 0.25));
}

TEST_F(Dicom, FramesThatTheHeaderDoesNotCountAreNamed) {
  EXPECT_THAT(read("a.dcm", dicom({{frames, "2"}, {pixels, counting(0, 18)}})).warnings,
              Contains(HasSubstr("more pixels")));
}

}  // namespace
}  // namespace diffdvr::test
