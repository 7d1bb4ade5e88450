// Adjoint mode: any number of derivatives from at most three more passes over the rays.
#pragma once

#include <array>

#include "render/device_scene.hpp"

namespace diffdvr {

enum class AdjointPass : std::uint8_t { rays, transfer, field };

/// The loss's derivative by the six vectors of a view's `ViewRays`.
using ViewRaysGradient = std::array<Vec3d, 6>;

/// The derivative along the tangents of `rays`.
double chain(const ViewRaysGradient& gradient, const ViewRays<Dual<double>>& rays);

/// What the passes give, over all batches.
struct AdjointSums {
  std::vector<ViewRaysGradient> view_rays;
  double step = 0;
  std::shared_ptr<Buffer<float>> slots, field;
};

/// Each pass replays a batch, and adds its derivative times `factor` to `sums`.
class Adjoint {
 public:
  explicit Adjoint(DeviceScene& scene) : scene_(scene) {}

  void add_rays(const AdjointJob& job, double factor, AdjointSums& sums);
  void add_transfer(const AdjointJob& job, double factor, AdjointSums& sums);
  void add_field(const AdjointJob& job, double factor, AdjointSums& sums);

 private:
  /// The integer sums of one batch, and the floats that gather all batches.
  class Accumulator {
   public:
    explicit Accumulator(Device& device) : device_(device), counts_(device) {}

    IntegerSums start(const SumScales& scales, std::int64_t size);
    /// Adds them to `totals`, which the first batch makes.
    void collect(const IntegerSums& sums, const AdjointJob& job, double factor, std::shared_ptr<Buffer<float>>& totals);

   private:
    Device& device_;
    Buffer<std::int64_t> counts_;
    bool is_zero_ = false;
    std::shared_ptr<Buffer<float>> last_totals_;  ///< is used again once the caller has let go of it
  };

  DeviceScene& scene_;
  Buffer<RayGradient> d_rays_{scene_.device()};
  Buffer<double> view_sums_{scene_.device()};
  Accumulator slots_{scene_.device()}, field_{scene_.device()};
};

}  // namespace diffdvr
