// OBJ and its materials, and through it what all formats share.
#include <cmath>

#include "io/mesh/mesh_files.hpp"

namespace diffdvr::test {
namespace {

class Obj : public MeshModuleTest {};

const std::string square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";
const std::string textured = square + "vt 0 0\nvt 1 0.25\nvt 1 1\nusemtl skin\nf 1/1 2/2 3/3\n";

std::string polygon(const std::vector<Vec3d>& outline, std::size_t first = 0) {
  std::string vertices, face = "f";
  for (std::size_t i = 0; i < outline.size(); ++i) {
    vertices += fmt::format("v {} {} {}\n", outline[i].x, outline[i].y, outline[i].z);
    face += fmt::format(" {}", (first + i) % outline.size() + 1);
  }
  return vertices + face;
}

/// A triangle that lay outside its polygon would add to this.
double area(const Mesh& mesh) {
  double sum = 0;
  for (const auto& [a, b, c] : mesh.triangles)
    sum += norm(cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a])) / 2;
  return sum;
}

TEST_F(MeshFileTest, WhatIsNoMeshIsNamed) {
  EXPECT_TRUE(is_mesh_name("a.b/c.GlB"));
  EXPECT_FALSE(is_mesh_name("a.obj/c.nii"));
  EXPECT_THAT(refused("a.off", "OFF"), HasSubstr("unknown ending"));
  EXPECT_THAT(refusal([&] { read("a.obj", ""); }), AllOf(HasSubstr("a.obj"), HasSubstr("empty")));
  EXPECT_THAT(refusal([&] { read_mesh(scratch / "b.stl"); }), AllOf(HasSubstr("b.stl"), HasSubstr("not found")));
  EXPECT_THAT(refusal([&] { read_mesh(scratch.path()); }), HasSubstr("folder"));
}

TEST_F(Obj, KeepsTheOrderAndDropsWhatIsRepeatedOrUnused) {
  const std::string text = "v 9 9 9\n" + square +
                           "v -0 0 0 1\nv 2 0 0 # in line\nvn 0 0 1\ng a\nf 5//1 4//1 6//1\no b\nf -6 -5 \\\n -4\n"
                           "f 4 3 2\nf 2 6 3\nl 1 2\nf 2 3 7\n";
  for (const std::string& bytes : {text, from_windows(text), replaced(text, "\n", "\r"), replaced(text, " ", " \t")}) {
    const Mesh mesh = read("a.OBJ", bytes);
    EXPECT_THAT(mesh.vertices,
                ElementsAre(Vec3d{0, 0, 0}, Vec3d{1, 0, 0}, Vec3d{1, 1, 0}, Vec3d{0, 1, 0}, Vec3d{2, 0, 0}));
    EXPECT_THAT(mesh.triangles, ElementsAre(Triangle{3, 2, 0}, Triangle{0, 1, 2}, Triangle{0, 1, 4}));
    EXPECT_EQ(mesh.colors, std::vector(5, Color{1, 1, 1}));
    EXPECT_THAT(mesh.materials, IsEmpty());
    EXPECT_THAT(mesh.files, ElementsAre(scratch / "a.OBJ"));
  }
}

TEST_F(Obj, ConcavePolygonsAreCutWithinTheirOutline) {
  const std::vector<Vec3d> dart{{0, 0, 0}, {0, 9, 1}, {0, 0, 2}, {0, 1, 1}};
  const std::vector<Vec3d> cup{{0, 0, 0}, {1, 0, 0}, {3, 0, 0}, {3, 2, 0}, {2, 2, 0},
                               {2, 1, 0}, {1, 1, 0}, {1, 2, 0}, {0, 2, 0}};
  const std::vector<Vec3d> frame{{0, 0, 0}, {3, 0, 0}, {3, 0, 3}, {0, 0, 3}, {0, 0, 0},
                                 {1, 0, 1}, {1, 0, 2}, {2, 0, 2}, {2, 0, 1}, {1, 0, 1}};
  for (const auto& [outline, right] : {std::pair(dart, 8), std::pair(cup, 5), std::pair(frame, 8)}) {
    for (std::size_t first = 0; first < outline.size(); ++first) {
      const Mesh mesh = read("a.obj", polygon(outline, first));
      EXPECT_EQ(mesh.triangles.size(), outline.size() - 2);
      EXPECT_EQ(area(mesh), right) << "from corner " << first;
    }
  }
}

