// Forward mode: a render in dual numbers gives the images' derivative along one direction.
#pragma once

#include "render/adjoint/varied_job.hpp"

namespace diffdvr {

/// A loss's gradients. It takes a render for each number, but for a block with a row for each view, one for each
/// column.
class ForwardMode {
 public:
  /// The derivatives come out times `factor`.
  ForwardMode(DeviceScene& scene, ViewSpan views, const Wrt& wrt, double factor);

  /// `job` has just rendered the batch.
  void add(const AdjointJob& job, const ViewBatch& batch);

  const Blocks& gradients() const { return gradients_; }

 private:
  std::vector<double> along(const AdjointJob& job, const ViewBatch& batch, const Parameter& parameter,
                            const std::vector<std::size_t>& seeded);

  DeviceScene& scene_;
  double factor_;
  HostNumbers<Dual<double>> numbers_;
  VariedJob<Seeded> varied_;
  Buffer<double> sums_{scene_.device()};
  Blocks gradients_;
};

/// The images' derivative along tangents of the parameters in use.
class ImageTangents {
 public:
  /// Each tangent has its parameter's shape. It lies on the device if it is for a field of floats, or for each pixel.
  ImageTangents(DeviceScene& scene, ViewSpan views, Blocks tangents);

  /// They hold until the next batch.
  const Rgba<float>* render(const ViewBatch& batch);

 private:
  DeviceScene& scene_;
  Blocks tangents_;
  HostNumbers<Dual<double>> numbers_;
  VariedJob<Seeded> varied_;
  Buffer<Rgba<Seeded>> lines_{scene_.device()};
  bool can_skip_ = true;
};

}  // namespace diffdvr
