#include "render/gradient_check.hpp"

#include <numeric>
#include <random>

#include "render/varied_job.hpp"

namespace diffdvr {
namespace {

/// The loss in double precision, as a function of one unknown.
class PreciseLoss {
 public:
  PreciseLoss(Renderer& renderer, const CheckedObjective& objective, std::span<const View> views, Unknown unknown)
      : renderer_(renderer),
        weights_(objective.weights),
        views_(views),
        unknown_(unknown),
        loss_(device_, objective, renderer.background()) {}

  /// The unknown's numbers as the scene has them, in the order of its derivative.
  std::vector<double> start(std::size_t count) const {
    const Parameters<double> all = parameters_of<double>(renderer_, views_);
    if (unknown_ == Unknown::step) return {all.step};
    if (unknown_ == Unknown::transfer) return all.transfer;
    if (unknown_ == Unknown::volume) return {voxels().begin(), voxels().end()};
    std::vector<double> numbers;
    for (const auto& camera : all.cameras)
      numbers.insert(numbers.end(), camera.begin(),
                     camera.begin() + static_cast<std::ptrdiff_t>(count / views_.size()));
    return numbers;
  }

  /// How far each number moves in a direction of length 1, at most.
  std::vector<double> reaches(const std::vector<double>& numbers) const {
    std::vector<double> reach = numbers;
    const bool are_densities = unknown_ == Unknown::volume && renderer_.loaded().volume->channels == 1;
    for (std::size_t i = 0; i < reach.size(); ++i) {
      reach[i] = std::abs(numbers[i]);
      if (are_densities) reach[i] = std::min(std::abs(numbers[i]), std::abs(1 - numbers[i]));
      if (unknown_ != Unknown::camera) continue;
      const std::size_t columns = reach.size() / views_.size();
      reach[i] =
          is_angle(views_[i / columns].camera, i % columns) ? 1 / radians_per_degree : renderer_.grid_frame().diameter;
    }
    return reach;
  }

  double at(const std::vector<double>& numbers) {
    const StoredGrid grid = unknown_ == Unknown::volume ? store_voxels(numbers) : StoredGrid();
    Losses losses;
    for (const auto batch : batches(views_, loss_.batch_pixels() / 4)) {
      const Parameters<double> held = parameters_of<double>(renderer_, batch);
      RenderJob<float> plain_job = renderer_.prepare(batch);
      if (grid.owner) {
        plain_job.grid = grid.view;
        plain_job.grid.filter = renderer_.loaded().scene.volume.filter;
      }
      const RenderJob<double> held_job = held_.prepare(plain_job, batch, held);
      const HeldRenderJob job{varied_.prepare(plain_job, batch, moved(held, numbers, losses.of_views.size())),
                              held_job.views, held_job.march.step};
      device_.run(job);
      loss_.measure(job.pixels, batch);
      losses.append(loss_.losses());
    }
    return losses.mean() + prior(numbers);
  }

 private:
  const Array<float>& voxels() const { return std::get<Array<float>>(renderer_.loaded().volume->voxels); }

  StoredGrid store_voxels(const std::vector<double>& numbers) const {
    auto volume = std::make_shared<PlacedVolume>(*renderer_.loaded().volume);
    std::ranges::copy(numbers, std::get<Array<float>>(volume->voxels).begin());
    return device_.store(volume);
  }

  Parameters<double> moved(Parameters<double> parameters, const std::vector<double>& numbers,
                           std::size_t first_view) const {
    if (unknown_ == Unknown::step) parameters.step = numbers[0];
    if (unknown_ == Unknown::transfer) parameters.transfer = numbers;
    const std::size_t columns = numbers.size() / views_.size();
    for (std::size_t view = 0; unknown_ == Unknown::camera && view < parameters.cameras.size(); ++view) {
      std::copy_n(&numbers[(first_view + view) * columns], columns, parameters.cameras[view].begin());
    }
    return parameters;
  }

  double prior(const std::vector<double>& numbers) const {
    if (!CheckedObjective{weights_}.has_prior()) return 0;
    if (unknown_ == Unknown::transfer) {
      std::vector<double> unused(numbers.size());
      return add_transfer_prior(weights_, with_parameters(renderer_.loaded().transfer_function(), numbers), unused);
    }
    const Prior terms = volume_prior(weights_, *renderer_.loaded().volume);
    double sum = 0;
    for (std::int64_t i = 0; unknown_ == Unknown::volume && i < terms.count(); ++i)
      sum += terms.value(numbers.data(), i);
    return sum;
  }

  Renderer& renderer_;
  Device& device_ = renderer_.device();
  Objective weights_;
  std::span<const View> views_;
  Unknown unknown_;
  ImageLoss<double> loss_;
  VariedJob<double> held_{renderer_}, varied_{renderer_};
};

/// Numbers move by `step` times this.
struct Direction {
  std::optional<int> column;
  std::vector<double> along;

  double derivative(const Derivative& gradient) const {
    return std::inner_product(along.begin(), along.end(), gradient.values.begin(), 0.0);
  }

