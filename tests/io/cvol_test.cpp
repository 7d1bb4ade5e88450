#include <lz4.h>

#include <memory>

#include "io/files.hpp"

namespace diffdvr::test {
namespace {

using Cvol = VolumeFileTest;
enum TypeCode : std::uint8_t { u8, u16, f32 };

std::string first_header(const Size3& size, int type, bool lz4 = false, const Vec3d& spacing = {0.5, 1, 2}) {
  return "cvol" + pack<std::int64_t>({size.x, size.y, size.z}) + pack<double>({spacing.x, spacing.y, spacing.z}) +
         pack<std::int32_t>({type, lz4 ? 1 : 0, 0});
}

std::string second_header(int features, bool lz4 = false, int version = 1) {
  return "CVOL" + pack<std::int32_t>({version}) + pack<float>({1, 6, 2}) +
         pack<std::int32_t>({features, lz4 ? 1 : 0, 0});
}

std::string feature(const std::string& name, const Size3& size, int type, int channels = 1) {
  return pack<std::int32_t>({static_cast<std::int32_t>(name.size())}) + name +
         pack<std::int64_t>({size.x, size.y, size.z}) + pack<std::int32_t>({channels, type});
}

/// Blocks refer to the input before them, which must therefore stay where it is.
class Compressor {
 public:
  std::string blocks(std::string_view bytes) {
    constexpr std::size_t block_bytes = 65536;
    std::string result;
    for (std::size_t at = 0; at < bytes.size(); at += block_bytes) {
      const std::string_view block = bytes.substr(at, block_bytes);
      std::string packed(LZ4_compressBound(block_bytes), '\0');
      const int length = LZ4_compress_fast_continue(stream_.get(), block.data(), packed.data(),
                                                    static_cast<int>(block.size()), static_cast<int>(packed.size()), 1);
      result += pack<std::int32_t>({length}) + packed.substr(0, length);
    }
    return result;
  }

