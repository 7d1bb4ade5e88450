// Meshes as surfaces in a composite image, peeled layer by layer; see kernels/mesh/layers.hpp.
#include "render/meshes/drawing.hpp"

namespace diffdvr {
namespace {

class Surfaces final : public MeshDrawing {
 public:
  Surfaces(Device& device, StoredMeshes& meshes, VolumeMarch march)
      : device_(device), meshes_(meshes), march_(std::move(march)) {}

  void draw(const AnyMeshBatch& batch) override {
    std::visit([this](const auto& each) { draw_layers(each); }, batch);
  }

  const LineTerms* backward(const AdjointJob& job, const MeshAdjoint& adjoint) override {
    const std::int64_t count = job.view_count * job.area();
    const bool wants_spans = march_ && (adjoint.wants_rays || adjoint.d_positions.items != nullptr);
    const bool wants_surfaces =
        adjoint.wants_rays || adjoint.d_positions.items != nullptr || adjoint.d_colors.items != nullptr;
    LineTerms* d_lines = wants_spans || adjoint.wants_rays ? d_lines_.zeros(count) : nullptr;
    const LayerPixels<float> front{values_.zeros(count)}, volume{march_ ? volume_.resize<Rgba<float>>(count) : nullptr};
    const auto plain = base_part<RenderJob<float>>(job);
    Layer layer;
    do {
      layer = trace(job, layer);
      if (march_) replay(job, layer, front.values, adjoint, wants_spans ? d_lines : nullptr);
      if (!wants_surfaces && meshes_.is_opaque()) break;
      if (march_) march_into(march_, plain, spanned(plain, layer), volume);
      const SurfaceAdjoint shared{{plain, meshes_.view()}, job.d_pixels, d_lines};
      if (wants_surfaces) {
        scatter_.run(LayerAdjoint{shared, layer.last, layer.hits, front.values, volume.values}, adjoint.d_positions,
                     adjoint.d_colors, adjoint.factor);
      }
    } while (!meshes_.is_opaque() &&
             blend<float>({{plain, meshes_.view()}, layer.hits, layer.hits.distances, volume, front}));
    return d_lines;
  }

 private:
  struct Layer {
    int number = -1;
    Hits last{}, hits{};
  };

  template <class Job>
  static Job spanned(Job job, const Layer& layer) {
    job.spans = {layer.last.distances, layer.hits.distances};
    return job;
  }

  Layer trace(const RenderJob<float>& job, const Layer& before) {
    const std::int64_t count = job.view_count * job.area();
    float* numbers = hits_[(before.number + 1) % 2].resize(2 * count);
    const Layer layer{before.number + 1, before.hits, {numbers, numbers + count}};
    device_.draw(NearestJob{job, meshes_.bvh(), layer.last, layer.hits});
    return layer;
  }

  /// Returns whether some ray goes on.
  template <class Number>
  bool blend(BlendLayer<Number> task) {
    task.has_more = meshes_.is_opaque() ? has_more_.resize(1) : has_more_.zeros(1);
    device_.draw(task);
    return !meshes_.is_opaque() && has_more_.download()[0] != 0;
  }

  template <class Job, class Number>
  void draw_layers(const MeshBatch<Job, Number>& batch) {
    using Pixel = Rgba<Unseeded<Number>>;
    const std::int64_t count = batch.pixels().count();
    const LayerPixels<Number> image = layer_over(batch.job, values_);
    for (Pixel* pixels : {image.values, image.tangents}) {
      if (!march_ && pixels != nullptr) device_.clear(pixels, count * sizeof(Pixel));
    }
    Job job = batch.job;
    Layer layer;
    for (bool has_more = true; has_more;) {
      layer = trace(batch.plain, layer);
      Number* distances = distances_of(batch.pixels(), layer);
      job.spans = {job.spans.ends, distances};
      LayerPixels<Number> volume{};
      if (march_ && layer.number > 0) {
        volume.values = volume_.resize<Pixel>(image.tangents == nullptr ? count : 2 * count);
        if (image.tangents != nullptr) volume.tangents = volume.values + count;
      }
      if (march_) march_into(march_, spanned(batch.plain, layer), job, layer.number == 0 ? image : volume);
      has_more = blend<Number>({batch.pixels(), layer.hits, distances, volume, image});
    }
    if (job.background.a != 0) device_.draw(AddBackground<Number>{image, count, job.background});
  }

  template <class Number>
  Number* distances_of(const MeshPixels<Number>& pixels, const Layer& layer) {
    if constexpr (std::is_same_v<Number, float>) {
      return layer.hits.distances;
    } else {
      auto* distances = distances_[layer.number % 2].resize<Number>(pixels.count());
      device_.draw(HitDistances<Number>{pixels, layer.hits, distances});
      return distances;
    }
  }

  void replay(const AdjointJob& whole, const Layer& layer, const Rgba<float>* front, const MeshAdjoint& adjoint,
              LineTerms* d_lines) {
    AdjointJob job = spanned(whole, layer);
    if (layer.number > 0) {
      const std::int64_t count = job.view_count * job.area();
      job.pixels = rest_.resize(2 * count);
      job.d_pixels = job.pixels + count;
      device_.draw(PeelAdjoint{whole, front, job.pixels, job.pixels + count});
    }
    const RayAdjointJob rays = adjoint.replay(job, d_lines != nullptr);
    if (d_lines != nullptr) device_.draw(ChainSpans{rays, d_lines});
  }

  Device& device_;
  StoredMeshes& meshes_;
  VolumeMarch march_;
  std::array<Buffer<float>, 2> hits_{Buffer<float>(device_), Buffer<float>(device_)};  ///< of even and of odd layers
  std::array<AnyBuffer, 2> distances_{AnyBuffer(device_), AnyBuffer(device_)};
  AnyBuffer volume_{device_};
  Buffer<Rgba<float>> values_{device_}, rest_{device_};
  Buffer<LineTerms> d_lines_{device_};
  Buffer<float> has_more_{device_};
  Scatter scatter_{device_};
};

}  // namespace

std::unique_ptr<MeshDrawing> draw_surfaces(Device& device, StoredMeshes& meshes, VolumeMarch march) {
  return std::make_unique<Surfaces>(device, meshes, std::move(march));
}

}  // namespace diffdvr
