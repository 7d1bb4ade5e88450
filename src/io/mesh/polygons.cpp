#include "io/mesh/polygons.hpp"

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "core/error.hpp"
#include "io/image/png_jpeg.hpp"
#include "io/mesh/triangulation.hpp"
#include "io/stream/file.hpp"

namespace diffdvr {
namespace {

constexpr Vec3<float> white{1, 1, 1};

template <class T>
bool is_finite(const Vec3<T>& v) {
  return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z);
}

void check(const Polygons& file) {
  if (std::max(file.vertices.size(), file.corners.size()) > std::numeric_limits<int>::max())
    throw InputError("it has more than 2^31 vertices or corners; simplify it");
  for (std::size_t i = 0; i < file.vertices.size(); ++i) {
    if (!is_finite(file.vertices[i])) throw InputError("vertex {} is not finite", i + 1);
  }
  if (std::ranges::any_of(file.corners, [&](int vertex) { return vertex < 0 || vertex >= std::ssize(file.vertices); }))
    throw InputError("the index of a vertex is out of range: there are {} vertices", file.vertices.size());
  if (!std::ranges::all_of(file.colors, is_finite<float>) ||
      !std::ranges::all_of(file.palette, is_finite<float>, &FileMaterial::color))
    throw InputError("a colour is not finite");
}

/// Some scanners write 0 to 255 where the format has 0 to 1.
void scale_bytes(std::vector<Vec3<float>>& colors) {
  const auto is_whole = [](const auto& c) {
    return c == Vec3<float>{std::round(c.x), std::round(c.y), std::round(c.z)};
  };
  const auto is_over_one = [](const auto& c) { return std::max({c.x, c.y, c.z}) > 1; };
  if (std::ranges::none_of(colors, is_over_one) || !std::ranges::all_of(colors, is_whole)) return;
  for (Vec3<float>& color : colors) color = color / 255;
}

/// For each of `count` things, the first with an equal key.
template <class KeyOf>
std::vector<int> first_equals(std::size_t count, KeyOf key_of) {
  std::vector<std::pair<decltype(key_of(0)), int>> sorted(count);
  for (int i = 0; i < std::ssize(sorted); ++i) sorted[i] = {key_of(i), i};
  tbb::parallel_sort(sorted);
  std::vector<int> first(count);
  for (std::size_t i = 0, run = 0; i < count; ++i) {
    if (sorted[i].first != sorted[run].first) run = i;
    first[sorted[i].second] = sorted[run].second;
  }
  return first;
}

/// A triangle of a polygon.
struct Piece {
  Triangle corners, vertices;  ///< of the file; of equal vertices, the first
  int polygon = 0;
};

std::vector<Piece> cut(const Polygons& file, const std::vector<int>& joined) {
  std::vector<Piece> pieces;
  std::vector<Vec3d> outline;
  for (int polygon = 0, first = 0; polygon < std::ssize(file.sizes); first += file.sizes[polygon++]) {
    outline.clear();
    for (int i = 0; i < file.sizes[polygon]; ++i) outline.push_back(file.vertices[file.corners[first + i]]);
    for (Triangle corners : triangulate(outline)) {
      for (int& corner : corners) corner += first;
      const auto at = [&](int i) { return joined[file.corners[corners[i]]]; };
      if (at(0) != at(1) && at(1) != at(2) && at(2) != at(0))
        pieces.push_back({corners, {at(0), at(1), at(2)}, polygon});
    }
  }
  return pieces;
}

void drop_repeats(std::vector<Piece>& pieces) {
  const std::vector<int> first = first_equals(pieces.size(), [&](int i) {
    Triangle key = pieces[i].vertices;
    std::ranges::sort(key);
    return key;
  });
  std::size_t kept = 0;
  for (int i = 0; i < std::ssize(pieces); ++i) {
    if (first[i] == i) pieces[kept++] = pieces[i];
  }
  pieces.resize(kept);
}

/// A file gives each face a colour of its own by repeating vertices, and joining those would smear the colours.
bool is_colored_by_face(const Polygons& file, const std::vector<Piece>& pieces) {
  if (file.colors.empty()) return false;
  bool would_smear = false;
  for (const Piece& piece : pieces) {
    for (int i = 0; i < 3; ++i) {
      const Vec3<float>& color = file.colors[file.corners[piece.corners[i]]];
      if (color != file.colors[file.corners[piece.corners[0]]]) return false;
      would_smear |= color != file.colors[piece.vertices[i]];
    }
  }
  return would_smear;
}

Mesh geometry(const Polygons& file, const std::vector<Piece>& pieces, bool has_colors) {
  std::vector<int> places(file.vertices.size(), -1);
  for (const Piece& piece : pieces) {
    for (const int vertex : piece.vertices) places[vertex] = 0;
  }
  Mesh mesh{.files = file.files, .warnings = file.warnings};
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (places[i] < 0) continue;
    places[i] = static_cast<int>(mesh.vertices.size());
    mesh.vertices.push_back(file.vertices[i]);
    mesh.colors.push_back(has_colors ? file.colors[i] : white);
  }
  for (const Piece& piece : pieces)
    mesh.triangles.push_back({places[piece.vertices[0]], places[piece.vertices[1]], places[piece.vertices[2]]});
  return mesh;
}

