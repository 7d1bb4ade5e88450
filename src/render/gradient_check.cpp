#include "render/gradient_check.hpp"

#include <random>

#include "render/varied_job.hpp"

namespace diffdvr {
namespace {

constexpr double relative_tolerance = 0.01;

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
      if (are_densities) reach[i] = std::min(std::abs(numbers[i]), std::abs(1 - numbers[i]));
      if (unknown_ != Unknown::camera) continue;
      const std::size_t columns = reach.size() / views_.size();
      reach[i] =
          is_angle(views_[i / columns].camera, i % columns) ? 1 / radians_per_degree : renderer_.grid_frame().diameter;
    }
    return reach;
  }

  /// Voxels are floats, so their numbers are rounded in place.
  double at(std::vector<double>& numbers) {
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

  StoredGrid store_voxels(std::vector<double>& numbers) const {
    auto volume = std::make_shared<PlacedVolume>(*renderer_.loaded().volume);
    auto& rounded = std::get<Array<float>>(volume->voxels);
    std::ranges::copy(numbers, rounded.begin());
    std::ranges::copy(rounded, numbers.begin());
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

/// A central difference at distance `h`. Where that straddles a kink, one of its halves may agree instead.
DirectionCheck compare(PreciseLoss& loss, const std::vector<double>& start, double start_loss,
                       const std::vector<double>& direction, double h, const Derivative& derivative, double floor) {
  std::array<DirectionCheck, 3> sides{};
  for (const int side : {0, 1}) {
    const double distance = side == 0 ? h : -h;
    std::vector<double> numbers = start;
    for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] += distance * direction[i];
    DirectionCheck& check = sides[side + 1];
    check.difference = (loss.at(numbers) - start_loss) / distance;
    double squares = 0;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const double term = derivative.values[i] * (numbers[i] - start[i]) / distance;
      check.derivative += term;
      squares += term * term;
    }
    check.tolerance = relative_tolerance * std::sqrt(squares) + floor;
  }
  sides[0] = {(sides[1].derivative + sides[2].derivative) / 2, (sides[1].difference + sides[2].difference) / 2, 0,
              sides[1].tolerance};
  for (DirectionCheck& check : sides) check.error = std::abs(check.derivative - check.difference);
  for (const DirectionCheck& check : sides) {
    if (check.passes()) return check;
  }
  return sides[0];
}

}  // namespace

std::vector<DirectionCheck> check_derivative(Renderer& renderer, const CheckedObjective& objective,
                                             std::span<const View> views, Unknown unknown,
                                             const Derivative& derivative) {
  PreciseLoss loss(renderer, objective, views, unknown);
  std::vector<double> start = loss.start(derivative.values.size());
  const double start_loss = loss.at(start);
  // The step's derivative is a small sum of large terms, and a sample that a float puts across a cell's face shows in
  // it.
  const double floor = std::abs(start_loss) * (unknown == Unknown::step ? 1e-3 : 1e-7) + 1e-12;
  const double longest = unknown == Unknown::volume ? 1e-4 : 1e-6;

  std::mt19937 random(1);
  std::vector<DirectionCheck> checks(start.size() == 1 ? 1 : 3);
  for (DirectionCheck& check : checks) {
    std::vector<double> direction = loss.reaches(start);
    for (double& each : direction) each *= start.size() == 1 ? 1 : static_cast<double>(random()) * 0x1p-31 - 1;
    // A ray that starts or stops to end early makes a small jump, which a shorter difference is likely to miss.
    for (double h = longest; h > longest / 500; h /= 10) {
      check = compare(loss, start, start_loss, direction, h, derivative, floor);
      if (check.passes()) break;
    }
  }
  return checks;
}

}  // namespace diffdvr
