#include "render/meshes/materials.hpp"

#include <algorithm>

#include "kernels/mesh/surface.hpp"

namespace diffdvr {
namespace {

class Painter {
 public:
  explicit Painter(const Mesh& mesh) : mesh_(mesh) { packed_.append(mesh); }

  Vec3<float> color(int face, float second, float third) const {
    const MeshParts parts{
        .materials = packed_.faces.data(), .textures = packed_.textures.data(), .texels = packed_.texels.data()};
    const auto [a, b, c] = mesh_.triangles[face];
    const Vec3<float> first = mesh_.colors[a];
    return (first + (mesh_.colors[b] - first) * second + (mesh_.colors[c] - first) * third) *
           tint_at(parts, face, second, third);
  }

 private:
  const Mesh& mesh_;
  PackedMaterials packed_;
};

}  // namespace

void PackedMaterials::append(const Mesh& mesh) {
  for (std::size_t face = 0; face < mesh.triangles.size(); ++face) {
    const auto [color, texture, uv] = mesh.materials.empty() ? Material() : mesh.materials[face];
    faces.push_back({as_numbers(color),
                     texture < 0 ? -1 : texture + static_cast<int>(textures.size()),
                     {uv[0][0], uv[1][0], uv[2][0]},
                     {uv[0][1], uv[1][1], uv[2][1]}});
  }
  for (const Image& image : mesh.textures) {
    textures.push_back({std::ssize(texels), image.width, image.height});
    for (std::size_t i = 0; i < image.pixels.size(); i += 4)
      texels.push_back({image.pixels[i], image.pixels[i + 1], image.pixels[i + 2], 1});
  }
}

float PackedMaterials::greatest() const {
  float of_faces = 1, of_texels = 1;
  for (const FaceMaterial& face : faces) of_faces = std::max({of_faces, face.color.x, face.color.y, face.color.z});
  for (const Rgba<float>& texel : texels) of_texels = std::max({of_texels, texel.r, texel.g, texel.b});
  return of_faces * of_texels;
}

Mesh with_plain_colors(Mesh mesh) {
  if (mesh.materials.empty()) return mesh;
  const Painter painter(mesh);
  std::vector<Vec3<float>> means(mesh.vertices.size());
  std::vector<float> counts(means.size());
  for (int face = 0; face < std::ssize(mesh.triangles); ++face) {
    for (int corner = 0; corner < 3; ++corner) {
      const int vertex = mesh.triangles[face][corner];
      const Vec3<float> color = painter.color(face, corner == 1 ? 1 : 0, corner == 2 ? 1 : 0);
      means[vertex] = means[vertex] + (color - means[vertex]) / ++counts[vertex];
    }
  }
  mesh.colors = std::move(means);
  mesh.materials.clear();
  mesh.textures.clear();
  return mesh;
}

std::vector<Vec3<float>> face_texels(const Mesh& mesh, int side) {
  const Painter painter(mesh);
  std::vector<Vec3<float>> texels;
  for (int face = 0; face < std::ssize(mesh.triangles); ++face) {
    for (int row = 0; row < side; ++row) {
      for (int column = 0; column < side; ++column) {
        const auto share = [&](int index) {
          const float upright = (static_cast<float>(index) + 1.0F / 3) / static_cast<float>(side);
          return row + column < side ? upright : 1 - upright;
        };
        texels.push_back(painter.color(face, share(row), 1 - share(row) - share(column)));
      }
    }
  }
  return texels;
}

}  // namespace diffdvr
