#include "tomography/sart.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "kernels/tomography/task.hpp"
#include "loss/references.hpp"

namespace diffdvr {
namespace {

constexpr int views_in_subset = 2;
/// The step is halved after a pass that lowers the residuals by less than this share, until it is below the least.
constexpr double least_gain = 0.005, least_relaxation = 0.1;

/// The views as the grid can use them: binned until a pixel is over half as wide as a node's shadow, since
/// back-projection would pass over the pixels between two nodes.
std::vector<View> binned_for(Device& device, const NodeGrid& grid, ViewSpan views) {
  double finest = std::min(views.front().columns(), views.front().rows());
  for (const View& view : views) {
    const Affine projection = Beam(view).projection() * grid.index_to_world;
    const Vec3d middle = projection.point(last_node(grid.size) / 2);
    const auto& [x, y, z] = projection.axes;
    for (int axis = 0; axis < 2; ++axis) finest = std::min(finest, norm(Vec3d{x[axis], y[axis], z[axis]}) / middle.z);
  }
  std::vector<View> all;
  for (const View& view : views) all.push_back(binned(device, view, std::max(static_cast<int>(finest + 0.01), 1)));
  return all;
}

/// Without the rows whose rays pass above or below the grid.
std::vector<View> cropped_to(Device& device, const NodeGrid& grid, std::vector<View> views) {
  const Run rows = rows_about(rows_showing(beams_of(views), grid.corners()), views.front().rows());
  for (View& view : views) view = cropped(device, view, {0, rows.first, view.columns(), rows.count});
  return views;
}

/// The subsets in an order that keeps each far from the last few.
std::vector<int> golden_order(int subsets, std::uint32_t turn) {
  const auto place = [&](int step) {
    return std::fmod((static_cast<double>(turn) * subsets + step) * std::numbers::phi, 1.0);
  };
  std::vector<int> steps(subsets), order(subsets);
  std::iota(steps.begin(), steps.end(), 0);
  std::ranges::stable_sort(steps, {}, place);
  for (int subset = 0; subset < subsets; ++subset) order[steps[subset]] = subset;
  return order;
}

}  // namespace

/// Turns a subset's rendered views into what is back-projected.
class Sart::Residuals final : public ImageSink {
 public:
  Residuals(const Sart& solver, std::span<const int> views, const PairedImages& images, double* sums)
      : solver_(solver), views_(views), images_(images), sums_(sums) {}

  void take(const ViewBatch& batch, const Rgba<float>* pixels) override {
    const float* lacking = solver_.lacking_.data();
    for (std::size_t i = 0; i < batch.views.size(); ++i) {
      const std::size_t place = batch.first + i, view = views_[place];
      PairedImages image = images_;
      image.values += place * image.view_size();
      const double factor = solver_.state_.relaxation / solver_.longest_chord(solver_.beams_[view]);
      solver_.device_.reconstruct(FindResiduals{pixels + i * batch.views[i].area(), batch.views[i].reference.values,
                                                lacking == nullptr ? nullptr : lacking + view * batch.views[i].area(),
                                                image, static_cast<float>(factor), solver_.trusted_depth_,
                                                sums_ + 2 * view});
    }
  }

