#include <algorithm>
#include <numeric>

#include "io/stream/file.hpp"
#include "io/volume/npy/npy.hpp"
#include "io/volume/npy/npy_header.hpp"
#include "loss/gradient_check.hpp"
#include "render/parameters.hpp"
#include "workflows/fitting/found_meshes.hpp"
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

const char* mode_name(const Options& options) {
  return options.mode == Differentiation::adjoint ? "adjoint" : "forward";
}

Result of_objective(Session& session, Renderer& renderer) {
  const Options& options = session.options;
  const SceneFile& file = session.loaded.file;
  const std::vector<View>& views = session.references.views;
  Loss loss(renderer, check_objective(objective_or_default(file, views), file, views));
  const TotalGradient total = total_gradient(loss, views, options.wrt, options.mode);

  Json figures{{"loss", total.loss}, {"mode", mode_name(options)}};
  session.context.log(Level::note, "Loss: {:.7g}", total.loss);
  bool agrees = true;
  for (const auto& [name, gradient] : total.blocks) {
    figures["gradient_norm"][name] = write_gradient(session, name, gradient);
    if (!options.check) continue;
    const std::vector<DirectionCheck> checks = check_derivative(loss, views, name, gradient);
    figures["check"][name] = report_checks(session.context, name, checks);
    agrees = agrees && std::ranges::all_of(checks, &DirectionCheck::passes);
  }
  Result result = session.finish(figures);
  if (!agrees) result.status = std::max(result.status, ExitStatus::differs);
  return result;
}

Array<float> read_image_gradient(const std::filesystem::path& path, ViewSpan views) {
  require_file(path);
  return within(path.string(), [&] {
    NpyArray array = read_npy_array(path);
    const Shape all{std::ssize(views), views.front().rows(), views.front().columns(), 4};
    if (array.shape != all && (views.size() > 1 || array.shape != Shape(all.begin() + 1, all.end()))) {
      throw InputError("its shape is {}; expected {}, which is [view, row, column, channel]", python_tuple(array.shape),
                       python_tuple(all));
    }
    if (!std::ranges::all_of(array.values, is_finite)) throw InputError("it holds a number that is not finite");
    return std::move(array.values);
  });
}

/// For the views that `render` gives. The loss is the sum of the caller's derivative times those images.
Result of_image_gradient(Session& session, Renderer& renderer) {
  const Options& options = session.options;
  session.in_scene([&] { require_derivatives(session.loaded.scene); });
  const std::vector<View>& views = session.references.views;
  const Array<float> d_images =
      within("--image-gradient", [&] { return read_image_gradient(options.image_gradient, views); });
  Array<float> images(d_images.size());
  renderer.render(views, {}, {images});
  const auto product = [](double a, double b) { return a * b; };
  Json figures{{"loss", std::inner_product(images.begin(), images.end(), d_images.begin(), 0.0, std::plus(), product)},
               {"mode", mode_name(options)}};
  for (const auto& [name, gradient] :
       renderer.backward(views, {}, {{d_images}, {images}}, options.wrt, options.mode).blocks)
    figures["gradient_norm"][name] = write_gradient(session, name, gradient);
  return session.finish(figures);
}

void require_checkable(const Options& options) {
  if (!options.image_gradient.empty())
    throw InputError("--check tests the scene's own objective, so it does not go with --image-gradient; leave one out");
  for (const std::string& name : options.wrt) {
    if (parameter_named(name).scales == nullptr)
      throw InputError("--check tests what a scene file holds, which is not {}; leave one of the two out", name);
  }
}

}  // namespace

Result run_gradient(const Options& options, const Context& context) {
  if (options.check) require_checkable(options);
  const bool is_given = !options.image_gradient.empty();
  Session session(options, context, [&](SceneFile& file) {
    hold_nothing_out(file);
    if (is_given) file.reference.reset();
  });
  if (options.check && session.loaded.scene.volume->network)
    throw InputError("--check needs images in double precision, which a network does not give; leave it out");
  for (const Parameter& parameter : all_parameters()) session.folder.claim(file_name(parameter.name));
  Renderer renderer = session.in_scene([&] { return Renderer(session.device, session.loaded.scene, options.wrt); });
  if (options.wrt.contains("volume") && renderer.with({}).bricks() != nullptr)
    throw MachineError(
        "--wrt volume: the volume is too large for the device, and so is that derivative; allow more memory");
  warn_of_hard_outlines(session, options.wrt);
  return is_given ? of_image_gradient(session, renderer) : of_objective(session, renderer);
}

}  // namespace diffdvr
