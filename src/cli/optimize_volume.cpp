#include <set>

#include "cli/commands.hpp"
#include "cli/optimizing.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "io/volume/npy/npy.hpp"
#include "io/volume/volume_geometry.hpp"
#include "io/volume/volume_writer.hpp"
#include "optimize/resample.hpp"
#include "optimize/volume.hpp"
#include "report/pictures.hpp"

namespace diffdvr {
namespace {

/// The scene that shows `file`, which holds the found densities or colours, where the volume was.
Scene scene_of_file(const LoadedScene& found, const std::filesystem::path& file) {
  const PlacedVolume& volume = *found.volume;
  Scene scene = found.scene;
  scene.transfer_function = in_density_units(found.transfer_function(), volume.range);
  if (TransferFunction& function = *scene.transfer_function; function.type == TransferFunction::Type::attenuation) {
    function.scale *= volume.range.high - volume.range.low;
    function.zero = (function.zero - volume.range.low) / (volume.range.high - volume.range.low);
  }
  VolumeSettings& settings = scene.volume;
  settings.file = {file};
  settings.synthetic.reset();
  settings.size.reset();
  settings.downsample = 1;
  settings.range = volume.channels == 1 ? std::optional(Range{0, 1}) : std::nullopt;
  if (settings.box) return scene;
  const auto& [axes, origin] = volume.index_to_world;
  settings.placement = Placement::world;
  settings.origin = origin;
  settings.spacing = {norm(axes[0]), norm(axes[1]), norm(axes[2])};
  settings.directions = {unit(axes[0]), unit(axes[1]), unit(axes[2])};
  return scene;
}

/// The files that --volume-format asks for, beside volume.npy.
std::set<std::string> exported_names(const Options& options) {
  std::set<std::string> names;
  for (const std::string& format : options.volume_formats) {
    const std::string name = "volume." + lower(format.substr(format.starts_with('.') ? 1 : 0));
    within("--volume-format", [&] { require_volume_format(std::filesystem::path(name)); });
    if (name.find('/') != std::string::npos)
      throw InputError("--volume-format: found {:?}; expected an ending, such as nrrd", format);
    if (name != "volume.npy") names.insert(name);
  }
  return names;
}

/// For other programs: physical values, over the scene's file if it has one, and otherwise where the views saw it.
Volume exported_volume(const PlacedVolume& found, const LoadedScene& given) {
  const Range range = found.channels == 1 ? given.volume->range : Range{};
  Volume volume{.size = found.size,
                .channels = found.channels,
                .voxels = found.voxels,
                .slope = range.high - range.low,
                .intercept = range.low};
  set_index_map(volume, given.scene.volume.file ? found.index_to_file : found.index_to_world);
  volume.is_anatomical = given.volume->is_anatomical;
  volume.length_unit = given.volume->length_unit;
  return volume;
}

void export_volume(const OutputFolder& folder, const std::set<std::string>& names, const Volume& volume) {
  for (const std::string& name : names) {
    folder.write_with(name, [&](const std::filesystem::path& path) {
      for (const std::string& warning : write_volume(path, volume))
        log(Level::warning, "{}: {}", path.string(), warning);
    });
  }
}

void show_slices(Page& page, const std::string& label, const PlacedVolume& volume, const Range& densities) {
  std::vector<Picture> row;
  for (const int axis : {2, 1, 0})
    row.push_back({fmt::format("{}, across {}", label, "xyz"[axis]), slice_picture(volume, axis, densities)});
  page.pictures(row);
}

}  // namespace

ExitStatus run_optimize_volume(const Options& options) {
  const std::set<std::string> exports = exported_names(options);
  Session session(options, [](Scene& scene) {
    if (!scene.reference && !scene.volume.file && !scene.volume.synthetic) {
      throw InputError(R"({}: the volume is unknown, so the scene needs a "reference" to find it from)",
                       scene.path.string());
    }
    default_views(scene, 64);
  });
  session.folder.claim("volume.npy");
  for (const std::string& name : exports) session.folder.claim(name);
  const LoadedScene& given = session.loaded;
  require_room(session.device, given);
  const Matching matching(session);

  Optimization optimization(session);
  VolumeProblem problem(session.device, given, matching.views, matching.objective);
  const LoadedScene start = problem.result(), found = optimization.run(problem, matching.shown().front());
  optimization.compare_with_start(matching, start, found);
  const PlacedVolume& volume = *found.volume;
  session.finite.array((session.folder.path() / "volume.npy").string(), std::get<Array<float>>(volume.voxels));
  session.folder.write_with("volume.npy", [&](const auto& path) {
    write_npy(path, std::get<Array<float>>(volume.voxels), array_shape(volume));
  });
  if (!exports.empty()) export_volume(session.folder, exports, exported_volume(volume, given));

  Page page = start_page("Reconstructed volume", session.loaded.scene, session.device);
  Json figures{{"form", std::array{"absorption", "color", "density"}[static_cast<int>(form_of(given))]}};
  std::vector<Figure> headline{optimization.updates_figure()};
  const bool has_truth =
      (given.scene.volume.file || given.scene.volume.synthetic) && volume.channels == given.volume->channels;
  if (has_truth) {
    const double psnr = volume_psnr(volume, *given.volume);
    log(Level::note, "PSNR: {:.2f} dB against the scene's volume", psnr);
    figures["volume_psnr"] = psnr;
    headline.insert(headline.begin(), {"PSNR of the volume", fmt::format("{:.1f} dB", psnr)});
  }
  figures.update(matching.judge(page, start, found, headline));

  page.heading("Middle slices");
  const Range densities{0, std::max(high_value(volume), 1e-30F)};
  if (volume.channels == 1) page.paragraph(fmt::format("Black is 0 and white is {:.3g}.", densities.high));
  show_slices(page, "Result", volume, densities);
  if (has_truth) show_slices(page, "The scene's volume", *given.volume, densities);
  show_loss_curve(page, optimization.history());
  if (form_of(given) == Form::density) show_transfer_functions(page, {{"", found}});
  optimization.finish(scene_of_file(found, session.folder.path() / "volume.npy"), page, figures);
  return ExitStatus::done;
}

}  // namespace diffdvr
