// Adjoint mode: any number of derivatives from one more pass over the rays.
#pragma once

#include "render/loss_pass.hpp"

namespace diffdvr {

/// The loss's derivative by the six vectors of a view's `ViewRays`.
using ByViewRays = std::array<Vec3d, 6>;

/// The derivative along the tangents of `rays`.
double chain(const ByViewRays& by, const ViewRays<Dual<double>>& rays);

/// Of the mean loss over the views.
struct Gradient {
  Losses losses;
  std::vector<ByViewRays> rays;                   ///< for each view; adjoint mode only
  std::vector<CameraParameters<double>> cameras;  ///< for each view
  double step = 0;
  std::vector<double> transfer;  ///< as `transfer_parameters`
};

class Adjoint {
 public:
  /// For `Wrt::volume` the renderer's voxels must be floats.
  Adjoint(Renderer& renderer, const CheckedObjective& objective) : pass_(renderer, objective) {}

  LossPass& pass() { return pass_; }

  Gradient run(std::span<const View> views, const Wrt& wrt);

  /// The derivative by the voxels stays on the device.
  Buffer<float>& by_voxels() { return voxels_.totals; }

 private:
  /// Integer sums of one batch, and the floats that gather all batches.
  struct Accumulator {
    Buffer<std::int64_t> counts;
    Buffer<float> totals;

    explicit Accumulator(Device& device) : counts(device), totals(device) {}
    std::int64_t* zeros(std::size_t size);
  };

  void add_rays(const AdjointJob& job, double weight, Gradient& gradient);
  float greatest_share();
  void add_transfer(const AdjointJob& job, double weight, bool is_first);
  void add_voxels(const AdjointJob& job, double weight, bool is_first);

  LossPass pass_;
  Renderer& renderer_ = pass_.renderer();
  Device& device_ = renderer_.device();
  Buffer<ByRay> by_rays_{device_};
  Buffer<double> view_sums_{device_};
  std::optional<double> greatest_density_;
  Accumulator slots_{device_}, voxels_{device_};
};

}  // namespace diffdvr
