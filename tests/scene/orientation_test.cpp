#include "scene/mesh/orientation.hpp"

#include <gtest/gtest.h>

#include "scene/solids.hpp"

namespace diffdvr::test {
namespace {

/// From the right winding, its opposite, and a random one.
void expect_restored(const Mesh& right) {
  std::mt19937 random(1);
  for (const unsigned percent : {0, 100, 50}) {
    Mesh mesh = right;
    for (Triangle& triangle : mesh.triangles) {
      if (random() % 100 < percent) std::swap(triangle[1], triangle[2]);
    }
    ASSERT_EQ(orient_outward(mesh), 0);
    ASSERT_TRUE(mesh.triangles == right.triangles) << "with " << percent << "% turned";
  }
}

void expect_restored(const Solids& solids) {
  expect_restored(solids.mesh);
  expect_restored(tilted(solids.mesh));
}

TEST(Orientation, WindsSeparateShellsOutward) {
  Solids solids;
  solids.add_cube({0, 0, 0}, 1);
  solids.add_octahedron({5, 0, 0}, 2);
  solids.add_cube({6.5, 1.5, 1.5}, 0.25);  // within the octahedron's box, but outside it
  expect_restored(solids);
}

TEST(Orientation, CavitiesAndSolidsTakeTurns) {
  Solids solids;
  for (int depth = 0; depth < 2000; ++depth) solids.add_cube({0, 0, 0}, 3000 - depth, depth % 2 == 1);
  solids.add_cube({500, 0, 0}, 10);
  solids.add_cube({-500, 0, 0}, 20);
  solids.add_cube({-500, 0, 0}, 5, true);
  expect_restored(solids);
}

TEST(Orientation, ShellsThatCrossAreBothSolid) {
  Solids boxes;
  boxes.add_cube({0, 0, 0}, 2);
  boxes.add_cube({1.5, 0, 0}, 1);
  expect_restored(boxes);

  Solids cup;
  cup.add_voxels({{0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {0, 1, 0}, {2, 1, 0}});
  Solids bar = cup, gem = cup;
  bar.add_box({0, 0.9, -0.1}, {2, 1.1, 0.1});  // all of whose corners are inside
  expect_restored(bar);
  gem.add_octahedron({1, 0.5, 0}, 0.25);  // which passes through the surface along its own edges
  expect_restored(gem);
}

TEST(Orientation, VoxelSurfacesMayTouchAtEdgesAndCorners) {
  for (unsigned seed = 0; seed < 16; ++seed) {
    SCOPED_TRACE(seed);
    Solids solids;
    solids.add_voxels(random_voxels(6, 20 + 5 * seed, seed));
    expect_restored(solids);
  }
}

TEST(Orientation, TheWallsOfTouchingSolidsCancel) {
  Solids solids;
  for (const auto& [x, y, z] : random_voxels(3, 70, 1)) solids.add_cube(vec3<double>(Vec3<int>{x, y, z}), 0.5);
  Mesh mesh = tilted(solids.mesh, {9, 9, 9});
  for (std::size_t i = 0; i < mesh.triangles.size(); i += 3) std::swap(mesh.triangles[i][0], mesh.triangles[i][1]);
  ASSERT_EQ(orient_outward(mesh), 0);
  double volume = 0;
  for (const auto& [a, b, c] : mesh.triangles)
    volume += dot(mesh.vertices[a], cross(mesh.vertices[b], mesh.vertices[c])) / 6;
  EXPECT_NEAR(volume, static_cast<double>(mesh.triangles.size()) / 12, 1e-3);
}

TEST(Orientation, TakesTensOfThousandsOfShells) {
  Solids foam;
  foam.add_cube({15, 15, 15}, 20);
  for (const auto& [x, y, z] : random_voxels(28, 100, 1)) foam.add_cube(vec3<double>(Vec3<int>{x, y, z}), 0.25, true);
  expect_restored(foam.mesh);
}

TEST(Orientation, TextureCoordinatesFollowTheirCorners) {
  Solids solids;
  solids.add_cube({0, 0, 0}, 1, true);
  Mesh& mesh = solids.mesh;
  for (const Triangle& triangle : mesh.triangles) {
    Material& material = mesh.materials.emplace_back();
    for (int i = 0; i < 3; ++i) material.uv[i][0] = static_cast<float>(triangle[i]);
  }
  const Triangle before = mesh.triangles[0];
  ASSERT_EQ(orient_outward(mesh), 0);
  EXPECT_NE(mesh.triangles[0], before);
  for (int i = 0; i < 36; ++i) EXPECT_EQ(mesh.materials[i / 3].uv[i % 3][0], mesh.triangles[i / 3][i % 3]);
}

TEST(Orientation, AnOpenMeshIsLeftAlone) {
  Solids solids;
  solids.add_cube({0, 0, 0}, 1, true);
  solids.mesh.triangles.resize(10);
  const std::vector<Triangle> before = solids.mesh.triangles;
  EXPECT_EQ(orient_outward(solids.mesh), 4);
  EXPECT_EQ(solids.mesh.triangles, before);
}

TEST(Orientation, TheProjectivePlaneHasNoOutside) {
  Solids solids;
  solids.add_octahedron({0, 0, 0}, 1);
  const std::vector<Triangle> plane{{0, 1, 2}, {0, 2, 3}, {0, 3, 4}, {0, 4, 5}, {0, 5, 1},
                                    {1, 2, 4}, {2, 3, 5}, {3, 4, 1}, {4, 5, 2}, {5, 1, 3}};
  solids.mesh.triangles = plane;
  EXPECT_GT(orient_outward(solids.mesh), 0);
  EXPECT_EQ(solids.mesh.triangles, plane);
}

}  // namespace
}  // namespace diffdvr::test
