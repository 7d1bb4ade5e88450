#include "fuzz/mesh_targets.hpp"

#include "io/files.hpp"
#include "io/mesh/formats.hpp"
#include "io/stream/file.hpp"
#include "scene/mesh/cell_shares.hpp"
#include "scene/mesh/orientation.hpp"

namespace diffdvr::test {

namespace fs = std::filesystem;

Samples ply_samples(const fs::path& /*file*/) {
  const auto header = [](std::string_view format, int vertices, int faces) {
    return fmt::format(
        "ply\nformat {} 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\nelement face {}\n"
        "property list uchar int vertex_indices\nproperty uchar red\nproperty uchar green\nproperty uchar blue\n"
        "end_header\n",
        format, vertices, faces);
  };
  // A pyramid with a cavity.
  return {
      header("ascii", 9, 9) +
          "0 0 0\n9 0 0\n9 9 0\n0 9 0\n4 4 9\n3 3 1\n5 3 1\n3 5 1\n3 3 3\n4 0 1 2 3 0 0 0\n3 0 1 4 9 9 9\n"
          "3 1 2 4 0 0 0\n3 2 3 4 0 0 0\n3 3 0 4 0 0 0\n3 5 6 7 0 0 0\n3 5 6 8 0 0 0\n3 6 7 8 0 0 0\n3 7 5 8 0 0 0\n",
      header("binary_little_endian", 4, 1) + pack<float>({0, 0, 0, 9, 1, 0, 0, 2, 0, 1, 1, 0}) + '\4' +
          pack<int>({0, 1, 2, 3}) + "rgb"};
}

void use_ply(const fs::path& file) {
  Mesh mesh = read_mesh(file);
  std::array<float, 64> shares{};
  if (orient_outward(mesh) == 0) add_cell_shares(mesh.vertices, mesh.triangles, {4, 4, 4}, shares);
}

Samples obj_samples(const fs::path& /*file*/) {
  return {
      "mtllib a b.mtl\nv 0 0 0 1 0 0\nv 1e1 0 0\r\nv 1 1 0 # c\nvt 0 1\nusemtl a\nf 1/1/1 2/1/1 \\\n -1/1/1\nf 1 2 3"};
}

void use_obj(const fs::path& file) { plain_obj(read_file(file)); }

Samples stl_samples(const fs::path& /*file*/) {
  return {
      "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid",
      "solid" + std::string(75, ' ') + pack<int>({1}) + pack<float>({0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0}) + "  "};
}

void use_stl(const fs::path& file) { plain_stl(read_file(file)); }

}  // namespace diffdvr::test
