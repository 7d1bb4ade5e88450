// The C interface's functions that read meshes, and rasterize them softly.
#include "capi/arguments.hpp"
#include "capi/handle.hpp"
#include "capi/watching.hpp"
#include "io/mesh/mesh_file.hpp"
#include "render/meshes/materials.hpp"
#include "workflows/library/open_rasterizer.hpp"

struct diffdvr_rasterizer {  // NOLINT(readability-identifier-naming): diffdvr.h names it
  diffdvr_rasterizer(const diffdvr::DeviceChoice& device, int thread_count)
      : open(device), handle(thread_count, open.traits().gpu.has_value()) {}

  diffdvr::OpenRasterizer open;
  diffdvr::capi::Handle handle;
};

using namespace diffdvr;        // NOLINT(google-build-using-namespace): the C functions can be in none
using namespace diffdvr::capi;  // NOLINT(google-build-using-namespace)

namespace {

template <class Choice>
Choice choice_of(std::int32_t given, std::string_view name, Choice last) {
  if (given < 0 || given > static_cast<int>(last))
    throw InputError("{}: found {}; expected a number from 0 to {}", name, given, static_cast<int>(last));
  return static_cast<Choice>(given);
}

RasterOptions options_of(const diffdvr_raster_settings& given) {
  const auto [red, green, blue] = given.background;
  return {{given.sigma, given.gamma, given.dist_eps, given.eps, given.near_depth, given.far_depth,
           as_numbers(vec3<float>(Vec3d{red, green, blue})), given.is_one_sided == 0,
           choice_of(given.distance, "distance", RasterDistance::hard), choice_of(given.rgb, "rgb", RasterColor::hard),
           choice_of(given.alpha, "alpha", RasterAlpha::hard)},
          given.rows,
          given.columns,
          given.has_texels != 0,
          given.clip_depth};
}

/// With the memory that it points to.
class ReadMesh : public diffdvr_mesh, Pinned {
 public:
  ReadMesh(const Mesh& mesh, int texel_side)
      : diffdvr_mesh{.size = sizeof(diffdvr_mesh)},
        mesh_(with_plain_colors(mesh)),
        vertices_(mesh.vertices.size()),
        texels_(face_texels(mesh, texel_side)),
        vertex_shape_{std::ssize(mesh.vertices), 3},
        face_shape_{std::ssize(mesh.triangles), 3},
        texel_shape_{std::ssize(mesh.triangles), std::int64_t{texel_side} * texel_side, 3} {
    std::ranges::transform(mesh.vertices, vertices_.begin(), vec3<float, Vec3d>);
    vertices = diffdvr_floats(&vertices_[0].x, 2, vertex_shape_.data());
    colors = diffdvr_floats(&mesh_.colors[0].x, 2, vertex_shape_.data());
    texels = diffdvr_floats(&texels_[0].x, 3, texel_shape_.data());
    faces = diffdvr_floats(nullptr, 2, face_shape_.data());
    faces.data = mesh_.triangles.data();
    faces.type_code = DIFFDVR_INT;
  }

 private:
  Mesh mesh_;
  std::vector<Vec3<float>> vertices_, texels_;
  Shape vertex_shape_, face_shape_, texel_shape_;
};

}  // namespace

diffdvr_status diffdvr_read_mesh(const char* path, int32_t texel_side, diffdvr_callback callback, void* user,
                                 diffdvr_mesh** mesh) {
  if (mesh != nullptr) *mesh = nullptr;
  return guarded([&] {
    diffdvr_mesh*& result = pointee(mesh, "mesh", "a place for the mesh");
    const std::string name = text_of(path, "path", "a mesh's file");
    constexpr int max_side = 64;
    if (texel_side < 1 || texel_side > max_side)
      throw InputError("texture_res: found {}; expected a number from 1 to {}", texel_side, max_side);
    Watcher{callback, user}.run([&](const Context& context) {
      const Mesh own = read_mesh(name);
      context.warn(name, own.warnings);
      auto read = std::make_unique<ReadMesh>(own, texel_side);
      if (context.cancellation.is_requested()) throw Stopped();
      result = read.release();
    });
  });
}

void diffdvr_free_mesh(diffdvr_mesh* mesh) { std::default_delete<ReadMesh>()(static_cast<ReadMesh*>(mesh)); }

diffdvr_status diffdvr_rasterizer_open(const char* device, int32_t threads, diffdvr_rasterizer** rasterizer) {
  if (rasterizer != nullptr) *rasterizer = nullptr;
  return guarded([&] {
    diffdvr_rasterizer*& result = pointee(rasterizer, "rasterizer", "a place for the rasterizer");
    result =
        std::make_unique<diffdvr_rasterizer>(parse_device(device == nullptr ? "auto" : device), thread_count(threads))
            .release();
  });
}

void diffdvr_rasterizer_close(diffdvr_rasterizer* rasterizer) {
  if (rasterizer != nullptr && !rasterizer->handle.is_lost()) std::default_delete<diffdvr_rasterizer>()(rasterizer);
}

diffdvr_status diffdvr_rasterize(diffdvr_rasterizer* rasterizer, const diffdvr_call* call,
                                 const diffdvr_raster_settings* settings, const diffdvr_raster_arrays* arrays) {
  return guarded([&] {
    const RasterOptions options = options_of(sized(settings, "settings"));
    const diffdvr_raster_arrays given = sized(arrays, "arrays");
    const RasterViews views{array_of(given.vertices, "vertices"),
                            array_of(given.faces, "faces"),
                            array_of(given.colors, "colors"),
                            optional_array_of(given.images, "images"),
                            optional_array_of(given.d_images, "d_images"),
                            optional_array_of(given.d_vertices, "d_vertices"),
                            optional_array_of(given.d_colors, "d_colors")};
    pointee(rasterizer, "rasterizer", "one from diffdvr_rasterizer_open")
        .handle.use(call, views.vertices.gpu.has_value(),
                    [&](const Call& checked) { rasterizer->open.run(options, views, checked); });
  });
}
