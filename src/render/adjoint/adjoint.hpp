// Adjoint mode: any number of derivatives from at most three more passes over the rays.
#pragma once

#include <array>

#include "render/device_scene.hpp"
#include "render/pose/pose_adjoint.hpp"

namespace diffdvr {

enum class AdjointPass : std::uint8_t { rays, transfer, field, meshes, pose };

/// Whether transparent space has no part in the derivative.
constexpr bool may_skip(AdjointPass pass) { return pass != AdjointPass::transfer && pass != AdjointPass::field; }

/// The loss's derivative by the six vectors of a view's `ViewRays`.
using ViewRaysGradient = std::array<Vec3d, 6>;

/// The derivative along the tangents of `rays`.
double chain(const ViewRaysGradient& gradient, const ViewRays<Dual<double>>& rays);

/// What the passes give, over all batches.
struct AdjointSums {
  std::vector<ViewRaysGradient> view_rays;
  double step = 0;
  std::shared_ptr<Buffer<float>> slots, field;
  std::shared_ptr<Buffer<float>> pixel_rays, pixel_steps;  ///< by each pixel's
  std::shared_ptr<Buffer<float>> positions, colors;        ///< of the meshes' vertices; the first are in node indices
  Blocks pose;
};

/// Replays a batch once for each pass that the derivatives need.
class Adjoint {
 public:
  explicit Adjoint(DeviceScene& scene) : scene_(scene) {}

  /// Makes ready for derivatives by these, times `factor`, over this many pixels.
  void start(const Wrt& wrt, double factor, std::size_t pixels);
  /// Whether `render` serves this job: the derivatives are by rays alone, and those only sum their optical depth.
  bool takes_one_pass(const RenderJob<float>& job) const;
  /// Renders the batch, and keeps what `add` would otherwise replay it for.
  void render(const RenderJob<float>& job);
  /// `job` has just rendered the batch.
  void add(const AdjointJob& job, const ViewBatch& batch);
  AdjointSums finish();

 private:
  /// Floats for a result. Their memory is used again once the caller has let go of them.
  class Totals {
   public:
    explicit Totals(Device& device) : device_(device) {}

    std::shared_ptr<Buffer<float>> take(std::size_t size);

   private:
    Device& device_;
    std::shared_ptr<Buffer<float>> last_;
  };

  /// The integer sums of one batch, and the floats that gather all batches.
  class Accumulator {
   public:
    explicit Accumulator(Device& device) : device_(device), counts_(device), totals_(device) {}

    IntegerSums start(std::int64_t size, int channels, const SumScales* scales);
    /// Adds them to `totals`, which the first batch makes.
    void collect(const IntegerSums& sums, const AdjointJob& job, double factor, std::shared_ptr<Buffer<float>>& totals);

   private:
    Device& device_;
    Buffer<std::int64_t> counts_;
    bool is_zero_ = false;
    Totals totals_;
  };

  const AdjointScales* derive_scales(const RenderJob<float>& job);
  WeightedRays room_for_blocks(const AdjointJob& job);
  RayAdjointJob replay(AdjointJob job, bool wants_rays);
  void add_with_meshes(const AdjointJob& job, const ViewBatch& batch);
  void add_rays(const RayAdjointJob& rays, const ViewBatch& batch);
  void take_view_sums(const ViewBatch& batch);

  DeviceScene& scene_;
  Wrt wrt_;
  double factor_ = 1;
  float max_other_color_ = 0;  ///< of meshes and layers
  AdjointSums sums_;
  std::optional<PoseAdjoint> pose_;
  Buffer<AdjointScales> scales_{scene_.device()};
  Buffer<RayGradient> d_rays_{scene_.device()};
  Buffer<Rgba<float>> weighted_rays_{scene_.device()};
  Buffer<double> view_sums_{scene_.device()};
  Accumulator slots_{scene_.device()}, field_{scene_.device()};
  Totals positions_{scene_.device()}, colors_{scene_.device()};
  Totals pixel_rays_{scene_.device()}, pixel_steps_{scene_.device()}, weights_{scene_.device()};
};

}  // namespace diffdvr
