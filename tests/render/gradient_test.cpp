#include <fmt/format.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <cmath>
#include <numeric>

#include "render/gradient_check.hpp"
#include "render/on_device.hpp"
#include "render/references.hpp"
#include "render/scenes.hpp"
#include "render/twin.hpp"

namespace diffdvr::test {
namespace {

constexpr Wrt all_but_volume{.camera = true, .step = true, .transfer = true};
constexpr Wrt everything{.camera = true, .step = true, .transfer = true, .volume = true};

class Derivatives : public OnDevice {
 protected:
  /// The scene's camera, with a picture of another scene as its reference.
  std::vector<View> views_of(const LoadedScene& loaded) {
    return photograph(device(), random_scene(1001), {camera_view(loaded.scene)});
  }

  SceneGradient gradient_of(const LoadedScene& loaded, Wrt wrt, Differentiation mode = Differentiation::adjoint) {
    return gradient_of(device(), loaded, views_of(loaded), wrt, mode);
  }

  static SceneGradient gradient_of(Device& on, const LoadedScene& loaded, const std::vector<View>& views, Wrt wrt,
                                   Differentiation mode = Differentiation::adjoint) {
    wrt.transfer = wrt.transfer && as_marched(loaded).volume->channels == 1;
    Renderer renderer(on, differentiable_scene(loaded, wrt), wrt.skipping());
    return scene_gradient(renderer, check_objective(objective_or_default(loaded.scene, views), loaded.scene, views),
                          views, wrt, mode);
  }

  void expect_checks_pass(const LoadedScene& loaded, const std::string& label) {
    const std::vector<View> views = views_of(loaded);
    Renderer renderer(device(), differentiable_scene(loaded, {.volume = true}), Skipping::off);
    const auto objective = check_objective(objective_or_default(loaded.scene, views), loaded.scene, views);
    for (const auto& [unknown, derivative] : gradient_of(device(), loaded, views, everything).by) {
      for (const DirectionCheck& check : check_derivative(renderer, objective, views, unknown, derivative)) {
        EXPECT_TRUE(check.passes()) << label << ", unknown " << static_cast<int>(unknown) << ": " << check.derivative
                                    << " against " << check.difference;
      }
    }
  }
};
DIFFDVR_ON_EACH_DEVICE(Derivatives);

double length(const std::vector<float>& values) {
  return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0, std::plus(),
                                      [](double a, double b) { return a * b; }));
}

double distance(std::vector<float> a, const std::vector<float>& b) {
  std::ranges::transform(a, b, a.begin(), std::minus());
  return length(a);
}

/// The central difference of the twin's squared error, as `change(twin, h)` moves it.
float twin_difference(const Twin& twin, const Image& reference, const std::function<void(Twin&, double)>& change) {
  const auto loss = [&](double h) {
    Twin moved = twin;
    change(moved, h);
    double sum = 0, count = 0;
    const float* wanted = reference.pixels.data();
    for (const Twin::Color& pixel : moved.pixels()) {
      for (int channel = 0; channel < 4 && !std::isnan(wanted[0]); ++channel, ++count)
        sum += std::pow(pixel[channel] - wanted[channel], 2);
      wanted += 4;
    }
    return sum / count;
  };
  constexpr double h = 1e-7;
  return static_cast<float>((loss(h) - loss(-h)) / (2 * h));
}

/// Leaves out the few pixels whose ray has a sample within a float's rounding of a cell's face or a knot, where either
/// slope is right.
Image without_kinks(Image reference, const Twin& twin) {
  const auto at = twin.pixels();
  for (int axis = 0; axis < 4; ++axis) {  // only the step moves samples across the faces that are parallel to the entry
    const auto shifted = [&](double h) {
      Twin moved = twin;
      (axis < 3 ? moved.index_to_world.origin[axis] : moved.scene.render.step) += h;
      return moved.pixels();
    };
    const auto before = shifted(-1e-6), after = shifted(1e-6);
    for (std::size_t i = 0; i < at.size(); ++i) {
      double bend = 0;
      for (int channel = 0; channel < 4; ++channel)
        bend += std::abs(before[i][channel] - 2 * at[i][channel] + after[i][channel]);
      if (bend > (axis < 3 ? 1e-8 : 2e-9)) reference.pixels[4 * i] = std::numeric_limits<float>::quiet_NaN();
    }
  }
  EXPECT_LT(std::ranges::count_if(reference.pixels, [](float x) { return std::isnan(x); }), std::ssize(at) / 50);
  return reference;
}

