#include <limits>

#include "io/mesh/mesh_files.hpp"

namespace diffdvr::test {
namespace {

class Stl : public MeshModuleTest {};
class Ply : public MeshFileTest {};

void expect_square(const Mesh& mesh) {
  EXPECT_THAT(mesh.vertices, ElementsAre(Vec3d{0, 0, 0}, Vec3d{1.5, 0, 0}, Vec3d{1.5, -2, 0}, Vec3d{0, -2, 0}));
  EXPECT_THAT(mesh.triangles, ElementsAre(Triangle{0, 1, 2}, Triangle{0, 2, 3}));
}

std::string binary_stl(std::string header, float x = 1.5, std::uint32_t count = 2) {
  header.resize(80, ' ');
  return header + pack<std::uint32_t>({count}) + pack<float>({0, 0, 0, 0, 0, 0, x, 0, 0, x, -2, 0}) + "\x12\x80" +
         pack<float>({0, 0, 0, 0, 0, 0, x, -2, 0, 0, -2, 0}) + "\x34\x80";
}

std::string facet(std::string_view second, std::string_view third) {
  return fmt::format(
      " facet normal 0 0 0\n  outer loop\n   vertex 0 0 0\n   vertex {}\n   vertex {}\n  endloop\n endfacet\n", second,
      third);
}

const std::string text_stl =
    "solid a vertex test\n" + facet("1.5 0 0", "+1.5E+00 -2 0") + facet("1.5 -2 0", "0 -2 0") + "endsolid\n";

TEST_F(Stl, TextAndBinaryAreWhite) {
  const std::string two_solids = replaced(text_stl, "endfacet\n facet", "endfacet\nendsolid a\nsolid Körper\n facet");
  const std::string capitals = replaced(replaced(text_stl, "solid", "SOLID"), "vertex", "VERTEX");
  for (const std::string& bytes : {text_stl, from_windows(text_stl), two_solids, capitals, binary_stl("COLOR=abcd"),
                                   binary_stl("solid part"), binary_stl("solid") + "\r\n"}) {
    const Mesh mesh = read("a.STL", bytes);
    expect_square(mesh);
    EXPECT_EQ(mesh.colors, std::vector(4, Color{1, 1, 1}));
    EXPECT_THAT(mesh.materials, IsEmpty());
  }
}

TEST_F(Stl, IsTruncatedAtEveryLength) {
  expect_truncated("a.stl", text_stl, 1);
  expect_truncated("a.stl", binary_stl("part"));
  expect_truncated("a.stl", binary_stl("solid part"));
}

TEST_F(Stl, FaultsAreNamed) {
  EXPECT_THAT(refused("a.stl", binary_stl("", std::numeric_limits<float>::infinity())), HasSubstr("not finite"));
  EXPECT_THAT(refused("a.stl", replaced(text_stl, "1.5 0", "nan 0")), HasSubstr("not finite"));
  EXPECT_THAT(refused("a.stl", replaced(text_stl, "vertex 0 -2 0", "")), HasSubstr("damaged"));
  EXPECT_THAT(refused("a.stl", binary_stl("", 1, 0xffffffff)), HasSubstr("truncated"));
  EXPECT_THAT(refused("a.stl", binary_stl("", 1, 1)), HasSubstr("holds more"));
  EXPECT_THAT(refused("a.stl", "solid a\nendsolid a\n"), HasSubstr("no triangles"));
}

std::string ply_header(std::string_view format) {
  return fmt::format(
      "ply\nformat {} 1.0\ncomment a square\nelement note 1\nproperty list uchar uint8 letters\nelement vertex 4\n"
      "property float x\nproperty double y\nproperty short z\nproperty uchar red\nproperty uchar green\n"
      "property uchar blue\nelement face 1\nproperty int flags\nproperty list uchar int vertex_indices\nend_header\n",
      format);
}

const std::string text_ply =
    ply_header("ascii") + "1 7\n0 0 0 255 0 0\n1.5 0 0 255 0 51\n1.5 -2 0 255 0 102\n0 -2 0 255 0 153\n9 4 0 1 2 3\n";

/// Its first byte is that of a newline.
std::string binary_ply(std::endian endian) {
  std::string bytes =
      ply_header(endian == std::endian::big ? "binary_big_endian" : "binary_little_endian") + "\n0123456789";
  for (int i = 0; i < 4; ++i) {
    bytes += pack<float>({i % 3 == 0 ? 0 : 1.5F}, endian) + pack<double>({i < 2 ? 0. : -2}, endian) +
             pack<std::uint8_t>({0, 0, 255, 0, static_cast<std::uint8_t>(51 * i)});
  }
  return bytes + pack<int>({9}) + '\4' + pack<int>({0, 1, 2, 3}, endian);
}

TEST_F(Ply, TextAndBothEndiansAgree) {
  for (const std::string& bytes :
       {text_ply, from_windows(text_ply), binary_ply(std::endian::little), binary_ply(std::endian::big)}) {
    const Mesh mesh = read("a.Ply", bytes);
    expect_square(mesh);
    EXPECT_THAT(mesh.colors, ElementsAre(Color{1, 0, 0}, Color{1, 0, 0.2F}, Color{1, 0, 0.4F}, Color{1, 0, 0.6F}));
  }
}

TEST_F(Ply, FacesMayHaveTheColours) {
  const Mesh mesh =
      read("a.ply",
           "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
           "element face 2\nproperty list uchar uint vertex_index\nproperty float red\n"
           "property float green\nproperty float blue\nend_header\n"
           "0 0 0\n1.5 0 0\n1.5 -2 0\n0 -2 0\n3 0 1 2 1 0 0\n3 0 2 3 0 0.5 0\n");
  expect_square(mesh);
  EXPECT_EQ(mesh.materials.at(1).color, (Color{0, 0.5, 0}));
}

TEST_F(Ply, IsTruncatedAtEveryLength) {
  expect_truncated("a.ply", text_ply, 1);
  expect_truncated("a.ply", binary_ply(std::endian::big));
}

TEST_F(Ply, FaultsAreNamed) {
  const auto with = [&](std::string_view from, std::string_view to) {
    return refused("a.ply", replaced(text_ply, from, to));
  };
  EXPECT_THAT(with("2 3\n", "2 4\n"), HasSubstr("out of range"));
  EXPECT_THAT(with("2 3\n", "2 -1\n"), HasSubstr("out of range"));
  EXPECT_THAT(with("1.5 0", "nan 0"), HasSubstr("vertex 2 is not finite"));
  EXPECT_THAT(with("face 1", "face 0"), HasSubstr("point cloud"));
  EXPECT_THAT(with("vertex 4", "vertex 99999999999999"), HasSubstr("truncated"));
  EXPECT_THAT(with("short z", "half z"), HasSubstr("unknown type \"half\""));
  EXPECT_THAT(with("short z", "short w"), HasSubstr("lack x, y or z"));
}

}  // namespace
}  // namespace diffdvr::test