 private:
  const Sart& solver_;
  std::span<const int> views_;
  PairedImages images_;
  double* sums_;
};

Sart::Sart(Device& device, const NodeGrid& wanted, ViewSpan views, const Settings& settings)
    : device_(device),
      wanted_(wanted),
      views_(cropped_to(device, wanted, binned_for(device, wanted, views))),
      beams_(beams_of(views_)),
      settings_(settings) {
  start();
}

std::unique_ptr<FilteredBackProjection> Sart::direct() const {
  try {
    return std::make_unique<FilteredBackProjection>(device_, beams_, Orbit(beams_), stored_rows(device_, views_),
                                                    settings_.filter, FilteredBackProjection::Reach::surroundings);
  } catch (const InputError&) {
    return nullptr;
  }
}

void Sart::start() {
  const RowSource source = stored_rows(device_, views_);
  const int count = static_cast<int>(views_.size()), rows = views_.front().rows();
  const std::unique_ptr<FilteredBackProjection> inverse = direct();
  std::vector<Outline> outlines(count);
  std::vector<float> noises(count), highs(count);
  source(spread_views(count, count), {0, rows}, [&](std::size_t index, const ImageRows& view) {
    const Outline outline = find_outline(view);
    // A view tells nothing of what lies past its edges. In a circular scan, no other view sees much of that.
    if (inverse || std::isfinite(outline.rows.high - outline.rows.low + outline.columns.high - outline.columns.low))
      outlines[index] = outline;
    noises[index] = noise_of(view);
    highs[index] = quantile({view.all().begin(), view.all().end()}, 0.99);
  });
  state_.rms = noise_ = quantile(noises, 0.5);
  high_ = quantile(highs, 0.5);
  // Rays that are far brighter than the darkest all count in full, or those would hardly move the grid.
  if (settings_.is_poisson) trusted_depth_ = static_cast<float>(std::max(high_ - 3, 0.0));
  is_truncated_ = inverse ? inverse->is_truncated() : find_truncation(source, count, rows).any();

  solve_in(find_support(device_, wanted_, beams_, outlines, inverse.get(), is_truncated_));
  if (!inverse) return;
  float* rough = work_.data() + widest_packet;
  inverse->add(support_.grid, slab(rough));
  device_.reconstruct(SmoothingJob{slab(rough), values_.data(), {1, 1, 1}, 1, 0, 0});
}

void Sart::solve_in(Support support) {
  support_ = std::move(support);
  const Size3& size = support_.grid.size;
  const double bytes = bytes_per_voxel * static_cast<double>(product(size));
  if (const double free = device_.free_bytes(); bytes > free) {
    throw MachineError(
        "solving for {} x {} x {} voxels needs {}, and {} is free; raise reference.bin, set reference.crop, or use "
        "reconstruct",
        size.x, size.y, size.z, format_bytes(bytes), format_bytes(free));
  }
  spans_.assign(support_.spans);
  values_.zeros(product(size));
  work_.zeros(2 * (product(size) + widest_packet) + widest_packet);
  projector_.emplace(device_, support_.grid, state_.least);
  if (state_.least == 0) return;
  std::vector<float> lacking(pixel_count(views_));
  projector_->add_least(views_, lacking.data());
  lacking_.assign(lacking);
}

void Sart::compare_with_direct() {
  const double margin = std::max(2 * noise_, high_ / 200) * std::max(settings_.prior, 1.0);
  const std::unique_ptr<FilteredBackProjection> inverse = state_.rms > margin ? direct() : nullptr;
  if (inverse) {
    Support field = find_field(device_, wanted_, *inverse);
    Buffer<float> rough(device_);
    Buffer<NodeSpan> spans(device_);
    const Vec3<int> size = vec3<int>(field.grid.size);
    inverse->add(field.grid,
                 {rough.zeros(product(field.grid.size)), {size.x, size.y, size.z}, 0, spans.assign(field.spans)});
    const std::vector<float> found = rough.download();

    const std::vector<int> numbers = spread_views(static_cast<int>(views_.size()), 24);
    std::vector<View> some(numbers.size());
    std::ranges::transform(numbers, some.begin(), [&](int view) { return views_[view]; });
    const auto rmse_of = [&](const NodeGrid& grid, const std::vector<float>& values) {
      return projection_rmse(device_, grid, reader_of(values), some, numbers, stored_rows(device_, views_));
    };
    const double own = rmse_of(support_.grid, values_.download());
    const auto least = static_cast<float>(extremes(found).low);
    if (least < 0 && own > std::hypot(rmse_of(field.grid, found), margin)) {
      state_ = {.relaxation = 0.5, .rms = state_.rms, .least = least};
      solve_in(std::move(field));
      values_.assign(found);
    }
  }
  state_.has_compared = 1;
}

void Sart::restore(const State& state) {
  state_ = state;
  if (const auto inverse = state.least < 0 ? direct() : nullptr) solve_in(find_field(device_, wanted_, *inverse));
}

SlabView Sart::slab(float* values) const {
  const Vec3<int> size = vec3<int>(support_.grid.size);
  return {values, {size.x, size.y, size.z}, 0, spans_.data()};
}

double Sart::longest_chord(const Beam& beam) const {
  const NodeGrid& grid = support_.grid;
  const Affine to_index = grid.index_to_world.inverse();
  const auto through_center = [&](const Vec3d& direction) {
    const Vec3d rate = to_index.vector(direction), cells = last_node(grid.size);
    return 1 / std::max({std::abs(rate.x) / cells.x, std::abs(rate.y) / cells.y, std::abs(rate.z) / cells.z});
  };
  double longest = 0;
  constexpr int steps = 8;
  for (int i = 0; i <= steps; ++i)
    longest =
        std::max(longest, through_center(beam.direction((beam.columns - 1) / 2.0, (beam.rows - 1.0) * i / steps)));
  return beam.is_parallel ? longest : std::max(longest, through_center(unit(grid.center() - beam.source)));
}

double Sart::pass(int number) {
  if (state_.relaxation < 0.5 && state_.has_compared == 0) compare_with_direct();
  const int count = static_cast<int>(views_.size());
  const int subsets = std::max(count / views_in_subset, std::min(count, 16));
  const std::size_t voxels = values_.size();
  float *now = work_.data() + widest_packet, *next = now + voxels + widest_packet;
  device_.copy(now, values_.data(), voxels * sizeof(float));

  // The prior pulls about as hard as the mean of all views' residuals does.
  const Affine& to_world = support_.grid.index_to_world;
  const auto weight = [&](int axis) {
    return static_cast<float>(to_world.shortest_axis() / norm(to_world.axes[axis]));
  };
  const double pull = settings_.prior * state_.rms / std::sqrt(count) / longest_chord(beams_.front());
  constexpr double fastest = 1.0 / 6;
  SmoothingJob smoothing{.weights = {weight(0), weight(1), weight(2)},
                         .edge = static_cast<float>(std::max(pull / fastest, 1e-30)),
                         .rate = static_cast<float>(fastest * state_.relaxation),
                         .least = state_.least};

  Buffer<double> sums(device_);
  Buffer<ViewMatrix> matrices(device_);
  sums.zeros(2 * views_.size());
  for (const int subset : golden_order(subsets, settings_.seed + number)) {
    std::vector<int> numbers;
    std::vector<View> views;
    std::vector<ViewMatrix> on_host;
    for (int view = subset; view < count; view += subsets) {
      numbers.push_back(view);
      views.push_back(views_[view]);
      on_host.push_back(view_matrix(beams_[view].projection() * to_world));
    }
    PairedImages images{nullptr, static_cast<int>(views.size()), views.front().columns(), 0, views.front().rows()};
    images.values = pairs_.resize(images.views * images.view_size());
    Residuals residuals(*this, numbers, images, sums.data());
    projector_->project(views, now, residuals);
    device_.reconstruct(BackProjectionJob{images, matrices.assign(on_host), slab(now), true});
    smoothing.from = slab(now);
    smoothing.to = next;
    device_.reconstruct(smoothing);
    std::swap(now, next);
  }

  device_.copy(values_.data(), now, voxels * sizeof(float));
  std::array<double, 2> total{};
  for (std::size_t i = 0; const double sum : sums.download()) total[i++ % 2] += sum;
  state_.rms = std::sqrt(total[0] / total[1]);
  if (state_.rms >= (1 - least_gain) * state_.best_rms && !has_converged()) state_.relaxation /= 2;
  state_.best_rms = std::min(state_.best_rms, state_.rms);
  return total[0] / total[1];
}

bool Sart::has_converged() const { return state_.relaxation < least_relaxation; }

Array<float> Sart::result() const {
  const std::vector<float> found = values_.download();
  const Size3 &size = wanted_.size, &own = support_.grid.size, &first = support_.first;
  Array<float> values(product(size));
  std::ranges::fill(values, 0.0F);
  const auto from = [&](int axis) { return std::max<std::int64_t>(first[axis], 0); };
  const auto to = [&](int axis) { return std::min(first[axis] + own[axis], size[axis]); };
  for (std::int64_t z = from(2); z < to(2); ++z) {
    for (std::int64_t y = from(1); y < to(1); ++y) {
      for (std::int64_t x = from(0); x < to(0); ++x)
        values[(z * size.y + y) * size.x + x] = found[((z - first.z) * own.y + y - first.y) * own.x + x - first.x];
    }
  }
  return values;
}

}  // namespace diffdvr
