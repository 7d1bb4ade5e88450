#include "io/mesh/mesh_file.hpp"

#include <algorithm>
#include <iterator>

#include "core/error.hpp"
#include "io/mesh/formats.hpp"
#include "io/stream/file.hpp"

namespace diffdvr {
namespace {

struct MeshFormat {
  std::string_view ending;
  Polygons (*read)(const MeshSource&);
};

constexpr std::array<MeshFormat, 5> formats{
    {{".obj", read_obj}, {".stl", read_stl}, {".ply", read_ply}, {".gltf", read_gltf}, {".glb", read_glb}}};

const MeshFormat* format_of(const std::filesystem::path& path) {
  const auto* found = std::ranges::find(formats, ending_of(path), &MeshFormat::ending);
  return found == formats.end() ? nullptr : found;
}

}  // namespace

bool is_mesh_name(const std::filesystem::path& path) { return format_of(path) != nullptr; }

Mesh read_mesh(const std::filesystem::path& path, MeshColors colors) {
  require_file(path);
  if (!is_mesh_name(path))
    throw InputError("{}: unknown ending; a mesh is .obj, .stl, .ply, .gltf or .glb", path.string());
  const std::string bytes = read_file(path);
  Mesh mesh = within(path.string(), [&] { return to_mesh(format_of(path)->read({path, bytes, colors}), colors); });
  mesh.files.insert(mesh.files.begin(), path);
  return mesh;
}

std::string encode_obj(const Mesh& mesh) {
  const bool is_white = std::ranges::all_of(mesh.colors, [](const auto& color) { return color == Material().color; });
  std::string text;
  const auto add = [&](const auto& three) {
    fmt::format_to(std::back_inserter(text), " {} {} {}", three[0], three[1], three[2]);
  };
  for (std::size_t i = 0; i < mesh.vertices.size(); ++i) {
    text += 'v';
    add(vec3<float>(mesh.vertices[i]));
    if (!is_white) add(mesh.colors[i]);
    text += '\n';
  }
  for (const auto& [a, b, c] : mesh.triangles) {
    text += 'f';
    add(Triangle{a + 1, b + 1, c + 1});
    text += '\n';
  }
  return text;
}

}  // namespace diffdvr
