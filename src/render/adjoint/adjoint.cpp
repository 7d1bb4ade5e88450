#include "render/adjoint/adjoint.hpp"

#include <algorithm>

#include "render/fields/stack.hpp"
#include "render/meshes/drawing.hpp"
#include "render/parameters.hpp"

namespace diffdvr {
namespace {

/// The greatest weight that a sample has in a slot: 1, but for a ramp that goes on rising.
float max_slot_share(const DeviceScene& scene) {
  if (scene.transfer().function().type != TransferFunction::Type::attenuation) return 1;
  const auto& [first, last] = scene.transfer().table().segments()[1];
  const auto share = [&, start = first.value, end = last.value](double value) {
    return (value - start) / (end - start);
  };
  const Range values = scene.field().value_range();
  return static_cast<float>(std::max({1.0, share(values.low), share(values.high)}));
}

float max_field_color(const DeviceScene& scene) {
  if (!scene.scene().volume->has_colors()) return 0;
  const Range colors = scene.field().value_range();
  return static_cast<float>(std::max({1.0, -colors.low, colors.high}));  // a black volume has derivatives by colour too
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

std::shared_ptr<Buffer<float>> Adjoint::Totals::take(std::size_t size) {
  if (last_.use_count() != 1) last_ = std::make_shared<Buffer<float>>(device_);
  last_->resize(size);
  return last_;
}

IntegerSums Adjoint::Accumulator::start(std::int64_t size, int channels, const SumScales* scales) {
  if (!std::exchange(is_zero_, false) || std::cmp_not_equal(counts_.size(), size)) counts_.zeros(size);
  return {counts_.data(), size, channels, scales};
}

void Adjoint::Accumulator::collect(const IntegerSums& sums, const AdjointJob& job, double factor,
                                   std::shared_ptr<Buffer<float>>& totals) {
  const bool adds = totals != nullptr;
  if (!adds) totals = totals_.take(sums.size);
  device_.run(CollectSums{sums, job.max_d_pixel, factor, adds, totals->data()});
  is_zero_ = true;
}

void Adjoint::start(const Wrt& wrt, double factor, std::size_t pixels) {
  wrt_ = wrt;
  factor_ = factor;
  sums_ = {};
  if (wrt.contains("weights")) {
    sums_.field = weights_.take(scene_.field().shape()[0]);
    sums_.field->zeros(sums_.field->size());
  }
  if (StoredMeshes* meshes = scene_.meshes()) {
    const auto zeros = [&](Totals& memory) {
      auto floats = memory.take(std::size_t{3} * meshes->vertex_count());
      floats->zeros(floats->size());
      return floats;
    };
    if (wrt.contains("poses") || wrt.contains("vertices")) sums_.positions = zeros(positions_);
    if (wrt.contains("colors")) sums_.colors = zeros(colors_);
    const Shading& light = scene_.scene().render.shading;
    const bool is_behind_volume = !scene_.scene().volume->is_stand_in && !is_xray(scene_.scene().render.mode);
    const double lit = is_behind_volume ? meshes->max_color() * std::max(1.0, light.ambient + light.diffuse) : 0;
    max_other_color_ = static_cast<float>(is_behind_volume && light.is_on ? lit + light.specular : lit);
  }
  if (const Stack* stack = scene_.stack()) max_other_color_ = std::max(max_other_color_, stack->max_layer_color());
  if (scene_.pose() != nullptr) (pose_ ? *pose_ : pose_.emplace(*scene_.pose())).start(wrt);
  if (wrt.contains("rays")) sums_.pixel_rays = pixel_rays_.take(6 * pixels);
  if (wrt.contains("step") && scene_.pixel_rays().steps().on_device) sums_.pixel_steps = pixel_steps_.take(pixels);
}

AdjointSums Adjoint::finish() {
  if (pose_) sums_.pose = pose_->finish();
  return std::exchange(sums_, {});
}

const AdjointScales* Adjoint::derive_scales(const RenderJob<float>& job) {
  const auto diameter = static_cast<float>(scene_.diameter());
  FieldSupport support = scene_.field().support();
  if (job.is_posed()) support.length = diameter;  // a pose may draw one cell out that far
  const float max_share = needs_pass(wrt_, AdjointPass::transfer) ? max_slot_share(scene_) : 1;
  scene_.device().run(DeriveScales{job, scene_.transfer_bounds(), std::max(max_field_color(scene_), max_other_color_),
                                   diameter, max_share, static_cast<float>(1 / std::abs(scene_.value_per_density())),
                                   support, scales_.resize(1)});
  return scales_.data();
}

bool Adjoint::takes_one_pass(const RenderJob<float>& job) const {
  const auto is_of_rays = [](const std::string& name) { return parameter_named(name).pass == AdjointPass::rays; };
  return job.march.optics == Optics::depth_only && scene_.is_lone_grid() && scene_.bricks() == nullptr &&
         scene_.scene().render.supersample == 1 && !wrt_.empty() && std::ranges::all_of(wrt_, is_of_rays);
}

void Adjoint::render(const RenderJob<float>& job) {
  scene_.march(RayAdjointJob{{job}, d_rays_.resize(job.view_count * job.area()), nullptr, {}, true});
}

/// Where rays crowd, a window that follows them is as fast, and keeps more threads at work.
WeightedRays Adjoint::room_for_blocks(const AdjointJob& job) {
  constexpr double max_pixels_per_voxel = 16;  // of a face
  const double face = std::pow(static_cast<double>(product(scene_.box().size)), 2.0 / 3);
  const bool has_cameras = job.lines.anchors == nullptr;
  if (job.march.optics != Optics::depth_only || !scene_.is_lone_grid() || scene_.scene().volume->has_colors() ||
      !has_cameras || job.area() > WeightedRays::max_area ||
      static_cast<double>(job.area()) > max_pixels_per_voxel * face) {
    return {};
  }
  const std::int64_t count = job.view_count * job.area();
  Rgba<float>* rows = weighted_rays_.resize(2 * count);
  return {rows, rows + count};
}

void Adjoint::add(const AdjointJob& job, const ViewBatch& batch) {
  if (takes_one_pass(job)) return add_rays({job, d_rays_.data(), nullptr, {}, true}, batch);
  if (scene_.meshes() != nullptr) return add_with_meshes(job, batch);
  const bool wants_rays = needs_pass(wrt_, AdjointPass::rays);
  const RayAdjointJob rays = replay(job, wants_rays);
  if (wants_rays) add_rays(rays, batch);
}

void Adjoint::add_with_meshes(const AdjointJob& job, const ViewBatch& batch) {
  const auto totals = [](const std::shared_ptr<Buffer<float>>& floats) {
    return floats ? Totals3{reinterpret_cast<Triple<float>*>(floats->data()), std::ssize(*floats) / 3} : Totals3();
  };
  const MeshAdjoint adjoint{totals(sums_.positions),
                            totals(sums_.colors),
                            factor_,
                            needs_pass(wrt_, AdjointPass::rays),
                            view_sums_.resize(batch.views.size() * ViewGradients::width),
                            [this](const AdjointJob& part, bool wants_rays) { return replay(part, wants_rays); }};
  const LineTerms* d_lines = scene_.drawing()->backward(job, adjoint);
  if (!adjoint.wants_rays) return;
  if (d_lines == nullptr) return take_view_sums(batch);
  add_rays({job, nullptr, d_lines}, batch);
}

RayAdjointJob Adjoint::replay(AdjointJob job, bool wants_rays) {
  const AdjointScales* scales = derive_scales(job);
  job.max_color = &scales->max_color;
  if (needs_pass(wrt_, AdjointPass::transfer)) {
    const IntegerSums counts = slots_.start(4 * job.transfer.slot_count(), 4, &scales->table);
    scene_.march(TransferAdjointJob{job, counts});
    slots_.collect(counts, job, factor_, sums_.slots);
  }
  if (wrt_.contains("weights")) {
    scene_.march(FieldAdjointJob{job, {}, sums_.field->data(), static_cast<float>(factor_)});
  } else if (needs_pass(wrt_, AdjointPass::field)) {
    const StoredField& field = scene_.field();
    const IntegerSums counts = field_.start(Block{field.shape()}.size(), field.support().channels(), &scales->field);
    scene_.march(FieldAdjointJob{job, counts, nullptr, 0, room_for_blocks(job)});
    field_.collect(counts, job, factor_ * scene_.value_per_density(), sums_.field);
  }
  const bool wants_pose = needs_pass(wrt_, AdjointPass::pose);
  const RayAdjointJob rays{job, wants_rays || wants_pose ? d_rays_.resize(job.view_count * job.area()) : nullptr};
  if (wants_pose) {
    const std::int64_t tiles = std::int64_t{job.view_count} * tiles_along(job.width) * tiles_along(job.height);
    const int slots_per_tile = scene_.device().traits().gpu ? Tile::side * Tile::side : 1;
    pose_.value().add(tiles * slots_per_tile, job.max_d_pixel, factor_,
                      [&](const PoseSums& sums) { scene_.march(RayAdjointJob{job, rays.d_rays, nullptr, sums}); });
  } else if (wants_rays) {
    scene_.march(rays);
  }
  return rays;
}

void Adjoint::add_rays(const RayAdjointJob& rays, const ViewBatch& batch) {
  if (sums_.pixel_rays || sums_.pixel_steps) {
    scene_.device().run(PixelRayGradients{rays, factor_, scene_.box().spacing, !scene_.pixel_rays().rays().on_device,
                                          sums_.pixel_rays ? sums_.pixel_rays->data() + 6 * batch.first_pixel : nullptr,
                                          sums_.pixel_steps ? sums_.pixel_steps->data() + batch.first_pixel : nullptr});
  }
  if (!wrt_.contains("camera") && (!wrt_.contains("step") || sums_.pixel_steps)) return;
  scene_.device().run(ViewGradients{rays, view_sums_.resize(batch.views.size() * ViewGradients::width)});
  take_view_sums(batch);
}

void Adjoint::take_view_sums(const ViewBatch& batch) {
  const std::vector<double> numbers = view_sums_.download();
  sums_.view_rays.resize(batch.first + batch.views.size());
  std::size_t view = batch.first;
  for (auto next = numbers.begin(); next != numbers.end(); ++next) {
    for (Vec3d& vector : sums_.view_rays[view++]) {
      vector = vector + Vec3d{next[0], next[1], next[2]} * factor_;
      next += 3;
    }
    sums_.step += *next * factor_ * scene_.box().spacing;
  }
}

}  // namespace diffdvr
