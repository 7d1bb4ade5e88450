// A neural model on a device: a function of its weights and of points, with its adjoint.
#pragma once

#include "device/device.hpp"
#include "kernels/neural/model_kernels.hpp"

namespace diffdvr {

/// Arrays on the device. Those with a row for each point are [point, column].
struct ModelArrays {
  const float* points;
  std::int64_t count;
  float* outputs;
  const float* d_outputs;
  float *d_weights, *d_points;  ///< either may be null
  /// Of the points, for an encoding alone. With them, every result is its derivative along them.
  const float* tangents;
};

class Model : Pinned {
 public:
  Model(Device& device, Architecture architecture, Precision precision);

  const Architecture& architecture() const { return architecture_; }
  Device& device() const { return device_; }
  ModelKernels& kernels() const { return *kernels_; }

  /// They lie on the device, and must stay as they are while they are in use.
  void use(const float* weights) { kernels_->use(weights); }

  /// Fills whichever results the arrays have, for any number of points. `between_batches` may throw.
  void evaluate(const ModelArrays& arrays, const std::function<void()>& between_batches = [] {});

  /// One batch of up to `kernels().batch_points()`, for a caller that makes its columns on the device: `start`, fill in
  /// `points`, and `infer`. For derivatives: `encode`, perhaps `forward`, fill in `d_outputs` and `max_d_output`, and
  /// `backward`.
  void start(std::int64_t count, bool has_tangents = false);
  Columns points() { return columns(points_, architecture_.inputs); }
  Columns infer();
  void encode();
  Columns forward();
  Columns d_outputs();
  /// It is zero at first.
  float* max_d_output() { return max_d_output_.zeros(1); }
  /// Adds to `d_weights`, unless that is null. Returns the derivative by the points, if that is wanted.
  Columns backward(float* d_weights, bool wants_points);

 private:
  Columns columns(Buffer<float>& memory, int count);
  Columns features() { return columns(features_, architecture_.columns); }
  Columns d_features() { return columns(d_features_, architecture_.columns); }
  void evaluate_batch(const ModelArrays& arrays, std::int64_t first, std::int64_t count);

  Device& device_;
  Architecture architecture_;
  std::unique_ptr<ModelKernels> kernels_;
  std::int64_t length_ = 0;
  bool has_tangents_ = false;
  Buffer<float> points_{device_}, features_{device_}, outputs_{device_};
  Buffer<float> d_points_{device_}, d_features_{device_}, d_outputs_{device_}, max_d_output_{device_};
};

}  // namespace diffdvr
