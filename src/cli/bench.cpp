#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/session.hpp"
#include "render/forward.hpp"
#include "render/scene_gradient.hpp"

namespace diffdvr {
namespace {

/// In rising order.
std::vector<double> time_passes(Device& device, const Options& options, const std::function<void()>& pass) {
  constexpr double warm_up_ms = 200;  // a GPU takes that long to raise its clock
  const Stopwatch clock;
  do device.milliseconds(pass);
  while (options.team.sum(clock.seconds() * 1000 < warm_up_ms ? 1 : 0) > 0);

  std::vector<double> times(options.repeats);
  for (double& time : times) time = device.milliseconds(pass);
  std::ranges::sort(times);
  return times;
}

std::function<void()> pass_of(const Session& session, Renderer& renderer) {
  const Options& options = session.options;
  const Scene& scene = session.loaded.scene;
  const std::span<const View> views = session.references.views;
  if (!options.wrt.any() && !CheckedObjective{scene.objective.value_or(Objective())}.has_entropy()) {
    return [&renderer, all = batches(views, session.device.traits().batch_pixels)] {
      for (const auto batch : all) renderer.device().run(renderer.prepare(batch));
    };
  }
  const auto adjoint =
      std::make_shared<Adjoint>(renderer, check_objective(objective_or_default(scene, views), scene, views));
  if (!options.wrt.any()) return [=] { adjoint->pass().measure(views); };
  if (options.mode == Differentiation::forward)
    return [=, &options] { forward_gradient(adjoint->pass(), views, options.wrt); };
  return [=, &options] { adjoint->run(views, options.wrt); };
}

}  // namespace

ExitStatus run_bench(const Options& options) {
  Session session(options);
  const double free_before = session.device.free_bytes();
  Renderer renderer(session.device, differentiable_scene(session.loaded, options.wrt), options.wrt.skipping());
  const std::function<void()> pass = pass_of(session, renderer);
  const std::vector<double> times = time_passes(session.device, options, pass);
  const double median = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
  const double samples = count_samples(renderer, session.references.views), rate = samples / median * 1000;

  session.finish({{"median_ms", median},
                  {"least_ms", times.front()},
                  {"greatest_ms", times.back()},
                  {"repeats", times.size()},
                  {"views", session.references.views.size()},
                  {"gpu_bytes", session.device.traits().kind == "cuda" ? free_before - session.device.free_bytes() : 0},
                  {"samples", samples},
                  {"samples_per_second", rate}});
  if (!options.json && options.team.leads()) {
    fmt::print("{:.4g} ms a pass (median of {}; {:.4g} to {:.4g}), {:.4g} G samples a second\n", median, times.size(),
               times.front(), times.back(), rate / 1e9);
  }
  return ExitStatus::done;
}

}  // namespace diffdvr
