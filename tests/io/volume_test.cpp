#include <cmath>
#include <limits>

#include "io/files.hpp"
#include "io/stream/file.hpp"
#include "io/volume/npy/npy.hpp"
#include "io/volume/synthetic.hpp"

namespace diffdvr::test {
namespace {

class Npy : public VolumeFileTest {
 protected:
  template <class T>
  void expect_exact(const std::string& code, double first, double step, std::size_t stored_bytes) const {
    for (const std::endian endian : {std::endian::little, std::endian::big}) {
      const std::string dtype = (endian == std::endian::big ? ">" : "<") + code;
      const Volume volume = read("a.npy", npy(dtype, "(4, 3, 2)", pack(ramp<T>(24, first, step), endian)));
      EXPECT_EQ(volume.size, (Size3{2, 3, 4}));
      EXPECT_EQ(physical_values(volume), ramp(24, first, step)) << dtype;
      EXPECT_EQ(bytes_per_voxel(volume), stored_bytes) << dtype;
    }
  }
};

TEST_F(Npy, NarrowTypesAreNotWidened) {
  expect_exact<std::uint8_t>("u1", 2, 11, 1);
  expect_exact<std::int8_t>("i1", -128, 11, 1);
  expect_exact<std::uint16_t>("u2", 8, 2849, 2);
  expect_exact<std::int16_t>("i2", 32767, -2849, 2);
}

TEST_F(Npy, WideTypesBecomeFloats) {
  expect_exact<std::uint32_t>("u4", 0, 70001, 4);
  expect_exact<std::int32_t>("i4", -800000, 70001, 4);
  expect_exact<std::uint64_t>("u8", 0, 0x1p59, 4);
  expect_exact<std::int64_t>("i8", -0x1p62, 0x1p58, 4);
  expect_exact<float>("f4", -1, 0.125, 4);
  expect_exact<double>("f8", -1, 0.125, 4);
}

TEST_F(Npy, KeepsDetailThatPlainFloatsWouldLose) {
  expect_exact<std::uint32_t>("u4", 4e9, 1, 4);
  expect_exact<double>("f8", 101325, 0x1p-20, 4);
  expect_exact<double>("f8", 0, 0x1p200, 4);
  expect_exact<double>("f8", 0, 0x1p-200, 4);
}

TEST_F(Npy, AHugeFillValueDrownsNothingInSilence) {
  const auto with = [](double fill) { return npy("<f8", "(2, 2, 2)", pack<double>({fill, 0, 0, 0, 0, 1, 2, 3e20})); };
  EXPECT_THAT(read("a.npy", with(1e37)).warnings, testing::IsEmpty());
  EXPECT_THAT(read("a.npy", with(-1e50)).warnings, ElementsAre(HasSubstr("2 voxels lose their digits")));
  for (const double fill : {-1.7e308, 2e100})
    EXPECT_THAT(refused("a.npy", with(fill)), HasSubstr("values beyond 1e+100"));
}

TEST_F(Npy, RefusesValuesTooSmallToDivideBy) {
  EXPECT_THAT(refused("a.npy", npy("<f8", "(2, 2, 2)", pack(ramp(8, 0, 1e-320)))), HasSubstr("less than 1e-100"));
}

TEST_F(Npy, ReadsBoolAndHalf) {
  EXPECT_THAT(physical_values(read("a.npy", npy("|b1", "(2, 2, 2)", pack<char>({0, 1, 1, 0, 0, 0, 0, 1})))),
              ElementsAre(0, 1, 1, 0, 0, 0, 0, 1));
  // 0x3c00 is 1, and the last of the 10 bits of mantissa is 1/1024.
  const std::string halves = pack(ramp<std::uint16_t>(8, 0x3c00), std::endian::big);
  EXPECT_EQ(physical_values(read("a.npy", npy(">f2", "(2, 2, 2)", halves))), ramp(8, 1, 1.0 / 1024));
}

TEST_F(Npy, FortranOrderGivesTheSameVolume) {
  constexpr int nx = 37, ny = 3, nz = 2;
  for (const int channels : {1, 4}) {
    std::vector<float> values(nx * ny * nz * channels);
    for (int i = 0; i < std::ssize(values); ++i) {
      const int z = i % nz, y = i / nz % ny, x = i / (nz * ny) % nx, channel = i / (nz * ny * nx);
      values[i] = static_cast<float>(((z * ny + y) * nx + x) * channels + channel);
    }
    const Volume volume = read("a.npy", npy("<f4", fmt::format("(2, 3, 37, {})", channels), pack(values), true));
    EXPECT_EQ(volume.size, (Size3{nx, ny, nz}));
    EXPECT_EQ(volume.channels, channels);
    EXPECT_EQ(physical_values(volume), ramp(values.size()));
  }
}

TEST_F(Npy, ReadsOtherWritersHeaders) {
  const std::string header = R"({"shape":(2L,2L,2L),"fortran_order":False,"descr":"u1"})";
  const std::string start = "\x93NUMPY" + pack<char>({2, 0, static_cast<char>(header.size()), 0, 0, 0});
  EXPECT_EQ(physical_values(read("a.npy", start + header + "01234567")), ramp(8, '0'));
}

TEST_F(Npy, WritesAnAlignedHeader) {
  write_npy(scratch / "a.npy", ramp<float>(3), {3});
  const std::string bytes = read_file(scratch / "a.npy");
  EXPECT_THAT(bytes, StartsWith("\x93NUMPY" + pack<std::uint16_t>({1, 118}) +
                                "{'descr': '<f4', 'fortran_order': False, 'shape': (3,), } "));
  EXPECT_EQ(bytes.substr(127), "\n" + pack(ramp<float>(3)));
  EXPECT_THROW(write_npy(scratch / "b.npy", ramp<float>(3), {2, 2}), std::invalid_argument);
}

TEST_F(Npy, SaysTruncatedWhereverTheFileEnds) {
  expect_truncated_at_every_length("a.npy", npy("<f4", "(2, 2, 2)", pack(ramp<float>(8))));
  expect_truncated_at_every_length("a.npy", npy("<f2", "(2, 2, 2)", pack(ramp<std::uint16_t>(8)), true));
}

TEST_F(Npy, NamesWhatIsWrong) {
  EXPECT_THAT(refused("a.npy", npy("<f4", "(4294967296, 4294967296, 2)", "1234")), HasSubstr("only 4 bytes"));
  EXPECT_THAT(refused("a.npy", npy("<f4", "(5, 6)", "")), HasSubstr("2D, of shape (5, 6)"));
  EXPECT_THAT(refused("a.npy", npy("<f4", "(2, 2, 2, 3)", "")), HasSubstr("shape (2, 2, 2, 3)"));
  EXPECT_THAT(refused("a.npy", npy("<f4", "(2, 2, x)", "")), HasSubstr("no valid 'shape'"));
  EXPECT_THAT(refused("a.npy", npy("<c8", "(2, 2, 2)", "")), HasSubstr("complex"));
  EXPECT_THAT(refused("a.npy", npy("|O", "(2, 2, 2)", "")), HasSubstr(R"(dtype is "O")"));
  EXPECT_THAT(refused("a.npy", "PK\3\4 and so on"), HasSubstr(".npz"));
  EXPECT_THAT(refused("a.npy", npy("|u1", "(2, 2, 2)", "12345678"), "heat"), HasSubstr("no named arrays"));
}

using Raw = VolumeFileTest;

TEST_F(Raw, FollowsTheLayoutWhateverTheName) {
  const auto path = scratch.write("a.nii", "abc" + pack(ramp<std::int16_t>(24, -300, 50), std::endian::big));
  const Volume volume = read_volume({.path = path, .raw = RawLayout{{2, 3, 4}, ScalarType::i16, std::endian::big, 3}});
  EXPECT_EQ(volume.size, (Size3{2, 3, 4}));
  EXPECT_EQ(physical_values(volume), ramp(24, -300, 50));
  EXPECT_EQ(bytes_per_voxel(volume), 2U);
}

TEST_F(Raw, MustMatchToTheByte) {
  const auto fault = [&](const Size3& size) {
    return refusal([&] { read_volume({.path = scratch.write("a.raw", "123456789"), .raw = RawLayout{size}}); });
  };
  EXPECT_THAT(fault({2, 2, 2}), HasSubstr("has 9 bytes, but 2 x 2 x 2 voxels of u8 make 8; check"));
  EXPECT_THAT(fault({2, 2, 3}), HasSubstr("truncated"));
  EXPECT_THAT(fault({1 << 30, 1 << 30, 1 << 30}), HasSubstr("has 9 bytes"));
  EXPECT_THAT(refused("a.raw", "123456789"), AllOf(HasSubstr(".cvol"), HasSubstr("volume.size and volume.type")));
}

#ifdef __linux__
TEST_F(Raw, HoldsTheSizeAgainstMemory) {
  constexpr Size3 size{1 << 14, 1 << 14, 1 << 15};
  const auto path = scratch.write("sparse.raw", "");
  std::error_code error;
  std::filesystem::resize_file(path, product(size), error);
  if (error) GTEST_SKIP() << "this file system cannot hold a sparse file of 8 TiB";
  EXPECT_THAT(refusal<MachineError>([&] { read_volume({.path = path, .raw = RawLayout{size}}); }),
              HasSubstr("needs 8.0 TiB of memory"));
}
#endif

TEST(Synthetic, FollowsTheFormulas) {
  using std::numbers::pi;
  const Size3 size{5, 9, 11};
  const auto expect = [&](Synthetic kind, double (*density)(Vec3d)) {
    const Volume volume = make_synthetic(kind, size);
    EXPECT_EQ(volume.nominal_range, (Range{0, 1}));
    const std::vector<double> values = physical_values(volume);
    ASSERT_EQ(std::ssize(values), product(size));
    for (std::int64_t i = 0; i < product(size); ++i) {
      const Size3 node{i % size.x, i / size.x % size.y, i / (size.x * size.y)};
      ASSERT_NEAR(values[i], density(vec3<double>(node) * Vec3d{0.5, 0.25, 0.2} - Vec3d{1, 1, 1}), 1e-7) << i;
    }
  };
  expect(Synthetic::sphere, [](Vec3d p) { return 1 - norm(p); });
  expect(Synthetic::inverse_sphere, [](Vec3d p) { return norm(p); });
  expect(Synthetic::cube, [](Vec3d p) {
    return 1 - norm(p - Vec3d{std::clamp(p.x, -0.5, 0.5), std::clamp(p.y, -0.5, 0.5), std::clamp(p.z, -0.5, 0.5)});
  });
  expect(Synthetic::marschner_lobb, [](Vec3d p) {
    const double r = std::hypot(p.x, p.y);
    return (1 - std::sin(pi * p.z / 2) + 0.25 * (1 + std::cos(12 * pi * std::cos(pi * r / 2)))) / 2.5;
  });
  EXPECT_THAT(refusal([] { make_synthetic(Synthetic::cube, {4, 1, 4}); }), HasSubstr("at least 2"));
}

template <class T>
Volume counting(const Size3& size) {
  const std::vector<T> values = ramp<T>(product(size));
  return {.size = size, .voxels = Array<T>(values.begin(), values.end())};
}

TEST(Statistics, LeavesOutWhatIsNotFinite) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  Volume volume = counting<float>({128, 128, 100});  // several chunks
  auto& values = std::get<Array<float>>(volume.voxels);
  values[0] = NAN;
  values[1] = -2;
  values[700000] = -infinity;
  values[1500000] = -7;
  values.back() = infinity;
  EXPECT_EQ(statistics(volume).values, (Range{-7, 128 * 128 * 100 - 2}));
  EXPECT_EQ(statistics(volume).not_finite, 3);
  std::ranges::fill(values, NAN);
  EXPECT_EQ(statistics(volume).values, (Range{0, 0}));
}

TEST(Samples, AreRead) {
  EXPECT_EQ(read_volume({.path = "volumes/head.nii.gz"}).size, (Size3{148, 192, 176}));
  EXPECT_EQ(read_volume({.path = "volumes/plume.cvol"}).size, (Size3{144, 144, 216}));
  EXPECT_EQ(read_volume({.path = "volumes/knot.npy"}).size, (Size3{64, 64, 64}));
}

}  // namespace
}  // namespace diffdvr::test
