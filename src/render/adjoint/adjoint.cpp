#include "render/adjoint/adjoint.hpp"

#include <algorithm>

namespace diffdvr {
namespace {

/// The greatest weight that a sample has in a slot: 1, but for a ramp that goes on rising.
float max_slot_share(const DeviceScene& scene) {
  if (scene.transfer_function().type != TransferFunction::Type::attenuation) return 1;
  const auto& [first, last] = scene.table().segments()[1];
  const auto share = [&, start = first.value, end = last.value](double value) {
    return (value - start) / (end - start);
  };
  const Range values = scene.field().value_range();
  return static_cast<float>(std::max({1.0, share(values.low), share(values.high)}));
}

}  // namespace

double chain(const ViewRaysGradient& gradient, const ViewRays<Dual<double>>& rays) {
  const std::array vectors{rays.anchor,    rays.anchor_x,    rays.anchor_y,
                           rays.direction, rays.direction_x, rays.direction_y};
  double sum = 0;
  for (std::size_t i = 0; i < gradient.size(); ++i)
    sum += dot(vec3<Dual<double>>(gradient[i]), vec3<Dual<double>>(vectors[i])).tangent;
  return sum;
}

IntegerSums Adjoint::Accumulator::start(const SumScales& scales, std::int64_t size) {
  if (!std::exchange(is_zero_, false) || std::cmp_not_equal(counts_.size(), size)) counts_.zeros(size);
  return scales.of(counts_.data(), size);
}

void Adjoint::Accumulator::collect(const IntegerSums& sums, const AdjointJob& job, double factor,
                                   std::shared_ptr<Buffer<float>>& totals) {
  const bool adds = totals != nullptr;
  if (!adds) {
    if (last_totals_.use_count() != 1) last_totals_ = std::make_shared<Buffer<float>>(device_);
    totals = last_totals_;
  }
  device_.run(CollectSums{sums, job.max_d_pixel, factor, adds, totals->resize(sums.size)});
  is_zero_ = true;
}

void Adjoint::add_rays(const AdjointJob& job, double factor, AdjointSums& sums) {
  const std::size_t views = job.view_count;
  const RayAdjointJob rays{job, d_rays_.resize(views * job.width * job.height)};
  scene_.march(rays);
  scene_.device().run(ViewGradients{rays, view_sums_.resize(views * ViewGradients::width)});
  const std::vector<double> numbers = view_sums_.download();
  for (auto next = numbers.begin(); next != numbers.end(); ++next) {
    for (Vec3d& vector : sums.view_rays.emplace_back()) {
      vector = Vec3d{next[0], next[1], next[2]} * factor;
      next += 3;
    }
    sums.step += *next * factor * scene_.box().spacing;
  }
}

void Adjoint::add_transfer(const AdjointJob& job, double factor, AdjointSums& sums) {
  const SumScales scales = table_scales(job, scene_.transfer_bounds(), scene_.box().diameter, max_slot_share(scene_));
  const IntegerSums counts = slots_.start(scales, 4 * job.transfer.slot_count());
  scene_.march(TransferAdjointJob{job, counts});
  slots_.collect(counts, job, factor, sums.slots);
}

void Adjoint::add_field(const AdjointJob& job, double factor, AdjointSums& sums) {
  const FieldScales scales = scene_.field().sum_scales(job, scene_.transfer_bounds());
  const IntegerSums counts = field_.start(scales, Block{scene_.field().shape()}.size());
  scene_.march(FieldAdjointJob{job, counts, scales.terms_per_sum});
  field_.collect(counts, job, factor * scene_.value_per_density(), sums.field);
}

}  // namespace diffdvr
