#include "optimize/recipes/shape.hpp"

#include "render/meshes/materials.hpp"

namespace diffdvr {
namespace {

/// From the eye through the middle of a silhouette.
struct Cone {
  Vec3d origin, axis;
  double radius;  ///< in perspective, at a distance of 1
  bool is_parallel;
};

Cone cone_of(const Silhouette& silhouette, const View& view) {
  const CameraFrame<double> frame = camera_frame(view.camera);
  const Lens lens = lens_of(view);
  const auto [column, row] = silhouette.centroid();
  const Vec3d offset = Affine{{frame.right, frame.top, frame.front}}.vector(
      lens.middle + lens.per_x * (column - (view.columns() - 1) / 2.0) + lens.per_y * (row - (view.rows() - 1) / 2.0));
  const double radius = std::sqrt(silhouette.area() * norm(cross(lens.per_x, lens.per_y)) / std::numbers::pi);
  return lens.is_parallel ? Cone{frame.eye + offset, frame.front, radius, true}
                          : Cone{frame.eye, unit(frame.front + offset), radius, false};
}

/// The point with the least squared distances from their axes.
Vec3d meeting_point(std::span<const Cone> cones) {
  Affine sum{.axes = {}};
  for (const Cone& cone : cones) {
    const auto across = [&](const Vec3d& v) {
      return (v - cone.axis * dot(cone.axis, v)) / static_cast<double>(cones.size());
    };
    for (int axis = 0; axis < 3; ++axis) sum.axes[axis] = sum.axes[axis] + across(Affine().axes[axis]);
    sum.origin = sum.origin - across(cone.origin);
  }
  if (sum.determinant() < 1e-4) {
    throw InputError(R"(reference: its views all look along one line, which leaves the depth open; add one from the )"
                     R"(side, or give "meshes" to start from)");
  }
  return sum.inverse().origin;
}

}  // namespace

ShapeRecipe::ShapeRecipe(Fit fit) : fit_(std::move(fit)) {
  const bool has_start = !fit_.scene.meshes.empty();
  if (!has_start) start_from_sphere();
  scene_ = fit_.scene;
  Renderer renderer(fit_.device, scene_);
  require_something_in_sight(renderer, fit_.views);
  const double span = std::min(levels_.full_span(scene_.meshes), 256.0);
  plan_ = {{std::min(span, 32.0), 1.5, false},
           {std::min(span, 64.0), 1.2, !has_start},
           {std::min(span, 128.0), 1, !has_start},
           {span, 0.8, !has_start && span > 128}};
  has_colors_ = !is_xray(scene_.render.mode) &&
                (levels_.silhouettes().empty() || std::ranges::any_of(levels_.silhouettes(), &Silhouette::has_colors));
}

void ShapeRecipe::start_from_sphere() {
  if (is_xray(fit_.scene.render.mode))
    throw InputError(
        R"(meshes: missing; an X-ray has no silhouette to start from, so give a closed mesh of about the shape)");
  const std::vector<Silhouette> silhouettes = silhouettes_of(fit_.device, fit_.views);
  std::vector<Cone> cones(silhouettes.size());
  std::ranges::transform(silhouettes, fit_.views, cones.begin(), cone_of);
  const Vec3d center = meeting_point(cones);
  double sum = 0;
  for (const Cone& cone : cones) sum += cone.radius * (cone.is_parallel ? 1 : norm(center - cone.origin));
  fit_.scene.meshes = {{std::make_shared<const Mesh>(sphere_mesh(center, sum / static_cast<double>(cones.size()), 2))}};
  fit_.scene.volume = std::make_shared<const PlacedVolume>(box_about(fit_.scene.meshes));
}

std::vector<Stage> ShapeRecipe::stages() const {
  std::vector<Stage> all;
  double rate = 0.04;
  for (const Level& level : plan_) {
    all.push_back({fmt::format("{:.0f} pixels", level.span), 150, rate, 0.2});
    rate /= 1.6;
  }
  all.back().last_share = 0;
  if (has_colors_) all.push_back({"colours", 80, 0.1});
  return all;
}

void ShapeRecipe::begin(std::size_t stage) {
  scene_ = result();
  if (stage == plan_.size()) return begin_colors();
  const Level& level = plan_[stage];
  for (Scene* each : {&scene_, &fit_.scene}) {
    if (level.subdivides) each->meshes[0].mesh = std::make_shared<const Mesh>(subdivided(*each->meshes[0].mesh));
  }
  vertices_.emplace(fit_.device, scene_.meshes, fit_.objective.weights);
  levels_.choose(fit_.scene.meshes, level.span, level.blur);
}

void ShapeRecipe::begin_colors() {
  Scene hard = fit_.scene;
  for (PlacedMesh& placed : hard.meshes) placed.mesh = std::make_shared<const Mesh>(with_plain_colors(*placed.mesh));
  scene_.meshes = hard.meshes;
  hard.render.soft.reset();
  colors_.emplace(fit_.device, hard.meshes);
  color_loss_.emplace(color_renderer_.emplace(fit_.device, hard), CheckedObjective{{.l2 = 1}});
  for (const Silhouette& silhouette : levels_.silhouettes()) color_views_.push_back(silhouette.inside());
  if (color_views_.empty()) color_views_ = fit_.views;
}

std::vector<Unknown*> ShapeRecipe::unknowns() {
  if (colors_) return {&*colors_};
  return {&*vertices_};
}

Update ShapeRecipe::update_at(const Tick& tick) {
  Update update = shuffled_batch(colors_ ? color_views_ : levels_.views(), fit_.settings.batch.value_or(8),
                                 fit_.settings.seed, tick.update);
  if (colors_) vertices_->apply(update);
  return update;
}

void ShapeRecipe::exchange(Archive& archive) {
  if (colors_) vertices_->exchange(archive);
}

Scene ShapeRecipe::result() {
  Scene found = scene_;
  if (vertices_) vertices_->write_to(found, {});
  if (colors_) colors_->write_to(found, {});
  return found;
}

}  // namespace diffdvr
