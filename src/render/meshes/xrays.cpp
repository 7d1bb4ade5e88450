// Meshes in an X-ray: each adds its absorption times the length of the ray inside it.
#include "render/meshes/drawing.hpp"

namespace diffdvr {
namespace {

class Xrays final : public MeshDrawing {
 public:
  Xrays(Device& device, StoredMeshes& meshes, VolumeMarch march)
      : device_(device), meshes_(meshes), march_(std::move(march)) {}

  void draw(const AnyMeshBatch& batch) override {
    std::visit([this](const auto& each) { draw_depths(each); }, batch);
  }

  /// The finished pixel is all that a replay of the volume needs, whatever else has darkened it.
  const LineTerms* backward(const AdjointJob& job, const MeshAdjoint& adjoint) override {
    LineTerms* d_lines = adjoint.wants_rays ? d_lines_.zeros(job.view_count * job.area()) : nullptr;
    if (march_) {
      const RayAdjointJob rays = adjoint.replay(job, adjoint.wants_rays);
      if (adjoint.wants_rays) device_.draw(ChainSpans{rays, d_lines});
    }
    if (!adjoint.wants_rays && adjoint.d_positions.items == nullptr) return nullptr;
    each_round(job, [&](const Crossings& crossings, float* has_more) {
      scatter_.run(
          CrossingsAdjoint{
              {{base_part<RenderJob<float>>(job), meshes_.view()}, job.d_pixels, d_lines}, crossings, has_more},
          adjoint.d_positions, {}, adjoint.factor);
    });
    return d_lines;
  }

 private:
  void each_round(const RenderJob<float>& job, const std::function<void(const Crossings&, float* has_more)>& action) {
    const std::int64_t count = job.view_count * job.area(), size = CrossingsJob::per_round * count;
    float* numbers = numbers_.resize(2 * size + count);
    CrossingsJob round{job, meshes_.bvh(), 0, {numbers, numbers + size}, numbers + 2 * size};
    do {
      device_.draw(round);
      action({round.first, round.hits, round.counts}, has_more_.zeros(1));
      round.first += CrossingsJob::per_round;
    } while (has_more_.download()[0] != 0);
  }

  template <class Job, class Number>
  void draw_depths(const MeshBatch<Job, Number>& batch) {
    const std::int64_t count = batch.pixels().count();
    const LayerPixels<Number> image = layer_over(batch.job, values_);
    if (march_) march_into(march_, batch.plain, batch.job, image);
    auto* depths = depths_.resize<Number>(count);
    each_round(batch.plain, [&](const Crossings& crossings, auto* has_more) {
      device_.draw(SumCrossings<Number>{batch.pixels(), crossings, depths, has_more});
    });
    device_.draw(AddDepths<Number>{image, count, depths, batch.job.march.mode, static_cast<bool>(march_)});
  }

  Device& device_;
  StoredMeshes& meshes_;
  VolumeMarch march_;
  Buffer<float> numbers_{device_}, has_more_{device_};
  AnyBuffer depths_{device_};
  Buffer<Rgba<float>> values_{device_};
  Buffer<LineTerms> d_lines_{device_};
  Scatter scatter_{device_};
};

}  // namespace

std::unique_ptr<MeshDrawing> draw_xrays(Device& device, StoredMeshes& meshes, VolumeMarch march) {
  return std::make_unique<Xrays>(device, meshes, std::move(march));
}

}  // namespace diffdvr
