#include "cli/commands.hpp"
#include "cli/optimizing.hpp"
#include "optimize/transfer.hpp"
#include "scene/presets.hpp"

namespace diffdvr {

ExitStatus run_optimize_tf(const Options& options) {
  Session session(options, [](Scene& scene) { default_views(scene, 8); });
  const LoadedScene& given = session.loaded;
  const Matching matching(session);
  Optimization optimization(session);
  session.folder.claim(paraview_preset_name);
  TransferProblem problem(session.device, given, matching.views, matching.objective);
  const LoadedScene start = problem.result(), found = optimization.run(problem, matching.shown().front());
  optimization.compare_with_start(matching, start, found);

  Page page = start_page("Transfer function", session.loaded.scene, session.device);
  const Json figures = matching.judge(page, start, found, {optimization.updates_figure()});
  std::vector<std::pair<std::string, LoadedScene>> curves{{"Result", found}, {"Start", start}};
  if (!given.scene.reference) curves.emplace_back("Truth", given);
  show_transfer_functions(page, curves);
  show_loss_curve(page, optimization.history());
  session.folder.write(paraview_preset_name, paraview_preset(found.scene, *found.volume));
  optimization.finish(found.scene, page, figures);
  return ExitStatus::done;
}

}  // namespace diffdvr
