#include <algorithm>

#include "loss/loss.hpp"
#include "render/image_stream.hpp"
#include "workflows/run/session.hpp"
#include "workflows/workflows.hpp"

namespace diffdvr {
namespace {

/// In rising order.
std::vector<double> time_passes(const Session& session, const std::function<void()>& pass) {
  constexpr double warm_up_ms = 200;  // a GPU takes that long to raise its clock
  Device& device = session.device;
  const Stopwatch clock;
  do device.milliseconds(pass);
  while (session.context.communicator.sum(clock.seconds() * 1000 < warm_up_ms ? 1 : 0) > 0);

  std::vector<double> times(session.options.repeats);
  for (double& time : times) time = device.milliseconds(pass);
  std::ranges::sort(times);
  return times;
}

std::function<void()> pass_of(const Session& session, Renderer& renderer) {
  const Options& options = session.options;
  const SceneFile& scene = session.loaded.file;
  const ViewSpan views = session.references.views;
  if (options.wrt.empty() && !CheckedObjective{scene.objective.value_or(Objective())}.has_entropy()) {
    return [&jobs = renderer.with(views), all = batches(views, session.device.traits().batch_pixels)] {
      for (const ViewBatch& batch : all) jobs.march(jobs.prepare(batch));
    };
  }
  const auto loss = std::make_shared<Loss>(renderer, check_objective(objective_or_default(scene, views), scene, views));
  if (options.wrt.empty()) return [=] { loss->measure(views); };
  return [=, &options] { loss->evaluate(views, {}, options.wrt, options.mode); };
}

}  // namespace

Result run_bench(const Options& options, const Context& context) {
  Session session(options, context);
  const double free_before = session.device.free_bytes();
  Renderer renderer = session.in_scene([&] { return Renderer(session.device, session.loaded.scene, options.wrt); });
  const std::function<void()> pass = pass_of(session, renderer);
  const std::vector<double> times = time_passes(session, pass);
  const double median = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
  const double samples = count_samples(renderer.scene(), session.references.views), rate = samples / median * 1000;

  return session.finish(
      {{"median_ms", median},
       {"least_ms", times.front()},
       {"greatest_ms", times.back()},
       {"repeats", times.size()},
       {"views", session.references.views.size()},
       {"gpu_bytes", session.device.traits().kind == "cuda" ? free_before - session.device.free_bytes() : 0},
       {"samples", samples},
       {"samples_per_second", rate}});
}

}  // namespace diffdvr
