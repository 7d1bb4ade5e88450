#include <array>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/session.hpp"
#include "io/volume/npy/npy.hpp"
#include "render/gradient_check.hpp"

namespace diffdvr {
namespace {

constexpr std::array unknown_names{"camera", "step", "tf", "volume"};

std::string file_name(const char* unknown) { return fmt::format("gradient_{}.npy", unknown); }

double norm_of(const Derivative& derivative) {
  double squares = 0;
  for (const double value : derivative.values) squares += value * value;
  return std::sqrt(squares);
}

bool all_pass(const std::vector<DirectionCheck>& checks) {
  return std::ranges::all_of(checks, &DirectionCheck::passes);
}

std::string verdict(const DirectionCheck& check) {
  if (!check.passes()) return "they differ";
  if (check.is_sharp()) return "ok";
  return fmt::format("ok within {:.1e}, which rounding leaves open", check.tolerance);
}

Json report_checks(const char* name, const std::vector<DirectionCheck>& checks) {
  Json list;
  for (const DirectionCheck& check : checks) {
    log(check.passes() ? Level::note : Level::warning, "{:<7}{:<9} derivative {:+.6e}, finite difference {:+.6e}: {}",
        name, check.column ? fmt::format("column {}", *check.column) : "all", check.derivative, check.difference,
        verdict(check));
    list.push_back({{"column", check.column ? Json(*check.column) : Json()},
                    {"derivative", check.derivative},
                    {"finite_difference", check.difference},
                    {"tolerance", check.tolerance},
                    {"sharp", check.is_sharp()},
                    {"passed", check.passes()}});
  }
  return list;
}

}  // namespace

ExitStatus run_gradient(const Options& options) {
  Session session(options);
  for (const char* name : unknown_names) session.folder.claim(file_name(name));
  const Scene& scene = session.loaded.scene;
  const std::vector<View>& views = session.references.views;
  const CheckedObjective objective = check_objective(objective_or_default(scene, views), scene, views);
  Renderer renderer(session.device, differentiable_scene(session.loaded, options.wrt), options.wrt.skipping());
  const SceneGradient gradient = scene_gradient(renderer, objective, views, options.wrt, options.mode);

  Json figures{{"loss", gradient.loss}, {"mode", options.mode == Differentiation::adjoint ? "adjoint" : "forward"}};
  log(Level::note, "Loss: {:.7g}", gradient.loss);
  bool agrees = true;
  for (const auto& [unknown, derivative] : gradient.by) {
    const char* name = unknown_names[static_cast<int>(unknown)];
    session.folder.write_with(
        file_name(name), [&, &array = derivative](const auto& path) { write_npy(path, array.values, array.shape); });
    figures["gradient_norm"][name] = norm_of(derivative);
    log(Level::note, "Wrote {}, of norm {:.4g}", (session.folder.path() / file_name(name)).string(),
        norm_of(derivative));
    if (!options.check) continue;
    const auto checks = check_derivative(renderer, objective, views, unknown, derivative);
    figures["check"][name] = report_checks(name, checks);
    agrees = agrees && all_pass(checks);
  }
  session.finish(figures);
  return agrees ? ExitStatus::done : ExitStatus::differs;
}

}  // namespace diffdvr
