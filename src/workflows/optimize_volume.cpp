#include "core/error.hpp"
#include "optimize/recipes/neural.hpp"
#include "optimize/recipes/volume.hpp"
#include "optimize/resample.hpp"
#include "render/parameters.hpp"
#include "scene/placed_network.hpp"
#include "workflows/fitting/found_volume.hpp"
#include "workflows/fitting/optimizing.hpp"
#include "workflows/workflows.hpp"

namespace diffdvr {
namespace {

bool has_voxels(const SceneFile& file) { return file.volume.file || file.volume.synthetic || file.volume.network; }

void prepare(SceneFile& file) {
  if (!file.reference && !has_voxels(file))
    throw InputError(R"({}: the volume is unknown, so the scene needs a "reference" to find it from)",
                     file.path.string());
  default_views(file, 64);
}

}  // namespace

Result run_optimize_volume(const Options& options, const Context& context) {
  const std::set<std::string> exports = exported_names(options);
  Session session(options, context, prepare);
  session.in_scene([&] { require_in_scene(session.loaded.scene, "volume"); });
  const FoundVolume files(session, exports);
  const Scene& given = session.loaded.scene;
  const SceneFile& file = session.loaded.file;
  const Form form = session.in_scene([&] { return form_of(given, file.optimize.value_or(OptimizeSettings())); });
  session.in_scene([&] {
    require_room_for_volume(session.device, given.volume->size,
                            form == Form::absorption ? 1
                            : form == Form::neural   ? 2
                                                     : 4);
  });
  if (form == Form::neural) session.folder.claim(network_file_name);
  const Matching matching(session);

  Optimization optimization(session);
  std::optional<VolumeRecipe> of_grid;
  std::optional<NeuralRecipe> of_network;
  Recipe& recipe = session.in_scene([&]() -> Recipe& {
    Fit fit = optimization.fit(matching.views, matching.objective);
    if (form == Form::neural) return of_network.emplace(std::move(fit));
    return of_grid.emplace(std::move(fit));
  });
  const Scene start = recipe.result(), found = optimization.run(recipe, matching.shown().front());
  optimization.compare_with_start(matching, start, found);
  const SceneFile saved = files.write(found);
  if (of_network) write_network(session, of_network->network());

  Page page = start_page("Reconstructed volume", file, session.device);
  Json figures{{"form", std::array{"absorption", "color", "density", "neural"}[static_cast<int>(form)]}};
  std::vector<Figure> headline{optimization.updates_figure()};
  std::vector<std::pair<std::string, const PlacedVolume*>> volumes{{"Result", found.volume.get()}};
  if (has_voxels(file) && found.volume->shape() == given.volume->shape()) {
    const PlacedVolume& truth = *given.volume;
    const double psnr = truth.network ? volume_psnr(*found.volume, network_as_grid(truth, truth.size))
                                      : volume_psnr(*found.volume, truth);
    context.log(Level::note, "PSNR: {:.2f} dB against the scene's volume", psnr);
    figures["volume_psnr"] = psnr;
    headline.insert(headline.begin(), {"PSNR of the volume", fmt::format("{:.1f} dB", psnr)});
    volumes.emplace_back("The scene's volume", given.volume.get());
  }
  figures.update(matching.judge(page, start, found, headline));
  show_slices(page, volumes);
  show_loss_curve(page, optimization.history());
  if (form == Form::density) show_transfer_functions(page, {{"", found}});
  return optimization.finish(saved, page, figures);
}

}  // namespace diffdvr
