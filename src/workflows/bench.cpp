#include <algorithm>

#include "loss/loss.hpp"
#include "neural/trainer.hpp"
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
    return [&jobs = renderer.with(views), all = batches(views, renderer.with(views).batch_pixels(views))] {
      for (const ViewBatch& batch : all) jobs.render(jobs.prepare(batch));
    };
  }
  const auto loss = std::make_shared<Loss>(renderer, check_objective(objective_or_default(scene, views), scene, views));
  if (options.wrt.empty()) return [=] { loss->measure(views); };
  return [=, &options] { loss->evaluate(views, {}, options.wrt, options.mode); };
}

double median_of(const std::vector<double>& times) {
  return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

/// Inference from a caller's rows of random points to its rows of outputs, and a step of training with Adam.
Result time_network(Session& session, std::int64_t count) {
  const std::shared_ptr<const Network>& network = session.loaded.scene.volume->network;
  if (!network) throw InputError("--points times a network, and this scene's volume is a grid; leave it out");
  if (!session.options.wrt.empty()) throw InputError("--points times no images, so it does not go with --wrt");
  Trainer trainer(session.device, *network);
  Model& model = trainer.model();
  const int outputs = network->architecture.outputs();
  std::vector<float> numbers((3 + outputs) * count);
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = random_share(i);
  Buffer<float> random(session.device), found(session.device);
  const ModelArrays arrays{random.assign(numbers), count, found.resize(outputs * count)};
  const auto train = [&] {
    model.start(count);
    const Columns points = model.points();
    model.kernels().run(ToColumns{arrays.points, count, 3, points.values, points.length});
    model.kernels().run(ToColumns{arrays.points + 3 * count, count, outputs, trainer.targets().values, points.length});
    trainer.fit_batch();
    trainer.update(1e-4);
  };
  const double inference = median_of(time_passes(session, [&] { model.evaluate(arrays); }));
  return session.finish({{"points", count},
                         {"inference_ms", inference},
                         {"training_ms", median_of(time_passes(session, train))},
                         {"repeats", session.options.repeats}});
}

}  // namespace

Result run_bench(const Options& options, const Context& context) {
  Session session(options, context);
  if (options.points) return time_network(session, *options.points);
  const double free_before = session.device.free_bytes();
  Renderer renderer = session.in_scene([&] { return Renderer(session.device, session.loaded.scene, options.wrt); });
  const std::function<void()> pass = pass_of(session, renderer);
  const std::vector<double> times = time_passes(session, pass);
  const double median = median_of(times);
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
