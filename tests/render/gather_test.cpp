// The CPU's ways to fetch cells, in grids that are too large for any scene of the tests, and at a grid's very ends.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "render/gather_test.cpp"
#include <gtest/gtest.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/targets.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>
#include <random>

#include "kernels/cpu/stages/pairs.hpp"

DVR_KERNELS_BEGIN

/// Fills the cell that `cell_of(lane)` gives, and expects each way of fetching to find its corners.
template <class Voxel, class CellOfLane>
void expect_corners(Voxel* voxels, const Triple<int>& size, CellOfLane cell_of) {
  const auto corner = [&](int lane, int i) -> Voxel& {
    const Triple<int> cell = cell_of(lane);
    return voxels[(std::int64_t{cell.z + i / 4} * size.y + cell.y + i / 2 % 2) * size.x + cell.x + i % 2];
  };
  std::mt19937 random(1);
  PerLane<float> x{}, y{}, z{};
  for (int lane = 0; lane < lane_count; ++lane) {
    x.at[lane] = static_cast<float>(cell_of(lane).x);
    y.at[lane] = static_cast<float>(cell_of(lane).y);
    z.at[lane] = static_cast<float>(cell_of(lane).z);
    for (int i = 0; i < 8; ++i) corner(lane, i) = static_cast<Voxel>(random());
  }
  const auto expect = [&](const char* way, const Corners<Floats>& found) {
    for (int lane = 0; lane < lane_count; ++lane) {
      for (int i = 0; i < 8; ++i)
        EXPECT_EQ(per_lane(found.at[i]).at[lane], corner(lane, i)) << way << ", lane " << lane << ", corner " << i;
    }
  };
  const Vec3<Floats> cells{Floats(x), Floats(y), Floats(z)};
  expect("inserted", fetch_corners(voxels, size, cells));
  const CellRows<Voxel> rows(voxels, size);
  CellPairs<Voxel> copied{}, gathered{};
  copied.copy(rows, NodeOffsets(size, sizeof(Voxel), cells));
  expect("copied", copied.corners());
  if constexpr (std::integral<Voxel>) {
    ASSERT_EQ(rows.can_be_gathered(), double{sizeof(Voxel)} * size.x * size.y * size.z < 0x1p31);
    if (!rows.can_be_gathered()) return;
    gathered.gather(rows, cells);
    expect("gathered", gathered.corners());
  }
}

/// A plane has 40 MiB, of which the system provides only the few pages that are touched.
template <class Voxel>
void expect_far_corners(int planes) {
  const Triple<int> size{static_cast<int>((1 << 20) / sizeof(Voxel)) - 3, 40, planes};
  const std::unique_ptr<Voxel, decltype(&std::free)> voxels(
      static_cast<Voxel*>(std::calloc(std::int64_t{size.x} * size.y * size.z, sizeof(Voxel))), &std::free);
  if (voxels == nullptr) GTEST_SKIP() << "this system does not grant the addresses";
  expect_corners(voxels.get(), size, [&](int lane) {
    return Triple<int>{size.x - 2 - lane * 9973, size.y - 2 - lane, size.z - 2 - lane * (planes / 17)};
  });
}

/// The least grid lies at either end of a page, whose neighbours cannot be read.
template <class Voxel>
void expect_no_read_beyond() {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE)), voxels = page / sizeof(Voxel);
  void* pages = mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT_NE(pages, MAP_FAILED);
  Voxel* middle = static_cast<Voxel*>(pages) + voxels;
  ASSERT_EQ(mprotect(middle, page, PROT_READ | PROT_WRITE), 0);
  for (Voxel* first : {middle, middle + voxels - 8})
    expect_corners(first, {2, 2, 2}, [](int) { return Triple<int>{}; });
  munmap(pages, 3 * page);
}

void expect_far_corners_of_each_type(std::int64_t target) {
  ASSERT_EQ(HWY_TARGET, target);
  for (const int planes : {51, 52, 130}) {  // just under 2 GiB, just over, and 5 GiB
    expect_far_corners<std::uint8_t>(planes);
    expect_far_corners<std::uint16_t>(planes);
    expect_far_corners<float>(planes);
  }
}

void expect_no_read_beyond_of_each_type(std::int64_t target) {
  ASSERT_EQ(HWY_TARGET, target);
  expect_no_read_beyond<std::uint8_t>();
  expect_no_read_beyond<std::uint16_t>();
  expect_no_read_beyond<float>();
}

DVR_KERNELS_END

#if HWY_ONCE
namespace diffdvr {

HWY_EXPORT(expect_far_corners_of_each_type);
HWY_EXPORT(expect_no_read_beyond_of_each_type);

namespace {

void on_each_target(void (*expect)(std::int64_t target)) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    expect(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Gather, ReachesVoxelsBeyondFourGibibytes) {
  on_each_target([](std::int64_t target) { HWY_DYNAMIC_DISPATCH(expect_far_corners_of_each_type)(target); });
}

TEST(Gather, ReadsNothingBeyondTheGrid) {
  on_each_target([](std::int64_t target) { HWY_DYNAMIC_DISPATCH(expect_no_read_beyond_of_each_type)(target); });
}

}  // namespace
}  // namespace diffdvr
#endif