std::vector<double*> camera_numbers(Camera& c) {
  if (c.type == Camera::Type::orbit)
    return {&c.yaw, &c.pitch, &*c.distance, &c.center->x, &c.center->y, &c.center->z, &c.roll};
  return {&c.position.x, &c.position.y, &c.position.z, &c.target->x, &c.target->y, &c.target->z, &c.roll};
}

TEST_P(Derivatives, BothModesMatchEachOtherAndTheTwinsFiniteDifferences) {
  for (unsigned seed = 0; seed < 36; ++seed) {
    LoadedScene loaded = seed < 24 ? random_scene(seed) : random_lit_scene(seed);
    loaded.scene.render.background.reset();
    const Twin twin(loaded);
    std::vector<View> views = views_of(loaded);
    const Image reference = without_kinks(reference_image(device(), views[0]), twin);
    set_reference(device(), views[0], reference);
    const SceneGradient adjoint = gradient_of(device(), loaded, views, all_but_volume);
    const SceneGradient forward = gradient_of(device(), loaded, views, all_but_volume, Differentiation::forward);
    for (const auto& [unknown, derivative] : adjoint.by) {
      std::vector<float> differences(derivative.values.size());
      for (std::size_t i = 0; i < differences.size(); ++i) {
        differences[i] = twin_difference(twin, reference, [&, which = unknown](Twin& moved, double h) {
          if (which == Unknown::camera) *camera_numbers(moved.scene.camera)[i] += h;
          if (which == Unknown::step) moved.scene.render.step += h;
          if (which != Unknown::transfer) return;
          std::vector<double> numbers = transfer_parameters(*moved.scene.transfer_function);
          numbers[i] += h;
          moved.scene.transfer_function = with_parameters(*moved.scene.transfer_function, numbers);
        });
      }
      const double tolerance = 1e-3 * length(differences) + (unknown == Unknown::step ? 1e-6 : 0);
      SCOPED_TRACE(fmt::format("seed {}, unknown {}", seed, static_cast<int>(unknown)));
      EXPECT_LE(distance(derivative.values, differences), tolerance);
      EXPECT_LE(distance(forward.by.at(unknown).values, differences), tolerance);
      EXPECT_LE(distance(forward.by.at(unknown).values, derivative.values), tolerance / 4);
    }
  }
}

TEST_P(Derivatives, VoxelsMatchTheTwinsFiniteDifferences) {
  for (unsigned seed = 30; seed < 66; ++seed) {
    LoadedScene loaded =
        differentiable_scene(seed < 54 ? random_scene(seed) : random_lit_scene(seed), {.volume = true});
    loaded.scene.render.background.reset();
    const Twin twin(loaded);
    std::vector<View> views = views_of(loaded);
    const Image reference = without_kinks(reference_image(device(), views[0]), twin);
    set_reference(device(), views[0], reference);
    const std::vector<float> found =
        gradient_of(device(), loaded, views, {.volume = true}).by.at(Unknown::volume).values;
    for (const double wave : {1.0, 2.3}) {
      // Densities of 0 and 1 stay where they are: the identity function has its kinks there.
      const auto direction = [&](std::size_t i) {
        return std::sin(wave * static_cast<double>(i)) *
               (loaded.volume->channels == 4 ? 1 : twin.values[i] * (1 - twin.values[i]));
      };
      std::vector<float> terms(found.size());
      for (std::size_t i = 0; i < terms.size(); ++i) terms[i] = static_cast<float>(found[i] * direction(i));
      const float difference = twin_difference(twin, reference, [&](Twin& moved, double h) {
        for (std::size_t i = 0; i < terms.size(); ++i) moved.values[i] += h * direction(i);
      });
      EXPECT_NEAR(std::accumulate(terms.begin(), terms.end(), 0.0), difference, 1e-3 * length(terms))
          << "seed " << seed;
    }
  }
}

TEST_P(Derivatives, EveryTermPassesTheCheck) {
  const std::vector<Objective> objectives{{.l1 = 1},
                                          {.dssim = 1},
                                          {.ncc = 1},
                                          {.opacity_entropy = 1},
                                          {.color_entropy = 1},
                                          {.l2 = 1, .smoothness = 0.01},
                                          {.l2 = 1, .total_variation = 0.1},
                                          {1, 2, 3, 4, 5, 6}};
  for (unsigned i = 0; i < objectives.size(); ++i) {
    LoadedScene loaded = random_scene(3 + 4 * i);
    loaded.scene.objective = objectives[i];
    expect_checks_pass(loaded, fmt::format("objective {}", i));
  }
}

