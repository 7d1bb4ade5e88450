#include "scene/mesh/cell_shares.hpp"

#include <gmock/gmock.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <numeric>

#include "scene/solids.hpp"

namespace diffdvr::test {
namespace {

constexpr Size3 size{9, 8, 7};

std::vector<float> shares_of(const Mesh& mesh, float start = 0) {
  std::vector<float> shares(product(size), start);
  add_cell_shares(mesh.vertices, mesh.triangles, size, shares);
  return shares;
}

Vec3d node(std::int64_t i) { return vec3<double>(Size3{i % size.x, i / size.x % size.y, i / size.x / size.y}); }

/// Whole shares must be exact.
template <class Share>
void expect_shares(const Mesh& mesh, Share share) {
  const std::vector<float> shares = shares_of(mesh);
  for (std::int64_t i = 0; i < product(size); ++i) {
    const double right = share(node(i));
    ASSERT_NEAR(shares[i], right, right == 0 || right == 1 ? 0 : 1e-7) << "at node " << i;
  }
}

TEST(CellShares, OfABoxAreProductsOfOverlaps) {
  const std::vector<std::pair<Vec3d, Vec3d>> boxes{
      {{0.3, 1.2, 0.9}, {6.1, 5.75, 4.4}}, {{0.5, 0.5, -0.5}, {8.5, 3.5, 6.5}},   {{2.1, 2.2, 2.3}, {2.2, 2.4, 2.4}},
      {{-1e6, -1e6, 2.25}, {1e6, 3, 1e6}}, {{-1e9, -2e9, -3e9}, {1e9, 1e9, 1e9}}, {{20, 1, 1}, {30, 5, 5}},
      {{-30, 1, 1}, {-20, 5, 5}}};
  for (const auto& [low, high] : boxes) {
    Solids solids;
    solids.add_box(low, high);
    expect_shares(solids.mesh, [&](const Vec3d& at) {
      double share = 1;
      for (int axis = 0; axis < 3; ++axis)
        share *= std::max(0.0, std::min(high[axis], at[axis] + 0.5) - std::max(low[axis], at[axis] - 0.5));
      return share;
    });
  }
}

TEST(CellShares, OfAnOctahedronAreSixths) {
  const Vec3d centre{3.5, 3.5, 2.5};
  Solids solids;
  solids.add_octahedron(centre, 5);
  expect_shares(solids.mesh, [&](const Vec3d& at) {
    const Vec3d way = at - centre;
    const double nearest = std::abs(way.x) + std::abs(way.y) + std::abs(way.z) - 1.5;
    return nearest <= 2 ? 1 : nearest == 3 ? 5. / 6 : nearest == 4 ? 1. / 6 : 0;
  });
}

TEST(CellShares, OfAVoxelSurfaceAreItsVoxels) {
  const Solids::Voxels voxels = random_voxels(8, 60, 1);
  Solids solids;
  solids.add_voxels(voxels);
  expect_shares(solids.mesh, [&](const Vec3d& at) {
    const auto [x, y, z] = vec3<int>(at);
    return voxels.contains({x, y, z}) ? 1 : 0;
  });
}

TEST(CellShares, SumToTheVolumeWithTheSameBitsOnAnyThreads) {
  Solids solids;
  solids.add_cube({0, 0, 0}, 2);
  solids.add_cube({0, 0.25, 0}, 0.5, true);
  const Mesh mesh = tilted(solids.mesh, {4.1, 3.4, 3});
  const std::vector<float> shares = shares_of(mesh);
  EXPECT_NEAR(std::accumulate(shares.begin(), shares.end(), 0.0), 63, 1e-4);
  EXPECT_EQ(tbb::task_arena(1).execute([&] { return shares_of(mesh); }), shares);
}

TEST(CellShares, AreAddedToWhatIsThere) {
  Solids solids;
  solids.add_cube({0, 0, 0}, 100);
  EXPECT_THAT(shares_of(solids.mesh, 0.5), testing::Each(1.5F));
}

}  // namespace
}  // namespace diffdvr::test
