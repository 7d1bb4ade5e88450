#include "io/mesh/mesh_files.hpp"
#include "io/stream/base64.hpp"

namespace diffdvr::test {
namespace {

class Gltf : public MeshModuleTest {};

/// A triangle's positions, uv and indices, and a texture.
std::string buffer(std::uint16_t last_index = 2) {
  return pack<float>({0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0.25, 0, 1}) +
         pack<std::uint16_t>({0, 1, 2, 1, 0, last_index}) + texture_png();
}

struct Document {
  std::string uri = R"("uri": "data:application/octet-stream;base64,)" + to_base64(buffer()) + "\",";
  std::string look = R"("baseColorFactor": [1, 0.5, 0.25, 1])";
  std::string image = R"("bufferView": 3, "mimeType": "image/png")";
  std::string nodes = R"({"mesh": 0})";

  std::string text() const {
    return R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [)" + nodes + R"(],
"meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "material": 0}]}],
"accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
  {"bufferView": 1, "componentType": 5126, "count": 3, "type": "VEC2"},
  {"bufferView": 2, "componentType": 5123, "count": 6, "type": "SCALAR"}],
"bufferViews": [{"buffer": 0, "byteLength": 36}, {"buffer": 0, "byteOffset": 36, "byteLength": 24},
  {"buffer": 0, "byteOffset": 60, "byteLength": 12}, {"buffer": 0, "byteOffset": 72, "byteLength": )" +
           std::to_string(texture_png().size()) + R"(}], "buffers": [{)" + uri + R"("byteLength": )" +
           std::to_string(buffer().size()) + R"(}], "materials": [{"pbrMetallicRoughness": {)" + look +
           R"(}}], "textures": [{"source": 0}], "images": [{)" + image + "}]}\n";
  }
};

constexpr const char* textured = R"("baseColorTexture": {"index": 0})";

std::string glb(const std::string& json, const std::string& bytes) {
  const auto chunk = [](const std::string& type, std::string data, char padding) {
    data.resize((data.size() + 3) / 4 * 4, padding);
    return pack<std::uint32_t>({static_cast<std::uint32_t>(data.size())}) + type + data;
  };
  const std::string chunks = chunk("JSON", json, ' ') + chunk({"BIN", 4}, bytes, '\0');
  return "glTF" + pack<std::uint32_t>({2, static_cast<std::uint32_t>(12 + chunks.size())}) + chunks;
}

TEST_F(Gltf, NodesPlaceTheirMeshes) {
  const std::string text = Document{.nodes = R"({"translation": [0, 0, 5], "children": [1, 2]},
    {"mesh": 0, "scale": [2, 3, 1]}, {"mesh": 0, "scale": [-1, 1, 1], "translation": [0, 0, 1]})"}
                               .text();
  for (const std::string& bytes : {text, from_windows(text)}) {
    const Mesh mesh = read("a.GLTF", bytes);
    EXPECT_THAT(mesh.vertices, ElementsAre(Vec3d{0, 0, 5}, Vec3d{2, 0, 5}, Vec3d{0, 3, 5}, Vec3d{0, 0, 6},
                                           Vec3d{-1, 0, 6}, Vec3d{0, 1, 6}));
    EXPECT_THAT(mesh.triangles, ElementsAre(Triangle{0, 1, 2}, Triangle{3, 5, 4}));
    EXPECT_THAT(mesh.colors, Each(Color{1, 0.5, 0.25}));
    EXPECT_THAT(mesh.materials, IsEmpty());
  }
}

TEST_F(Gltf, WithoutAMaterialItIsWhiteOrHasItsVerticesColours) {
  const std::string text = replaced(Document().text(), R"(, "material": 0)", "");
  EXPECT_THAT(read("a.gltf", text).colors, Each(Color{1, 1, 1}));
  EXPECT_THAT(read("a.gltf", replaced(text, R"("TEXCOORD_0": 1)", R"("COLOR_0": 0)")).colors,
              ElementsAre(Color{0, 0, 0}, Color{1, 0, 0}, Color{0, 1, 0}));
}

TEST_F(Gltf, TexturesMayBeEmbedded) {
  const Document in_uri{.look = textured,
                        .image = R"("uri": "data:image/png;base64,)" + to_base64(texture_png()) + '"'};
  for (const Mesh& mesh :
       {read("a.glb", glb(Document{.uri = "", .look = textured}.text(), buffer())), read("a.gltf", in_uri.text())}) {
    expect_that_texture(mesh);
    EXPECT_EQ(mesh.materials.at(0).color, (Color{1, 1, 1}));
    EXPECT_THAT(mesh.materials.at(0).uv, ElementsAre(Uv{0, 0}, Uv{1, 0.25}, Uv{0, 1}));
  }
}

TEST_F(Gltf, OtherFilesAreNamedByUris) {
  const std::string text =
      Document{.uri = R"("uri": "my%20data.bin",)", .look = textured, .image = R"("uri": "my%20skin.png")"}.text();
  EXPECT_THAT(refused("a.gltf", text), HasSubstr("data.bin"));
  scratch.write("my data.bin", buffer().substr(0, 50));
  EXPECT_THAT(refused("a.gltf", text), HasSubstr("truncated"));

  const auto data = scratch.write("my data.bin", buffer());
  EXPECT_THAT(refused("a.gltf", text), HasSubstr((scratch / "my skin.png").string()));
  EXPECT_THAT(read("a.gltf", text, MeshColors::ignored).textures, IsEmpty());

  const auto texture = scratch.write("my skin.png", texture_png());
  const Mesh mesh = read("a.gltf", text);
  expect_that_texture(mesh);
  EXPECT_THAT(mesh.files, ElementsAre(scratch / "a.gltf", data, texture));
}

TEST_F(Gltf, IsTruncatedAtEveryLength) {
  expect_truncated("a.gltf", Document().text(), 1);
  expect_truncated("a.glb", glb(Document{.uri = ""}.text(), buffer()));
}

TEST_F(Gltf, FaultsAreNamed) {
  const std::string text = Document{.uri = ""}.text();
  EXPECT_THAT(refused("a.glb", glb(text, buffer(3))), HasSubstr("out of range"));
  EXPECT_THAT(refused("a.glb", glb(text, buffer().replace(0, 4, "\xff\xff\xff\xff"))), HasSubstr("not finite"));
  EXPECT_THAT(refused("a.glb", glb(replaced(text, R"("material": 0)", R"("mode": 0)"), buffer())),
              HasSubstr("no triangles"));
  EXPECT_THAT(refused("a.glb", glb(replaced(text, R"("count": 3)", R"("count": 2000000000)"), buffer())),
              HasSubstr("damaged"));
  EXPECT_THAT(refused("a.gltf", Document{.nodes = R"({"mesh": 0, "children": [0]})"}.text()), HasSubstr("damaged"));
  EXPECT_THAT(refused("a.glb", text), HasSubstr("not binary glTF"));
}

}  // namespace
}  // namespace diffdvr::test
