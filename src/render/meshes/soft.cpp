// A scene's meshes through the soft rasterizer.
#include "core/error.hpp"
#include "render/meshes/drawing.hpp"
#include "render/meshes/rasterizer.hpp"

namespace diffdvr {
namespace {

class SoftMeshes final : public MeshDrawing {
 public:
  SoftMeshes(Device& device, StoredMeshes& meshes, const Softness& softness, double diameter)
      : device_(device),
        meshes_(meshes),
        settings_{.sigma = softness.sigma, .gamma = softness.gamma, .near = softness.near, .far = softness.far},
        min_depth_(static_cast<float>(diameter / 1000)) {  // any nearer, and corners would lie too far out for floats
    if (softness.is_outline) settings_.alpha = RasterAlpha::outline;
  }

  void prepare(const ViewBatch& batch) override {
    std::vector<int> divides;
    for (const View& view : batch.views) divides.push_back(lens_of(view).is_parallel ? 0 : 1);
    divides_.assign(divides);
    pixels_per_unit_ = batch.views.front().height / (2.0 * batch.views.front().crop.bin);
  }

  void draw(const AnyMeshBatch& batch) override {
    std::visit([this](const auto& each) { rasterize(each.plain, each.job, each.mesh); }, batch);
  }

  const LineTerms* backward(const AdjointJob& job, const MeshAdjoint& adjoint) override {
    const ProjectVertices<float> projecting{base_part<RenderJob<float>>(job), divides_.data(), meshes_.view().positions,
                                            meshes_.vertex_count()};
    const Totals3 d_vertices{d_vertices_.zeros(projecting.count()), projecting.count()};
    rasterizer_.backward(job.d_pixels, d_vertices, adjoint.d_colors, adjoint.factor);
    if (adjoint.d_positions.items != nullptr)
      device_.draw(UnprojectGradients{projecting, d_vertices.items, adjoint.d_positions.items});
    if (adjoint.wants_rays)
      device_.draw(ProjectionGradients{projecting, d_vertices.items, 1 / adjoint.factor, adjoint.d_views});
    return nullptr;
  }

 private:
  template <class Number>
  void rasterize(const RenderJob<float>& plain, const RenderJob<Number>& job, const MeshView<Number>& mesh) {
    const int vertices = meshes_.vertex_count(), faces = meshes_.face_count();
    const ProjectVertices<Number> projecting{job, divides_.data(), mesh.positions, vertices,
                                             vertices_.resize<Triple<Number>>(std::int64_t{job.view_count} * vertices)};
    device_.draw(projecting);
    if (mesh.materials != nullptr)
      device_.draw(CornerTints{base_part<MeshParts>(mesh), faces, tints_.resize(std::size_t{3} * faces)});
    RasterSettings settings = settings_;
    if (settings.alpha == RasterAlpha::outline || plain.march.optics == Optics::depth_only)
      settings.color = RasterColor::none;
    rasterizer_.render<Number>({.vertices = {projecting.vertices, vertices},
                                .faces = {mesh.faces},
                                .colors = {mesh.colors},
                                .tints = tints_.data(),
                                .divides = divides_.data(),
                                .pixels_per_unit = 1,
                                .min_depth = min_depth_},
                               {{job.view_count, job.width, job.height, faces, 2 * faces},
                                raster_blend(settings, pixels_per_unit_, faces),
                                job.background,
                                job.pixels});
  }

  Device& device_;
  StoredMeshes& meshes_;
  RasterSettings settings_;
  float min_depth_;
  double pixels_per_unit_ = 1;
  Rasterizer rasterizer_{device_};
  Buffer<int> divides_{device_};
  AnyBuffer vertices_{device_};
  Buffer<Triple<float>> tints_{device_}, d_vertices_{device_};
};

}  // namespace

std::unique_ptr<MeshDrawing> draw_softly(Device& device, StoredMeshes& meshes, const Softness& softness,
                                         double diameter) {
  return std::make_unique<SoftMeshes>(device, meshes, softness, diameter);
}

}  // namespace diffdvr
