// Forward mode: one render in dual numbers for each number, but for a block with a row for each view, one for each
// column.
#pragma once

#include "render/adjoint/varied_job.hpp"

namespace diffdvr {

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

}  // namespace diffdvr
