#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "core/geometry.hpp"
#include "core/image.hpp"
#include "core/memory.hpp"
#include "core/text.hpp"
#include "support/scratch.hpp"

#ifdef __linux__
#include <sys/resource.h>
#endif

namespace diffdvr::test {
namespace {

constexpr Affine sheared{{{{0, 2, 0}, {3, 0, 4}, {1, 1, 6}}}, {10, 20, 30}};

TEST(Geometry, PointsMoveWithTheOriginAndVectorsDoNot) {
  EXPECT_EQ(sheared.vector(Vec3d{1, 2, 3}), (Vec3d{9, 5, 26}));
  EXPECT_EQ(sheared.point(Vec3d{1, 2, 3}), (Vec3d{19, 25, 56}));
}

TEST(Geometry, InverseUndoesAShearedMirror) {
  EXPECT_EQ(sheared.determinant(), -28);
  for (const Vec3d& p : {Vec3d{0, 0, 0}, Vec3d{1, 0, 0}, Vec3d{0, -7, 0}, Vec3d{1, 2, 3}}) {
    EXPECT_LT(norm(sheared.inverse().point(sheared.point(p)) - p), 1e-13);
  }
}

TEST(Geometry, ShortestAxis) { EXPECT_EQ(sheared.shortest_axis(), 2); }

TEST(Geometry, CountsVoxelsPast32Bits) { EXPECT_EQ(product({4096, 4096, 4096}), std::int64_t{1} << 36); }

TEST(Image, IsRowsOfFourFloatsAPixel) {
  const Image image(5, 3);
  EXPECT_EQ(image.pixels.size(), 60U);
  EXPECT_EQ(image.at(1, 2) - image.pixels.data(), 44);
}

TEST(Text, LowerLeavesUtf8Alone) { EXPECT_EQ(lower("@AZ[ Äb.NII"), "@az[ Äb.nii"); }

TEST(Text, ClosestFindsSlipsOfTheFingers) {
  const std::vector<std::string> keys{"yaw", "pitch", "distance", "distances"};
  EXPECT_EQ(closest("distanse", keys), "distance");
  EXPECT_EQ(closest("dstancs", keys), "distance");
  EXPECT_EQ(closest("pithc", keys), "pitch");
  EXPECT_EQ(closest("YAW", keys), "yaw");
  EXPECT_EQ(closest("roll", keys), std::nullopt);
  EXPECT_EQ(closest("", keys), std::nullopt);
  EXPECT_EQ(closest("yaw", {}), std::nullopt);
}

TEST(Errors, WithinNamesThePlaceAndKeepsTheKind) {
  EXPECT_EQ(refusal([] { within("a{}.json", [] { within("key", [] { throw InputError("bad {}", "{0}"); }); }); }),
            "a{}.json: key: bad {0}");
  EXPECT_EQ(refusal<MachineError>([] { within("out", [] { throw MachineError("full"); }); }), "out: full");
  EXPECT_EQ(within("place", [] { return 3; }), 3);
}

TEST(Memory, FormatsBytes) {
  EXPECT_EQ(format_bytes(1023), "1023 bytes");
  EXPECT_EQ(format_bytes(1024), "1.0 KiB");
  EXPECT_EQ(format_bytes(1.5 * 0x1p30), "1.5 GiB");
  EXPECT_EQ(format_bytes(0x1p61), "2048.0 PiB");
}

TEST(Memory, ReadsTheAmountsThatItWrites) {
  std::mt19937 random(1);
  for (int i = 0; i < 200; ++i) {
    const double bytes = std::ldexp(static_cast<double>(2 + random() % 2046), 9 + 10 * (i % 4));
    EXPECT_EQ(parse_bytes(format_bytes(bytes)), bytes);
  }
}

#ifdef __linux__
TEST(Memory, RefusesWhatDoesNotFit) {
  EXPECT_NO_THROW(require_memory(1024, "the job", "shrink it"));
  EXPECT_THAT(refusal<MachineError>([] { require_memory(0x1p50, "the job", "shrink it"); }),
              testing::MatchesRegex("the job needs 1.0 PiB of memory, but only .* is free; shrink it"));
}

TEST(Memory, HonoursTheAddressSpaceLimit) {
#ifdef DIFFDVR_SANITIZE
  GTEST_SKIP() << "AddressSanitizer cannot run under a limit on the address space";
#endif
  rlimit before{};
  ASSERT_EQ(getrlimit(RLIMIT_AS, &before), 0);
  const rlimit tight{1 << 20, before.rlim_max};
  const auto measure = [&] {
    // The first call also grows the heap enough for the second.
    const bool had_room = available_memory() > 0;
    std::_Exit(had_room && setrlimit(RLIMIT_AS, &tight) == 0 && available_memory() == 0 ? 0 : 1);
  };
  EXPECT_EXIT(measure(), testing::ExitedWithCode(0), "");
}
#endif

}  // namespace
}  // namespace diffdvr::test
