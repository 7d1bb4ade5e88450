#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/output_folder.hpp"
#include "cli/session.hpp"
#include "render/renderer.hpp"

namespace diffdvr {
namespace {

/// In rising order.
std::vector<double> time_passes(Device& device, int repeats, const std::function<void()>& pass) {
  constexpr double warm_up_ms = 200;  // a GPU takes that long to raise its clock
  const Stopwatch clock;
  do device.milliseconds(pass);
  while (clock.seconds() * 1000 < warm_up_ms);

  std::vector<double> times(repeats);
  for (double& time : times) time = device.milliseconds(pass);
  std::ranges::sort(times);
  return times;
}

}  // namespace

ExitStatus run_bench(const Options& options) {
  const Stopwatch clock;
  PendingDevice device(options.device);
  const LoadedScene loaded = load_and_warn(read_scene(options.inputs[0], options.overrides));
  const OutputFolder folder(output_path(options, options.inputs[0]), input_files(loaded.scene));
  folder.claim("metrics.json");
  const std::vector<Camera> cameras = view_cameras(loaded.scene);
  Renderer renderer(device.get(), loaded);

  const std::vector<double> times = time_passes(device.get(), options.repeats, [&] {
    for (std::size_t first = 0; first < cameras.size(); first += renderer.batch_size()) {
      renderer.render(std::span(cameras).subspan(first, std::min(renderer.batch_size(), cameras.size() - first)));
    }
  });
  const double median = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
  const double samples = count_samples(renderer, cameras), rate = samples / median * 1000;

  Json metrics = common_metrics(options, device.get(), clock);
  metrics.update({{"median_ms", median},
                  {"least_ms", times.front()},
                  {"greatest_ms", times.back()},
                  {"repeats", times.size()},
                  {"views", cameras.size()},
                  {"samples", samples},
                  {"samples_per_second", rate}});
  folder.finish(metrics);
  print_metrics(options, metrics);
  if (!options.json) {
    fmt::print("{:.4g} ms a pass (median of {}; {:.4g} to {:.4g}), {:.4g} G samples a second\n", median, times.size(),
               times.front(), times.back(), rate / 1e9);
  }
  return ExitStatus::done;
}

}  // namespace diffdvr