TEST_F(Obj, APolygonMayHaveManyCorners) {
  std::vector<Vec3d> star(600);
  const double step = 2 * std::numbers::pi / 600;
  for (int i = 0; i < 600; ++i) star[i] = Vec3d{std::cos(i * step), std::sin(i * step), 0} * (1 + i % 2);
  EXPECT_NEAR(area(read("a.obj", polygon(star))), 600 * std::sin(step), 1e-4);
}

TEST_F(Obj, ComesBackAsItWasWritten) {
  std::mt19937 random(1);
  const auto number = [&](int powers) {
    return std::ldexp(std::uniform_real_distribution<float>()(random), -static_cast<int>(random() % powers));
  };
  Mesh mesh;
  for (int i = 0; i < 3000; ++i) {
    mesh.vertices.push_back({number(60), -number(3), 1e12F * number(40)});
    mesh.colors.push_back({number(1), number(1), number(1)});
    if (i >= 2) mesh.triangles.push_back({i, i - 2, i - 1});
  }
  const Mesh back = read("a.obj", encode_obj(mesh));
  EXPECT_TRUE(back.vertices == mesh.vertices);
  EXPECT_TRUE(back.colors == mesh.colors);
  EXPECT_EQ(back.triangles, mesh.triangles);

  const std::string white = "v 0.1 0 0\nv 1 0 0\nv 1 1e-07 0\nf 1 2 3\n";
  EXPECT_EQ(encode_obj(read("b.obj", white)), white);
}

TEST_F(Obj, VertexColoursMayBeBytes) {
  const std::string text = "v 0 0 0 255 0 0\nv 1 0 0 0 51 0\nv 0 1 0 0 0 0\nf 1 2 3\n";
  EXPECT_THAT(read("a.obj", text).colors, ElementsAre(Color{1, 0, 0}, Color{0, 0.2F, 0}, Color{0, 0, 0}));
  EXPECT_THAT(read("a.obj", text, MeshColors::ignored).colors, Each(Color{1, 1, 1}));
}

TEST_F(Obj, JoiningKeepsTheColoursOfFaces) {
  const Mesh mesh = read("a.obj",
                         "v 0 0 0 1 0 0\nv 1 0 0 1 0 0\nv 1 1 0 1 0 0\nv 0 0 0 0 0 1\nv 1 1 0 0 0 1\nv 0 1 0 0 0 1\n"
                         "f 1 2 3\nf 4 5 6\n");
  EXPECT_EQ(mesh.colors, std::vector(4, Color{1, 1, 1}));
  EXPECT_EQ(mesh.materials.at(0).color, (Color{1, 0, 0}));
  EXPECT_EQ(mesh.materials.at(1).color, (Color{0, 0, 1}));
}

TEST_F(Obj, PlainMaterialsAreKeptOnlyIfTheyDiffer) {
  scratch.write("my colours.mtl", from_windows("newmtl Material #1\nKd 1 0.5 0\n"));
  scratch.write("more.mtl", "newmtl Material #2\nKd 0.25\nnewmtl bare\nKs 0 0 0\n");
  const std::string text = "mtllib my colours.mtl more.mtl\n" + square + "usemtl Material #1\nf 1 2 3\n";
  const Mesh one = read("a.obj", text);
  EXPECT_THAT(one.colors, Each(Color{1, 0.5, 0}));
  EXPECT_THAT(one.materials, IsEmpty());

  const Mesh three = read("a.obj", text + "usemtl Material #2\nf 1 3 4\nusemtl bare\nf 1 2 4\n");
  EXPECT_THAT(three.colors, Each(Color{1, 1, 1}));
  EXPECT_EQ(three.materials.at(0).color, (Color{1, 0.5, 0}));
  EXPECT_EQ(three.materials.at(1).color, (Color{0.25, 0.25, 0.25}));
  EXPECT_EQ(three.materials.at(2).color, (Color{1, 1, 1}));
}