  /// A sum of terms with random signs can be small by chance, so it counts for as much as such a sum usually is.
  double size(const Derivative& gradient) const {
    double squares = 0;
    for (std::size_t i = 0; i < along.size(); ++i) squares += std::pow(along[i] * gradient.values[i], 2);
    return std::max(std::abs(derivative(gradient)), std::sqrt(squares));
  }
};

/// One for each column, with the derivative's signs so that no terms cancel; then one with random signs.
std::vector<Direction> directions_for(const Derivative& gradient, const std::vector<double>& scales) {
  const int columns = gradient.shape.size() == 3 ? 1 : static_cast<int>(gradient.shape.back());
  std::mt19937 random(1);
  std::vector<Direction> directions;
  for (int column = 0; column < columns; ++column) directions.push_back({column});
  if (scales.size() > 1) directions.emplace_back();
  for (auto& [column, along] : directions) {
    along.resize(scales.size());
    for (std::size_t i = column.value_or(0); i < along.size(); i += column ? columns : 1) {
      const double draw = static_cast<double>(random()) * 0x1p-31 - 1, own = gradient.values[i];
      along[i] = std::copysign(scales[i] * (1 + std::abs(draw)) / 2, column && own != 0 ? own : draw);
    }
  }
  return directions;
}

Camera shifted(Camera camera, const Vec3d& offset) {
  camera.position = camera.position + offset;
  if (camera.target) camera.target = *camera.target + offset;
  if (camera.center) camera.center = *camera.center + offset;
  for (int axis = 0; axis < 3; ++axis) camera.translation[axis] -= dot(camera.rotation[axis], offset);
  return camera;
}

/// How far rounding can move the derivative along each direction. A float puts a sample a few units in its last place
/// from where it belongs, and so on the other side of any kink that near. Shifting the rays by that much shows it.
std::vector<double> rounding_noise(Renderer& renderer, const CheckedObjective& objective, std::span<const View> views,
                                   Unknown unknown, const std::vector<Direction>& directions) {
  const Wrt wrt{unknown == Unknown::camera, unknown == Unknown::step, unknown == Unknown::transfer,
                unknown == Unknown::volume};
  const auto derivatives_at = [&](const Vec3d& offset, double stretch) {
    LoadedScene stretched = renderer.loaded();
    stretched.scene.render.step *= 1 + stretch;
    Renderer beside(renderer.device(), stretched, Skipping::off);
    std::vector<View> moved(views.begin(), views.end());
    for (View& view : moved) view.camera = shifted(view.camera, offset);
    const Derivative gradient = scene_gradient(beside, objective, moved, wrt, Differentiation::adjoint).by.at(unknown);
    std::vector<double> each;
    for (const Direction& direction : directions) each.push_back(direction.derivative(gradient));
    return each;
  };
  constexpr double rounding = 0x1p-22;  // of the box's side
  const PlacedVolume& volume = *renderer.loaded().volume;
  const std::vector<double> middle = derivatives_at({}, 0);
  std::vector<double> noise(directions.size());
  double stretch = 2 * rounding;  // samples start on the box's face, so only the step moves them across it
  for (const Vec3d& corner : volume.corners()) {
    stretch = -stretch;
    const std::vector<double> beside = derivatives_at((corner - renderer.grid_frame().center) * 2 * rounding, stretch);
    for (std::size_t i = 0; i < noise.size(); ++i) noise[i] = std::max(noise[i], std::abs(beside[i] - middle[i]));
  }
  return noise;
}

}  // namespace

std::vector<DirectionCheck> check_derivative(Renderer& renderer, const CheckedObjective& objective,
                                             std::span<const View> views, Unknown unknown,
                                             const Derivative& derivative) {
  PreciseLoss loss(renderer, objective, views, unknown);
  const std::vector<double> start = loss.start(derivative.values.size());
  std::vector<Direction> directions = directions_for(derivative, loss.reaches(start));
  // So short that it straddles next to no kinks. Voxels are floats, and move by whole units in their last place.
  const double step = unknown == Unknown::volume ? 1e-6 : 1e-9;
  for (Direction& direction : directions) {
    for (std::size_t i = 0; unknown == Unknown::volume && i < start.size(); ++i)
      direction.along[i] = (static_cast<float>(start[i] + step * direction.along[i]) - start[i]) / step;
  }
  const auto loss_at = [&](const Direction& direction, double distance) {
    std::vector<double> numbers = start;
    for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] += distance * direction.along[i];
    return loss.at(numbers);
  };

  const double middle = loss.at(start);
  double floor = 1e-6 * std::abs(middle);  // what the differences of doubles, and the sums of floats, leave open
  for (const Direction& direction : directions) floor = std::max(floor, 1e-6 * direction.size(derivative));
  const std::vector<double> noise = rounding_noise(renderer, objective, views, unknown, directions);
  std::vector<DirectionCheck> checks;
  for (const Direction& direction : directions) {
    const double rise = (loss_at(direction, step) - middle) / step, fall = (middle - loss_at(direction, -step)) / step;
    const double size = direction.size(derivative), kink = std::abs(rise - fall) / 2;
    checks.push_back({direction.column, direction.derivative(derivative), (rise + fall) / 2, size,
                      0.005 * size + kink + 1.5 * noise[checks.size()] + floor});
  }
  return checks;
}

}  // namespace diffdvr
