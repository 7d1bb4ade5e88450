// STL and glTF by Assimp.
#include <assimp/BaseImporter.h>
#include <assimp/DefaultIOSystem.h>
#include <assimp/MemoryIOWrapper.h>
#include <assimp/importerdesc.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <assimp/version.h>

#include <assimp/DefaultLogger.hpp>
#include <assimp/Importer.hpp>
#include <filesystem>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <string_view>

#include "core/number.hpp"
#include "io/modules/answer.hpp"
#include "io/modules/meshes/arrays.hpp"

namespace diffdvr::meshes {
namespace {

/// glTF names files by URIs, in which "%20" is a space.
std::string unescaped(std::string uri) {
  for (std::size_t at = 0; (at = uri.find('%', at)) != std::string::npos; ++at) {
    if (const auto byte = to_number<unsigned char>(uri.substr(at + 1, 2), 16))
      uri.replace(at, 3, 1, static_cast<char>(*byte));
  }
  return uri;
}

/// Serves the mesh's own file from memory, and lists the others.
class Files : public Assimp::IOSystem {
 public:
  Files(const char* path, std::string_view bytes) : path_(path), bytes_(bytes) {}

  Assimp::IOStream* Open(const char* path, const char* mode) override {
    if (path == path_)
      return new Assimp::MemoryIOStream(reinterpret_cast<const std::uint8_t*>(bytes_.data()), bytes_.size());
    if (!Exists(path)) return nullptr;
    return disk_.Open(others.insert(file_named(path)).first->c_str(), mode);
  }
  bool Exists(const char* path) const override {
    std::error_code ignored;
    return std::filesystem::is_regular_file(file_named(path), ignored);
  }
  void Close(Assimp::IOStream* stream) override { delete stream; }
  char getOsSeparator() const override { return disk_.getOsSeparator(); }

  std::set<std::string> others;

 private:
  /// Assimp puts the mesh's folder before a URI, which it leaves escaped.
  std::string file_named(const std::string& path) const {
    const std::string folder = path_.substr(0, path_.find_last_of("/\\") + 1);
    return path != path_ && path.starts_with(folder) ? folder + unescaped(path.substr(folder.size())) : path;
  }

  Assimp::DefaultIOSystem disk_;
  std::string path_;
  std::string_view bytes_;
};

/// Assimp drops a face whose index is out of range, and tells only its logger, of which a process has one.
class DroppedFaces : public Assimp::LogStream {
 public:
  DroppedFaces() { Assimp::DefaultLogger::create("", Assimp::Logger::NORMAL, 0)->attachStream(this); }
  DroppedFaces(const DroppedFaces&) = delete;
  DroppedFaces& operator=(const DroppedFaces&) = delete;
  ~DroppedFaces() override {
    Assimp::DefaultLogger::get()->detachStream(this);
    Assimp::DefaultLogger::kill();
  }

  void write(const char* message) override {
    has_any |= std::string_view(message).find("out-of-range indices") != std::string_view::npos;
  }

  bool has_any = false;
};

/// Else a damaged file is offered to the readers of fifty other formats, and the cause is lost.
void keep_only(Assimp::Importer& importer, std::string_view format) {
  for (std::size_t i = importer.GetImporterCount(); i-- > 0;) {
    if (std::string_view(importer.GetImporterInfo(i)->mName).find(format) != std::string_view::npos) continue;
    const std::unique_ptr<Assimp::BaseImporter> other(importer.GetImporter(i));
    importer.UnregisterLoader(other.get());
  }
}

const aiScene& load(Assimp::Importer& importer, const char* path) {
  static std::mutex logger;
  const std::scoped_lock lock(logger);
  const DroppedFaces dropped;
  const aiScene* scene = importer.ReadFile(path, aiProcess_TransformUVCoords);
  if (dropped.has_any) throw Refusal{"the index of a vertex is out of range"};
  if (scene == nullptr) throw Refusal{std::string("truncated or damaged: ") + importer.GetErrorString()};
  return *scene;
}

const aiVector3D* texture_coordinates(const aiMesh& mesh, const aiMaterial& material) {
  int set = 0;
  material.Get(AI_MATKEY_UVWSRC(aiTextureType_DIFFUSE, 0), set);
  return mesh.HasTextureCoords(set) ? mesh.mTextureCoords[set] : nullptr;
}

/// Walks the nodes of a scene, and gathers their meshes where they lie.
struct Walk {
  const aiScene& scene;
  bool has_colors = true;
  Arrays arrays;