TEST_P(Derivatives, FullLastStepAndNearestFilterPassTheCheck) {
  for (unsigned seed = 60; seed < 68; ++seed) {
    LoadedScene loaded = random_scene(seed);
    loaded.scene.render.last_step = seed < 66 ? LastStep::full : LastStep::partial;
    loaded.scene.volume.filter = seed >= 64 ? Filter::nearest : Filter::trilinear;
    expect_checks_pass(loaded, fmt::format("seed {}", seed));
  }
}

TEST_P(Derivatives, ShadedAndClippedScenesPassTheCheck) {
  for (unsigned seed = 70; seed < 82; ++seed) {
    LoadedScene loaded = random_lit_scene(seed);
    loaded.scene.render.last_step = seed % 4 == 1 ? LastStep::full : LastStep::partial;
    loaded.scene.volume.filter = seed % 5 == 1 ? Filter::nearest : Filter::trilinear;
    expect_checks_pass(loaded, fmt::format("seed {}", seed));
  }
}

TEST_P(Derivatives, TinyStepLongTableAndNearJumpLoseNoPrecision) {
  LoadedScene fine = random_scene(2);
  fine.scene.render.step = 0.002;
  LoadedScene long_table = random_scene(1), steep = random_scene(6);
  auto& texels = long_table.scene.transfer_function->entries;
  for (std::size_t i = 0; texels.size() < 3000; ++i)
    texels.push_back({{0.2, 0.5, 0.5 + std::sin(static_cast<double>(i) / 99) / 2}, 4});
  auto& points = steep.scene.transfer_function->entries;
  points.insert(points.end(), {{{1, 1, 1}, 0, 1.5}, {{}, 1e4, 1.5 + 1e-5}});
  expect_checks_pass(long_table, "long table");
  expect_checks_pass(steep, "near jump");
  const auto adjoint = gradient_of(fine, {.transfer = true}),
             forward = gradient_of(fine, {.transfer = true}, Differentiation::forward);
  const auto& expected = forward.by.at(Unknown::transfer).values;
  EXPECT_LE(distance(adjoint.by.at(Unknown::transfer).values, expected), 1e-3 * length(expected));
}

TEST_P(Derivatives, CheckFindsAWrongDerivative) {
  const LoadedScene loaded = differentiable_scene(random_scene(2), everything);
  const std::vector<View> views = views_of(loaded);
  Renderer renderer(device(), loaded, Skipping::off);
  for (auto [unknown, derivative] : gradient_of(loaded, everything).by) {
    for (float& value : derivative.values) value *= 1.1F;
    const auto checks = check_derivative(renderer, {{.l2 = 1}}, views, unknown, derivative);
    EXPECT_FALSE(std::ranges::all_of(checks, &DirectionCheck::passes)) << static_cast<int>(unknown);
  }
}

TEST_P(Derivatives, AirCanFill) {
  // With s = absorption * density, alpha = 1 - exp(-s) over a unit length, and the loss is (alpha - 1)^2 / 4.
  Scene scene{.volume = {.box = Box{{-0.5, -0.5, -0.5}, {1, 1, 1}}},
              .transfer_function = TransferFunction{.color = 0, .absorption = 3},
              .camera = {.orthographic_height = 1},
              .render = {.width = 40, .height = 40}};
  Image black(40, 40);
  for (std::size_t i = 0; i < black.pixels.size(); ++i) black.pixels[i] = i % 4 == 3 ? 1 : 0;
  for (const double density : {0.0, 1.0}) {
    const LoadedScene loaded =
        load(scene, make_volume({30, 9, 9}, VoxelType::u8, [&](const Vec3d&) { return density; }));
    std::vector<View> views{camera_view(loaded.scene)};
    set_reference(device(), views[0], black);
    const auto found = gradient_of(device(), loaded, views, {.volume = true}).by.at(Unknown::volume).values;
    EXPECT_NEAR(std::accumulate(found.begin(), found.end(), 0.0) / std::exp(-6 * density), -1.5, 1e-4);
  }
}

