// What the three ways of drawing meshes share: as surfaces, as X-rays, and softly.
#pragma once

#include <functional>

#include "render/meshes/stored_meshes.hpp"

namespace diffdvr {

/// A batch to draw. `job` is `plain` itself, or the same in another number type; triangles are found by `plain`.
template <class Job, class Number>
struct MeshBatch {
  const RenderJob<float>& plain;
  const Job& job;
  MeshView<Number> mesh;

  MeshPixels<Number> pixels() const { return {base_part<RenderJob<Number>>(job), mesh}; }
};

using AnyMeshBatch = std::variant<MeshBatch<RenderJob<float>, float>, MeshBatch<RenderJob<Seeded>, Seeded>,
                                  MeshBatch<HeldRenderJob, double>>;

/// Where the derivatives of a batch go.
struct MeshAdjoint {
  Totals3 d_positions, d_colors;
  double factor;
  bool wants_rays;
  double* d_views;  ///< as `ViewGradients` has them, for a drawing that has no rays
  /// Replays the volume for its own parameters. It returns the derivative by each ray, if that is asked for.
  std::function<RayAdjointJob(const AdjointJob& job, bool wants_rays)> replay;
};

class MeshDrawing : Pinned {
 public:
  virtual ~MeshDrawing() = default;

  /// Is told of each batch first.
  virtual void prepare(const ViewBatch& /*batch*/) {}
  /// Fills the job's pixels, with the volume if there is one.
  virtual void draw(const AnyMeshBatch& batch) = 0;
  /// `job` has just been drawn. Returns the derivative by each pixel's line; or null, if that is not wanted or has gone
  /// to `d_views`.
  virtual const LineTerms* backward(const AdjointJob& job, const MeshAdjoint& adjoint) = 0;
};

/// Marches the volume; empty if the scene has none.
using VolumeMarch = std::function<void(const RayTask& task)>;

std::unique_ptr<MeshDrawing> draw_surfaces(Device& device, StoredMeshes& meshes, VolumeMarch march);
std::unique_ptr<MeshDrawing> draw_xrays(Device& device, StoredMeshes& meshes, VolumeMarch march);
std::unique_ptr<MeshDrawing> draw_softly(Device& device, StoredMeshes& meshes, const Softness& softness,
                                         double diameter);

/// The job's own pixels, with room for their values if it stores tangents.
template <class Number>
LayerPixels<Number> layer_over(const RenderJob<Number>& job, Buffer<Rgba<float>>& values) {
  if constexpr (std::is_same_v<Number, Seeded>) {
    return {values.resize(job.view_count * job.area()), job.pixels};
  } else {
    return {job.pixels};
  }
}

/// Renders the volume alone, without a background.
template <class Job, class Number>
void march_into(const VolumeMarch& march, RenderJob<float> plain, Job job, const LayerPixels<Number>& layer) {
  plain.background = job.background = {};
  if constexpr (std::is_same_v<Number, Seeded>) {
    plain.pixels = layer.values;
    march(plain);
  }
  job.pixels = layer.tangents == nullptr ? layer.values : layer.tangents;
  march(job);
}

}  // namespace diffdvr