  void add_vertices(const aiMesh& mesh, const aiMatrix4x4t<double>& place) {
    for (unsigned i = 0; i < mesh.mNumVertices; ++i) {
      const aiVector3t<double> point = place * static_cast<aiVector3t<double>>(mesh.mVertices[i]);
      arrays.vertices.insert(arrays.vertices.end(), {point.x, point.y, point.z});
      const aiColor4D color = mesh.HasVertexColors(0) ? mesh.mColors[0][i] : aiColor4D(1);
      if (has_colors) arrays.colors.insert(arrays.colors.end(), {color.r, color.g, color.b});
    }
  }

  void add_corner(unsigned vertex, std::size_t first, const aiVector3D* uv) {
    arrays.corners.push_back(static_cast<int>(first + vertex));
    if (!has_colors) return;
    if (uv == nullptr) return arrays.add_no_uv();
    arrays.add_uv(uv[vertex].x, uv[vertex].y);
  }

  void add_mesh(const aiMesh& mesh, const aiMatrix4x4t<double>& place) {
    if (!mesh.HasPositions() || !mesh.HasFaces()) return;
    if (mesh.mMaterialIndex >= scene.mNumMaterials) throw Refusal{"the index of a material is out of range"};
    const std::size_t first = arrays.vertices.size() / 3;
    add_vertices(mesh, place);
    const aiVector3D* uv = texture_coordinates(mesh, *scene.mMaterials[mesh.mMaterialIndex]);
    const auto order = place.Determinant() < 0 ? std::array{0, 2, 1} : std::array{0, 1, 2};  // as glTF has mirrors
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
      if (face.mNumIndices != 3) continue;  // a point or a line
      for (const int corner : order) {
        if (face.mIndices[corner] >= mesh.mNumVertices) throw Refusal{"the index of a vertex is out of range"};
        add_corner(face.mIndices[corner], first, uv);
      }
      arrays.materials.push_back(has_colors ? static_cast<int>(mesh.mMaterialIndex) : -1);
    }
  }

  void add_node(const aiNode& node, aiMatrix4x4t<double> place) {
    place *= static_cast<aiMatrix4x4t<double>>(node.mTransformation);
    for (const unsigned mesh : std::span(node.mMeshes, node.mNumMeshes)) add_mesh(*scene.mMeshes[mesh], place);
    for (const aiNode* child : std::span(node.mChildren, node.mNumChildren)) add_node(*child, place);
  }
};

void hand_over(const aiScene& scene, bool has_colors, const DiffdvrPolygonSink* sink) {
  Walk walk{scene, has_colors};
  if (scene.mRootNode != nullptr) walk.add_node(*scene.mRootNode, {});
  for (const aiTexture* texture : std::span(scene.mTextures, scene.mNumTextures)) {
    walk.arrays.images.push_back(reinterpret_cast<const char*>(texture->pcData));
    walk.arrays.image_bytes.push_back(texture->mWidth);  // of a PNG or JPEG that is not decoded
  }
  walk.arrays.hand_to(sink);
}

void describe(const aiMaterial& material, Answer& answer) {
  aiColor4D color(1);
  material.Get(AI_MATKEY_COLOR_DIFFUSE, color);
  answer.add_numbers("color", color.r, color.g, color.b);
  if (aiString name; material.GetTexture(aiTextureType_DIFFUSE, 0, &name) == AI_SUCCESS) {
    const bool is_embedded = name.data[0] == '*';
    answer.add(is_embedded ? "image" : "texture", unescaped(name.C_Str() + (is_embedded ? 1 : 0)));
  }
  answer.next_record();
}

}  // namespace
}  // namespace diffdvr::meshes

namespace meshes = diffdvr::meshes;

void diffdvr_meshes_versions(const DiffdvrAnswer* answer) {
  diffdvr::answer_with(answer, [](const diffdvr::Answer& each) {
    each.add("versions", "Assimp " + std::to_string(aiGetVersionMajor()) + '.' + std::to_string(aiGetVersionMinor()) +
                             ", tinyobjloader " DIFFDVR_TINYOBJLOADER_VERSION);
  });
}

void diffdvr_meshes_read_scene(const char* path, int is_stl, const char* bytes, size_t size,
                               const DiffdvrPolygonSink* sink, const DiffdvrAnswer* answer) {
  diffdvr::answer_with(answer, [&](diffdvr::Answer& each) {
    Assimp::Importer importer;
    meshes::keep_only(importer, is_stl ? "STL" : "glTF2");
    auto* files = new meshes::Files(path, {bytes, size});
    importer.SetIOHandler(files);  // which it then owns
    const aiScene& scene = meshes::load(importer, path);
    meshes::hand_over(scene, !is_stl, sink);
    for (const std::string& file : files->others) each.add("file", file);
    for (const aiMaterial* material : std::span(scene.mMaterials, scene.mNumMaterials))
      meshes::describe(*material, each);
  });
}
