// STL and glTF, which Assimp reads once they are known to be whole.
#include "core/error.hpp"
#include "core/text.hpp"
#include "io/mesh/formats.hpp"
#include "io/mesh/module_reader.hpp"
#include "io/mesh/words.hpp"
#include "io/modules/records.hpp"
#include "io/stream/header_values.hpp"

namespace diffdvr {
namespace {

std::uint64_t little_u32(std::string_view bytes, std::size_t at) {
  std::uint64_t value = 0;
  for (std::size_t i = 4; i-- > 0;) value = value << 8 | static_cast<unsigned char>(bytes[at + i]);
  return value;
}

Polygons read_triangles(const std::filesystem::path& path, bool is_stl, std::string_view bytes) {
  Polygons polygons = ask_polygons([&](const DiffdvrPolygonSink* sink, const DiffdvrAnswer* answer) {
    const auto read = DIFFDVR_FUNCTION(meshes_module(), diffdvr_meshes_read_scene);
    read(path.string().c_str(), is_stl, bytes.data(), bytes.size(), sink, answer);
  });
  polygons.sizes.assign(polygons.corners.size() / 3, 3);
  if (is_stl) polygons.palette.clear();
  return polygons;
}

/// In lower case, and without the solids' names, whose words Assimp would take for keywords.
std::string plain_text_stl(std::string_view original) {
  std::string text = lower(trimmed(original)) + '\n';
  std::size_t end = 0;
  bool is_ended = false;
  for (std::size_t at = 0; (at = text.find("solid", end)) != std::string::npos;) {
    end = text.find_first_of("\r\n", at);
    is_ended = trimmed(std::string_view(text).substr(0, at)).ends_with("end");
    std::fill(&text[at + 5], &text[end], ' ');
  }
  if (!is_ended || end + 1 != text.size()) throw InputError("truncated: it does not end with \"endsolid\"");
  if (text.find("vertex") == std::string::npos) throw InputError("it has no triangles");
  return text;
}

}  // namespace

std::string plain_stl(std::string_view bytes) {
  constexpr std::size_t header = 84, record = 50;
  // The header of a binary file may begin with "solid" too, but its count has a zero byte, or fits its length.
  const std::uint64_t count = bytes.size() < header ? 0 : little_u32(bytes, header - 4);
  const std::uint64_t length = header + record * count;
  const std::string_view text = trimmed(without_bom(bytes));
  if (length != bytes.size() && lower(text.substr(0, 5)) == "solid" &&
      bytes.substr(0, 2 * header).find('\0') == std::string::npos)
    return plain_text_stl(text);
  if (length > bytes.size())
    throw InputError("truncated: as binary STL it should have {} bytes, but it has {}", length, bytes.size());
  if (bytes.size() - length >= record)
    throw InputError("damaged: its header counts {} triangles, but it holds more", count);
  if (count == 0) throw InputError("it has no triangles");
  return std::string(bytes.substr(0, length));
}

Polygons read_stl(const MeshSource& source) { return read_triangles(source.path, true, plain_stl(source.bytes)); }

Polygons read_gltf(const MeshSource& source) {
  Polygons polygons = read_triangles(source.path, false, without_bom(source.bytes));
  for (FileMaterial& material : polygons.palette) {
    if (!material.texture.empty())
      material.texture = companion_path(source.path.parent_path(), material.texture.string());
  }
  return polygons;
}

Polygons read_glb(const MeshSource& source) {
  const std::string_view bytes = source.bytes;
  if (!std::string_view("glTF").starts_with(bytes.substr(0, 4))) throw InputError("it is not binary glTF");
  if (bytes.size() < 12 || little_u32(bytes, 8) > bytes.size())
    throw InputError("truncated: the file is shorter than its header says");
  return read_gltf(source);
}

}  // namespace diffdvr
