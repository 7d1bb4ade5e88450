#include "cli/commands.hpp"
#include "cli/optimizing.hpp"
#include "optimize/transfer.hpp"

namespace diffdvr {

ExitStatus run_optimize_tf(const Options& options) {
  Session session(options, [](Scene& scene) { default_views(scene, 8); });
  const LoadedScene& given = session.loaded;
  Device& device = session.device;
  const bool is_experiment = !given.scene.reference;
  const std::vector<View> views =
      is_experiment ? photograph(device, given, session.references.views) : session.references.views;
  const CheckedObjective objective = check_objective(matching_objective(given.scene), given.scene, views);

  Optimization optimization(session);
  TransferProblem problem(device, given, views, objective);
  const LoadedScene start = problem.result();
  const View judged = is_experiment ? photograph(device, given, {camera_view(given.scene)})[0] : views[0];
  const LoadedScene found = optimization.run(problem, judged);

  Renderer renderer(device, found);
  LossPass pass(renderer, objective);
  const Losses fit = pass.measure(views);
  const double psnr = is_experiment ? pass.measure({&judged, 1}).psnr() : fit.psnr();
  const char* where = is_experiment ? "from the scene's camera" : "over the reference views";
  log(Level::note, "PSNR: {:.2f} dB {}", psnr, where);

  Page page = start_page(session, "Transfer function");
  page.figures({{std::string("PSNR ") + where, fmt::format("{:.1f} dB", psnr)},
                {"Loss", fmt::format("{:.3g}", fit.mean())},
                optimization.updates_figure()});
  show_comparison(page, {{"Start", Renderer(device, start).image(judged)}}, renderer.image(judged),
                  shown_reference(device, given.scene, judged));
  std::vector<std::pair<std::string, LoadedScene>> curves{{"Result", found}, {"Start", start}};
  if (is_experiment) curves.emplace_back("Truth", given);
  show_transfer_functions(page, curves);
  show_loss_curve(page, optimization.history());
  optimization.finish(found.scene, page, {{"loss", fit.mean()}, {"psnr", psnr}});
  return ExitStatus::done;
}

}  // namespace diffdvr