TEST_F(Obj, ATextureIsFoundFromItsMaterialsFile) {
  const auto texture = scratch.write("looks/my maps/a skin.PNG", texture_png());
  const auto library = scratch.write("looks/a.mtl", from_windows("newmtl skin\nmap_Kd my maps\\a skin.PNG\n"));
  const Mesh mesh = read("a.obj", from_windows("mtllib looks\\a.mtl\n" + textured + "f 1 3 4\n"));
  expect_that_texture(mesh);
  EXPECT_EQ(mesh.materials.at(0).color, (Color{1, 1, 1}));
  EXPECT_EQ(mesh.materials.at(0).texture, 0);
  EXPECT_THAT(mesh.materials.at(0).uv, ElementsAre(Uv{0, 1}, Uv{1, 0.75}, Uv{1, 0}));
  EXPECT_EQ(mesh.materials.at(1).texture, -1);
  EXPECT_THAT(mesh.files, ElementsAre(scratch / "a.obj", library, texture));
}

TEST_F(Obj, ATextureMayBeScaledAndNamedByItsAuthorsPath) {
  scratch.write("skin.png", texture_png());
  scratch.write("a.mtl", "newmtl skin\nKd 0 0 0\nmap_Kd -s 2 4 1 -o 0.5 0.25 0 C:\\Users\\me\\skin.png\n");
  const Mesh mesh = read("a.obj", "mtllib a.mtl\n" + textured);
  EXPECT_EQ(mesh.materials.at(0).color, (Color{1, 1, 1}));
  EXPECT_THAT(mesh.materials.at(0).uv, ElementsAre(Uv{0.5, 0.75}, Uv{2.5, -0.25}, Uv{2.5, -3.25}));
}

TEST_F(Obj, MissingMaterialsAreAWarningAndAMissingTextureAnError) {
  const std::string text = "mtllib a.mtl\n" + textured;
  const Mesh mesh = read("a.obj", text);
  EXPECT_THAT(mesh.warnings, ElementsAre(HasSubstr((scratch / "a.mtl").string())));
  EXPECT_THAT(mesh.colors, Each(Color{1, 1, 1}));
  EXPECT_THAT(read("a.obj", text, MeshColors::ignored).warnings, IsEmpty());

  scratch.write("a.mtl", "newmtl skin\nmap_Kd skin.png\n");
  EXPECT_THAT(refused("a.obj", text), HasSubstr((scratch / "skin.png").string()));
  EXPECT_THAT(read("a.obj", text, MeshColors::ignored).materials, IsEmpty());
}

TEST_F(Obj, FaultsAreNamed) {
  for (const char* face : {"f 1 2 5\n", "f 0 1 2\n", "f 1 2 -5\n", "f 1 2 4294967299\n", "vt 0 0\nf 1/1 2/1 3/2\n"})
    EXPECT_THAT(refused("a.obj", square + face), HasSubstr("out of range")) << face;
  for (const char* vertex : {"v nan 0 0\n", "v 0 -inf 0\n", "v 0 0 1e39\n"})
    EXPECT_THAT(refused("a.obj", square + vertex), AllOf(HasSubstr("line 5"), HasSubstr("not finite")));
  EXPECT_THAT(refused("a.obj", "v 0,5 0 0\n"), HasSubstr("\"0,5\" is not a number"));
  EXPECT_THAT(refused("a.obj", std::string("\xff\xfev\0 \0", 6)), HasSubstr("UTF-16"));
  EXPECT_THAT(refused("a.obj", square), HasSubstr("point cloud"));
  EXPECT_THAT(refused("a.obj", square + "f 1 1 2\n"), HasSubstr("no triangles"));
}

TEST_F(Obj, ALineThatIsCutIsNoticed) {
  const std::string text = "v 0 0 -1e-3\n" + square + "vt 0 0\nf 1/1 2/1 -1/1";
  expect_truncated("a.obj", text, 1);
}

}  // namespace
}  // namespace diffdvr::test
