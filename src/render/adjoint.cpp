#include "render/adjoint.hpp"

#include "render/shading.hpp"

namespace diffdvr {
namespace {

/// What a count is worth, so that the sum cannot overflow even if every ray of the batch adds its most. `gain` is what
/// one ray adds for each unit of its sensitivity.
float batch_unit(const AdjointJob& job, double gain) {
  const double sensitivity = 6.0 * job.brightest + 3;  // see BlendAdjoint; the pixels' derivatives are at most 1
  const double rays = static_cast<double>(job.view_count) * job.width * job.height;
  return static_cast<float>(std::max(gain * sensitivity * rays * 0x1p-61, 1e-30));
}

CameraParameters<double> camera_gradient(const View& view, const GridFrame& grid, const ByViewRays& by) {
  const CameraParameters<double> parameters = camera_parameters(view.camera);
  CameraParameters<double> gradient{};
  for (std::size_t i = 0; i < gradient.size(); ++i) {
    gradient[i] = chain(by, view_rays<Dual<double>>(view, camera_frame(view.camera, seeded(parameters, i)), grid));
  }
  return gradient;
}

}  // namespace

double chain(const ByViewRays& by, const ViewRays<Dual<double>>& rays) {
  const std::array vectors{rays.anchor,    rays.anchor_x,    rays.anchor_y,
                           rays.direction, rays.direction_x, rays.direction_y};
  double sum = 0;
  for (std::size_t i = 0; i < by.size(); ++i)
    sum += dot(vec3<Dual<double>>(by[i]), vec3<Dual<double>>(vectors[i])).tangent;
  return sum;
}

std::int64_t* Adjoint::Accumulator::zeros(std::size_t size) {
  totals.resize(size);
  return counts.size() == size ? counts.data() : counts.zeros(size);  // collecting them leaves them zero
}

Gradient Adjoint::run(std::span<const View> views, const Wrt& wrt) {
  const double weight = 1 / static_cast<double>(views.size());
  Gradient gradient;
  gradient.losses =
      pass_.run(views, wrt, [&](std::size_t first, std::span<const View> /*batch*/, const AdjointJob& job) {
        if (wrt.transfer) add_transfer(job, weight, first == 0);
        if (wrt.volume) add_voxels(job, weight, first == 0);
        if (wrt.camera || wrt.step) add_rays(job, weight, gradient);
      });
  for (std::size_t view = 0; wrt.camera && view < views.size(); ++view) {
    gradient.cameras.push_back(camera_gradient(views[view], renderer_.grid_frame(), gradient.rays[view]));
  }
  if (wrt.transfer) {
    gradient.transfer = transfer_gradient(renderer_.loaded().transfer_function(), renderer_.table(), renderer_.values(),
                                          slots_.totals.download());
  }
  return gradient;
}

void Adjoint::add_rays(const AdjointJob& job, double weight, Gradient& gradient) {
  const RayAdjointJob rays{job, by_rays_.resize(std::size_t{1} * job.view_count * job.width * job.height)};
  device_.run(rays);
  device_.run(ViewGradients{rays, view_sums_.resize(std::size_t{1} * job.view_count * ViewGradients::width)});
  const std::vector<double> sums = view_sums_.download();
  for (auto next = sums.begin(); next != sums.end(); ++next) {
    for (Vec3d& by : gradient.rays.emplace_back()) {
      by = Vec3d{next[0], next[1], next[2]} * weight;
      next += 3;
    }
    gradient.step += *next * weight * renderer_.grid_frame().spacing;
  }
}

/// The greatest weight that a sample has in a slot: 1, but for a ramp that goes on rising.
float Adjoint::greatest_share() {
  const LoadedScene& loaded = renderer_.loaded();
  if (loaded.transfer_function().type != TransferFunction::Type::attenuation) return 1;
  const PlacedVolume& volume = *loaded.volume;
  const auto greatest = [&](const auto& voxels) {
    const auto [low, high] = std::ranges::minmax(voxels);
    return volume.offset + std::max(volume.scale * low, volume.scale * high);
  };
  if (!greatest_density_) greatest_density_ = std::visit(greatest, volume.voxels);
  const double zero = (loaded.transfer_function().zero - volume.range.low) / (volume.range.high - volume.range.low);
  return static_cast<float>(std::max(1.0, *greatest_density_ - zero));
}

void Adjoint::add_transfer(const AdjointJob& job, double weight, bool is_first) {
  const float ray_length = static_cast<float>(renderer_.grid_frame().diameter) + job.march.step;
  const float round_length = std::min(ray_length, TransferAdjointJob::samples_a_round * job.march.step);
  const float share = greatest_share(), color_share = share * greatest_gain(job);
  const float opacity = std::min(1.0F, renderer_.bounds().value.absorption * share * round_length);
  const std::int64_t size = 4 * job.transfer.slot_count();
  const IntegerSums sums{slots_.zeros(size),
                         {batch_unit(job, color_share), batch_unit(job, ray_length * share)},
                         {opacity * color_share, round_length * share}};
  device_.run(TransferAdjointJob{job, sums});
  device_.run(CollectSums{sums, job.largest, size, 4, weight, !is_first, slots_.totals.data()});
}

void Adjoint::add_voxels(const AdjointJob& job, double weight, bool is_first) {
  const PlacedVolume& volume = *renderer_.loaded().volume;
  const double around_node = GridFrame(volume.index_to_world, {3, 3, 3}).diameter;
  const float length = static_cast<float>(around_node) + job.march.step, samples = length / job.march.step;
  const std::int64_t size = product(volume.size) * volume.channels;
  IntegerSums sums{voxels_.zeros(size), {batch_unit(job, 1), batch_unit(job, length)}, {1, length}};
  if (volume.channels == 1) {
    const TransferBounds& bounds = renderer_.bounds();
    const float weights = 3 * samples * std::min(1.0F, bounds.value.absorption * job.march.step);  // over three colours
    // A near-jump, which few samples meet, must not set a tile's scale and drown the rest. Its terms pass the tile by.
    constexpr float usual_steepness = 8;
    float steepest = bounds.slope.color * greatest_gain(job);
    float usual = std::min(steepest, usual_steepness * bounds.variation.color * greatest_gain(job));
    if (job.is_shaded()) {  // the same goes for a faint gradient, whose direction any change turns
      const float variation = lit_variation(job.shading, bounds.value.color);
      steepest += 6 * variation * gradient_stretch(job.shading);
      usual += variation;
    }
    sums.gain = {usual * weights,
                 std::min(bounds.slope.absorption, usual_steepness * bounds.variation.absorption) * length};
    sums.unit.absorption = batch_unit(job, double{steepest} * weights + double{bounds.slope.absorption} * length);
  }
  VoxelAdjointJob voxels{job, sums, samples};
  if (job.is_shaded()) {  // a sample has seven terms in place of one, and finer counts keep their rounding as small
    voxels.samples_a_node *= 7;
    voxels.sums.gain = {sums.gain.color / 2, sums.gain.absorption / 2};
  }
  device_.run(voxels);
  device_.run(CollectSums{sums, job.largest, size, volume.channels, weight, !is_first, voxels_.totals.data()});
}

}  // namespace diffdvr