Image read_texture(const std::filesystem::path& path) {
  const std::string bytes = read_file(path);
  if (is_png_or_jpeg(bytes)) return within(path.string(), [&] { return decode_opaque(bytes); });
  Image image = read_image(path).image;
  for (std::size_t i = 0; i < image.pixels.size(); i += 4) {
    const float alpha = std::exchange(image.pixels[i + 3], 1);
    for (int colour = 0; colour < 3 && alpha > 0; ++colour) image.pixels[i + colour] /= alpha;
  }
  return image;
}

/// Gives triangles their materials, and reads each texture when it is first used.
class Painter {
 public:
  Painter(const Polygons& file, Mesh& mesh) : file_(file), mesh_(mesh) {}

  Material material(const Piece& piece) {
    if (file_.materials.empty() || file_.materials[piece.polygon] < 0) return {};
    const FileMaterial& given = file_.palette.at(file_.materials[piece.polygon]);
    if (file_.uv.empty() || (given.texture.empty() && given.image < 0)) return {given.color};
    Material material{given.color};
    for (int i = 0; i < 3; ++i) {
      for (int axis = 0; axis < 2; ++axis) {
        material.uv[i][axis] = given.offset[axis] + given.scale[axis] * file_.uv[piece.corners[i]][axis];
        if (!std::isfinite(material.uv[i][axis])) return {given.color};
      }
    }
    material.texture = texture(given);
    return material;
  }

 private:
  int texture(const FileMaterial& given) {
    const auto [place, is_new] = known_.try_emplace({given.texture.string(), given.image}, std::ssize(known_));
    if (!is_new) return place->second;
    if (given.image < 0) mesh_.files.push_back(given.texture);
    mesh_.textures.push_back(within("its texture", [&] {
      return given.image < 0 ? read_texture(given.texture) : decode_opaque(file_.images.at(given.image));
    }));
    return place->second;
  }

  const Polygons& file_;
  Mesh& mesh_;
  std::map<std::pair<std::string, int>, int> known_;
};

void paint(const Polygons& file, const std::vector<Piece>& pieces, bool is_by_face, Mesh& mesh) {
  Painter painter(file, mesh);
  for (const Piece& piece : pieces) {
    Material& material = mesh.materials.emplace_back(painter.material(piece));
    if (is_by_face) material.color = material.color * file.colors[file.corners[piece.corners[0]]];
  }
  const Vec3<float> first = mesh.materials.front().color;
  if (std::ranges::any_of(mesh.materials, [&](const auto& each) { return each.texture >= 0 || each.color != first; }))
    return;
  for (Vec3<float>& color : mesh.colors) color = color * first;
  mesh.materials = std::vector<Material>();
}

}  // namespace

Mesh to_mesh(Polygons polygons, MeshColors colors) {
  if (colors == MeshColors::ignored) {
    polygons.colors.clear();
    polygons.palette.clear();
  }
  if (polygons.palette.empty()) polygons.materials.clear();
  check(polygons);
  scale_bytes(polygons.colors);
  const std::vector<Vec3d>& points = polygons.vertices;
  std::vector<Piece> pieces = cut(
      polygons, first_equals(points.size(), [&](int i) { return std::array{points[i].x, points[i].y, points[i].z}; }));
  drop_repeats(pieces);
  if (pieces.empty()) {
    throw InputError("it has no triangles{}",
                     points.empty() || !polygons.sizes.empty() ? "" : ": it is a point cloud, or truncated");
  }
  const bool is_by_face = is_colored_by_face(polygons, pieces);
  Mesh mesh = geometry(polygons, pieces, !polygons.colors.empty() && !is_by_face);
  if (is_by_face || !polygons.materials.empty()) paint(polygons, pieces, is_by_face, mesh);
  return mesh;
}

}  // namespace diffdvr
