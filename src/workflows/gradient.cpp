#include <algorithm>

#include "io/volume/npy/npy.hpp"
#include "loss/gradient_check.hpp"
#include "render/parameters.hpp"
#include "workflows/run/session.hpp"
#include "workflows/workflows.hpp"

namespace diffdvr {
namespace {

std::string file_name(const std::string& name) { return fmt::format("gradient_{}.npy", name); }

/// Returns its norm.
double write_gradient(Session& session, const std::string& name, const Block& gradient) {
  const std::vector<float> values = gradient.floats();
  session.folder.write_with(file_name(name), [&](const auto& path) { write_npy(path, values, gradient.shape); });
  double squares = 0;
  for (const double value : values) squares += value * value;
  session.context.log(Level::note, "Wrote {}, of norm {:.4g}", (session.folder.path() / file_name(name)).string(),
                      std::sqrt(squares));
  return std::sqrt(squares);
}

std::string verdict(const DirectionCheck& check) {
  if (!check.passes()) return "they differ";
  if (check.is_sharp()) return "ok";
  return fmt::format("ok within {:.1e}, which rounding leaves open", check.tolerance);
}

Json report_checks(const Context& context, const std::string& name, const std::vector<DirectionCheck>& checks) {
  Json list;
  for (const DirectionCheck& check : checks) {
    context.log(check.passes() ? Level::note : Level::warning,
                "{:<7}{:<9} derivative {:+.6e}, finite difference {:+.6e}: {}", name,
                check.column ? fmt::format("column {}", *check.column) : "all", check.derivative, check.difference,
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

Result run_gradient(const Options& options, const Context& context) {
  Session session(options, context);
  for (const Parameter& parameter : all_parameters()) session.folder.claim(file_name(parameter.name));
  const SceneFile& file = session.loaded.file;
  const std::vector<View>& views = session.references.views;
  const CheckedObjective objective = check_objective(objective_or_default(file, views), file, views);
  Renderer renderer = session.in_scene([&] { return Renderer(session.device, session.loaded.scene, options.wrt); });
  Loss loss(renderer, objective);
  const TotalGradient total = total_gradient(loss, views, options.wrt, options.mode);

  Json figures{{"loss", total.loss}, {"mode", options.mode == Differentiation::adjoint ? "adjoint" : "forward"}};
  context.log(Level::note, "Loss: {:.7g}", total.loss);
  bool agrees = true;
  for (const auto& [name, gradient] : total.blocks) {
    figures["gradient_norm"][name] = write_gradient(session, name, gradient);
    if (!options.check) continue;
    const std::vector<DirectionCheck> checks = check_derivative(loss, views, name, gradient);
    figures["check"][name] = report_checks(context, name, checks);
    agrees = agrees && std::ranges::all_of(checks, &DirectionCheck::passes);
  }
  Result result = session.finish(figures);
  if (!agrees) result.status = std::max(result.status, ExitStatus::differs);
  return result;
}

}  // namespace diffdvr