TEST_P(Derivatives, StayFiniteForAwkwardRays) {
  const std::vector<Camera> cameras{
      {.type = Camera::Type::look_at, .position = {2, 0, 0}, .target = Vec3d{3, 0, 0}},  // misses
      {.orthographic_height = 1.5},                                                      // along x, and in the faces
      {.pitch = 90},                                                                     // at the pole
      {.type = Camera::Type::look_at, .position = {2, 0.5, 0.5}, .target = Vec3d{0, 0.5, 0.5}},  // along an edge
      {.yaw = 45, .distance = 1e-9, .fov = 170}};
  for (const Camera& camera : cameras) {
    for (const Blending blending : {Blending::beer_lambert, Blending::alpha}) {
      for (const double absorption : {8.0, 200.0}) {  // alpha is exactly 1, or the optical depth is 200
        const Scene scene{.volume = {.box = Box{{-0.5, -0.5, -0.5}, {1, 1, 1}}},
                          .transfer_function = TransferFunction{.absorption = absorption},
                          .camera = camera,
                          .render = {.width = 15, .height = 15, .blending = blending},
                          .objective = Objective{.l1 = 1, .dssim = 1, .ncc = 1, .opacity_entropy = 1}};
        const LoadedScene loaded = load(scene, make_volume({5, 5, 5}, VoxelType::f32, [](const Vec3d&) { return 1; }));
        for (const auto& gradient :
             {gradient_of(loaded, everything), gradient_of(loaded, all_but_volume, Differentiation::forward)}) {
          EXPECT_TRUE(std::isfinite(gradient.loss));
          for (const auto& [unknown, derivative] : gradient.by) EXPECT_TRUE(std::isfinite(length(derivative.values)));
        }
      }
    }
  }
}

TEST_P(Derivatives, SumsHaveTheSameBitsInEveryRun) {
  LoadedScene loaded = random_scene(7);
  loaded.scene.render.width = loaded.scene.render.height = 150;
  const SceneGradient first = gradient_of(loaded, everything);
  for (const int threads : {1, 3, 7}) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    const SceneGradient again = tbb::task_arena(threads).execute([&] { return gradient_of(loaded, everything); });
    EXPECT_EQ(again.loss, first.loss);
    for (const auto& [unknown, derivative] : first.by) EXPECT_EQ(again.by.at(unknown).values, derivative.values);
  }
}

/// Counts what is allocated on another device, and takes few pixels at a time.
class Watched final : public ForwardingDevice {
 public:
  explicit Watched(Device& inner) : ForwardingDevice(inner), traits_(inner.traits()) { traits_.batch_pixels = 1; }

  const Traits& traits() const override { return traits_; }
  std::shared_ptr<void> allocate(std::size_t bytes) override {
    allocated += bytes;
    return ForwardingDevice::allocate(bytes);
  }

  std::size_t allocated = 0;

 private:
  Traits traits_;
};

TEST_P(Derivatives, MemoryGrowsNeitherWithSamplesNorWithViews) {
  const auto allocated = [&](double step, std::size_t view_count) {
    LoadedScene loaded = random_scene(2);
    loaded.scene.render.step = step;
    Watched watched(device());
    gradient_of(watched, loaded, std::vector(view_count, views_of(loaded)[0]), everything);
    return watched.allocated;
  };
  EXPECT_EQ(allocated(0.05, 1), allocated(0.5, 1));
  EXPECT_EQ(allocated(0.5, 10), allocated(0.5, 1));
}

TEST_P(Derivatives, BatchesAddUpToTheWhole) {
  LoadedScene loaded = random_scene(10);
  loaded.scene.views = Views{.count = 5};
  const std::vector<View> views = photograph(device(), random_scene(1001), scene_views(loaded.scene));
  Watched one_by_one(device());
  const SceneGradient whole = gradient_of(device(), loaded, views, everything),
                      parts = gradient_of(one_by_one, loaded, views, everything);
  for (const auto& [unknown, derivative] : whole.by) {
    EXPECT_LE(distance(parts.by.at(unknown).values, derivative.values), 1e-5 * length(derivative.values));
  }
}

TEST_P(Derivatives, PixelsThatAreLeftOutCountForNothing) {
  LoadedScene loaded = random_scene(5);
  loaded.scene.objective = {.l1 = 1, .l2 = 1, .dssim = 1, .ncc = 1};
  Image image = render_image(device(), loaded);
  std::ranges::fill(std::span(image.at(1, 1), 8), 7.0F);
  std::vector<View> views{camera_view(loaded.scene)};
  set_reference(device(), views[0], image);
  EXPECT_GT(gradient_of(device(), loaded, views, everything).loss, 0.1);
  image.at(1, 1)[0] = image.at(2, 1)[2] = std::numeric_limits<float>::quiet_NaN();
  set_reference(device(), views[0], image);
  const SceneGradient gradient = gradient_of(device(), loaded, views, everything);
  EXPECT_LT(gradient.loss, 1e-5);
  EXPECT_TRUE(std::isfinite(length(gradient.by.at(Unknown::volume).values)));
}

}  // namespace
}  // namespace diffdvr::test
