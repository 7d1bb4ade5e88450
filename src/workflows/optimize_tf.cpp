#include "config/preset_lookup.hpp"
#include "optimize/recipes/transfer.hpp"
#include "workflows/fitting/optimizing.hpp"
#include "workflows/workflows.hpp"

namespace diffdvr {

Result run_optimize_tf(const Options& options, const Context& context) {
  Session session(options, context, [](SceneFile& file) { default_views(file, 8); });
  const LoadedScene& given = session.loaded;
  const Matching matching(session);
  Optimization optimization(session);
  session.folder.claim(paraview_preset_name);
  auto recipe = session.in_scene([&] { return TransferRecipe(optimization.fit(matching.views, matching.objective)); });
  const Scene start = recipe.result(), found = optimization.run(recipe, matching.shown().front());
  optimization.compare_with_start(matching, start, found);

  Page page = start_page("Transfer function", given.file, session.device);
  const Json figures = matching.judge(page, start, found, {optimization.updates_figure()});
  std::vector<std::pair<std::string, Scene>> curves{{"Result", found}, {"Start", start}};
  if (!given.file.reference) curves.emplace_back("Truth", given.scene);
  show_transfer_functions(page, curves);
  show_loss_curve(page, optimization.history());
  const SceneFile file = with_values(given.file, found);
  session.folder.write(paraview_preset_name, paraview_preset(file, *found.volume));
  return optimization.finish(file, page, figures);
}

}  // namespace diffdvr