 private:
  std::unique_ptr<LZ4_stream_t, int (*)(LZ4_stream_t*)> stream_{LZ4_createStream(), LZ4_freeStream};
};

/// Shrinks only by referring back one period.
std::vector<std::uint8_t> repeating_noise(std::size_t count, std::size_t period) {
  std::mt19937 random(1);
  std::vector<std::uint8_t> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = i < period ? random() % 256 : values[i - period];
  return values;
}

TEST_F(Cvol, KeepsBytesAsBytes) {
  const Volume volume = read("a.cvol", first_header({2, 3, 4}, u8) + pack(ramp<std::uint8_t>(24, 200)));
  EXPECT_EQ(volume.size, (Size3{2, 3, 4}));
  EXPECT_EQ(volume.spacing, (Vec3d{0.5, 1, 2}));
  EXPECT_EQ(physical_values(volume), ramp(24, 200));
  EXPECT_EQ(bytes_per_voxel(volume), 1U);
  EXPECT_EQ(volume.nominal_range, (Range{0, 255}));
  EXPECT_THAT(volume.warnings, ElementsAre());
}

TEST_F(Cvol, ReadsWordsAndFloats) {
  const Volume words = read("a.cvol", first_header({2, 2, 2}, u16) + pack(ramp<std::uint16_t>(8, 5, 9000)));
  EXPECT_EQ(physical_values(words), ramp(8, 5, 9000));
  EXPECT_EQ(bytes_per_voxel(words), 2U);
  EXPECT_EQ(words.nominal_range, (Range{0, 65535}));
  const Volume floats = read("A.CVOL", first_header({2, 2, 2}, f32) + pack(ramp<float>(8, -1, 0.5)));
  EXPECT_EQ(physical_values(floats), ramp(8, -1, 0.5));
  EXPECT_EQ(floats.nominal_range, (Range{0, 1}));
}

TEST_F(Cvol, Lz4BlocksReferBack) {
  constexpr Size3 size{110, 111, 112};  // 20 blocks and a part
  constexpr std::size_t period = 60000;
  const auto values = repeating_noise(product(size), period);
  const std::string blocks = Compressor().blocks(pack(values));
  ASSERT_LT(blocks.size(), 10 * period) << "blocks that stand alone take a period each";
  EXPECT_EQ(physical_values(read("a.cvol", first_header(size, u8, true) + blocks)),
            std::vector<double>(values.begin(), values.end()));
}

TEST_F(Cvol, SecondLayoutDividesTheWorldSize) {
  const Volume volume = read("a.cvol", second_header(1) + feature("density", {2, 3, 4}, f32) + pack(ramp<float>(24)));
  EXPECT_EQ(volume.size, (Size3{2, 3, 4}));
  EXPECT_EQ(volume.spacing, (Vec3d{0.5, 2, 0.5}));
  EXPECT_EQ(physical_values(volume), ramp(24));
}

TEST_F(Cvol, PicksAFeatureByName) {
  const std::string file = second_header(2) + feature("flow", {2, 2, 2}, f32, 3) + pack(ramp<float>(24)) +
                           feature("heat", {2, 2, 3}, u8) + pack(ramp<std::uint8_t>(12, 7));
  EXPECT_EQ(physical_values(read("a.cvol", file, "heat")), ramp(12, 7));
  EXPECT_THAT(refused("a.cvol", file), HasSubstr(R"(set volume.array, or --array, to one of "flow", "heat")"));
  EXPECT_THAT(refused("a.cvol", file, "cold"), HasSubstr(R"(no feature "cold")"));
  EXPECT_THAT(refused("a.cvol", file, "flow"), HasSubstr("3 channels"));
}

TEST_F(Cvol, OneLz4HistoryRunsThroughAllFeatures) {
  const auto values = repeating_noise(2000, 999);
  const std::string bytes = pack(values);
  Compressor compressor;
  const std::string first = compressor.blocks(std::string_view(bytes).substr(0, 1000));
  const std::string second = compressor.blocks(std::string_view(bytes).substr(1000));
  ASSERT_LT(second.size(), 100U);
  const std::string file =
      second_header(2, true) + feature("a", {10, 10, 10}, u8) + first + feature("b", {10, 10, 10}, u8) + second;
  EXPECT_EQ(physical_values(read("a.cvol", file, "b")), std::vector<double>(values.begin() + 1000, values.end()));
}

TEST_F(Cvol, FourChannelsBecomeColours) {
  const Volume volume = read("a.cvol", second_header(1) + feature("", {2, 2, 2}, u8, 4) + pack(ramp<std::uint8_t>(32)));
  EXPECT_EQ(volume.channels, 4);
  EXPECT_THAT(physical_values(volume), testing::Pointwise(testing::DoubleNear(1e-8), ramp(32, 0, 1.0 / 255)));
}

TEST_F(Cvol, AssumesASpacingWhereTheFileHasNone) {
  const Volume volume = read("a.cvol", first_header({2, 2, 2}, u8, false, {0, 3, -1}) + "12345678");
  EXPECT_EQ(volume.spacing, (Vec3d{1, 3, 1}));
  EXPECT_THAT(volume.warnings, ElementsAre(HasSubstr("spacing of 0 x 3 x -1")));
}

TEST_F(Cvol, SaysTruncatedWhereverTheFileEnds) {
  const std::string voxels = pack(ramp<std::uint8_t>(24));
  const std::string blocks = Compressor().blocks(voxels);
  expect_truncated_at_every_length("plain.cvol", first_header({2, 3, 4}, u8) + voxels);
  expect_truncated_at_every_length("lz4.cvol", first_header({2, 3, 4}, u8, true) + blocks);
  expect_truncated_at_every_length("second.cvol", second_header(1, true) + feature("a", {2, 3, 4}, u8) + blocks);
}

// An InputError that counts the file's bytes shows that memory was not even asked for.
TEST_F(Cvol, HoldsAbsurdSizesAgainstTheFile) {
  // The products of the last two wrap to 0 in 64 bits.
  for (const std::int64_t side : {std::int64_t{5000}, std::int64_t{1} << 22, std::int64_t{1} << 40}) {
    for (const bool lz4 : {false, true}) {
      const Size3 size{side, side, side};
      const auto too_few = HasSubstr(lz4 ? "only 8 compressed bytes" : "only 8 bytes");
      EXPECT_THAT(refused("a.cvol", first_header(size, f32, lz4) + "12345678"), too_few);
      EXPECT_THAT(refused("a.cvol", second_header(2, lz4) + feature("a", size, u8) + "12345678", "b"), too_few);
    }
  }
}

TEST_F(Cvol, NamesWhatIsWrong) {
  const std::string lz4 = first_header({2, 2, 2}, u8, true);
  EXPECT_THAT(refused("a.cvol", "<html></html>"), HasSubstr(R"(it starts with "<htm")"));
  EXPECT_THAT(refused("a.cvol", first_header({2, 2, 2}, 77)), HasSubstr("unknown voxel type 77"));
  EXPECT_THAT(refused("a.cvol", first_header({2, -2, 2}, u8)), HasSubstr("at least 2 voxels a side"));
  EXPECT_THAT(refused("a.cvol", second_header(1, false, 2)), HasSubstr("version 2"));
  EXPECT_THAT(refused("a.cvol", lz4 + pack<std::int32_t>({1 << 30})), HasSubstr("claims a length"));
  EXPECT_THAT(refused("a.cvol", lz4 + pack<std::int32_t>({4, -1})), HasSubstr("does not decompress"));
  EXPECT_THAT(refused("a.cvol", lz4 + Compressor().blocks("123456789")), HasSubstr("more voxels than the header"));
}

}  // namespace
}  // namespace diffdvr::test
