// OBJ by tinyobjloader, which keeps the file's order of vertices. Assimp does not.
#include <tiny_obj_loader.h>

#include "io/modules/answer.hpp"
#include "io/modules/meshes/arrays.hpp"

namespace diffdvr::meshes {
namespace {

void add_uv(const std::vector<float>& table, std::ptrdiff_t index, Arrays& arrays) {
  if (index == -1) return arrays.add_no_uv();
  if (index < 0 || index >= std::ssize(table) / 2) throw Refusal{"the index of a texture coordinate is out of range"};
  arrays.add_uv(table[2 * index], table[2 * index + 1]);
}

Arrays gathered(const tinyobj::ObjReader& reader) {
  const tinyobj::attrib_t& tables = reader.GetAttrib();
  Arrays arrays{.vertices = {tables.vertices.begin(), tables.vertices.end()}, .colors = tables.colors};
  for (const tinyobj::shape_t& shape : reader.GetShapes()) {
    arrays.materials.insert(arrays.materials.end(), shape.mesh.material_ids.begin(), shape.mesh.material_ids.end());
    for (const tinyobj::index_t& corner : shape.mesh.indices) {
      arrays.corners.push_back(corner.vertex_index);
      if (!tables.texcoords.empty()) add_uv(tables.texcoords, corner.texcoord_index, arrays);
    }
  }
  return arrays;
}

void describe(const tinyobj::material_t& material, Answer& answer) {
  const tinyobj::texture_option_t& map = material.diffuse_texopt;
  answer.add_numbers("color", material.diffuse[0], material.diffuse[1], material.diffuse[2]);
  answer.add("texture", material.diffuse_texname);
  answer.add_numbers("uv_map", map.scale[0], map.scale[1], map.origin_offset[0], map.origin_offset[1]);
  answer.next_record();
}

}  // namespace
}  // namespace diffdvr::meshes

void diffdvr_meshes_read_obj(const char* obj, const char* mtl, const DiffdvrPolygonSink* sink,
                             const DiffdvrAnswer* answer) {
  diffdvr::answer_with(answer, [&](diffdvr::Answer& each) {
    tinyobj::ObjReaderConfig config;
    config.triangulate = false;  // it cuts a concave quad along the shorter diagonal, which may lie outside
    tinyobj::ObjReader reader;
    if (!reader.ParseFromString(obj, mtl, config)) throw diffdvr::Refusal{"an index is out of range"};
    diffdvr::meshes::gathered(reader).hand_to(sink);
    for (const tinyobj::material_t& material : reader.GetMaterials()) diffdvr::meshes::describe(material, each);
  });
}
