#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/image_writer.hpp"
#include "cli/pages.hpp"
#include "optimize/sweep.hpp"
#include "optimize/view_batches.hpp"
#include "report/sphere_map.hpp"

namespace diffdvr {
namespace {

/// A view that is no orbit counts by its direction, about the axis of the scene's camera.
SphereSample sample_of(const Camera& camera, UpAxis up, double entropy) {
  if (camera.type == Camera::Type::orbit) return {camera.yaw, camera.pitch, entropy};
  const auto [yaw, pitch] = orbit_angles(up, camera_frame(camera).front);
  return {yaw, pitch, entropy};
}

/// With images, it is the table of a Cinema database, whose columns of file names start with FILE.
std::string table_of(const std::vector<SphereSample>& samples, const std::vector<ImageFormat>& formats) {
  std::string text = "yaw,pitch,entropy";
  for (const ImageFormat format : formats)
    text += format == formats.front() ? ",FILE" : fmt::format(",FILE_{}", extension(format));
  for (std::int64_t view = 0; view < std::ssize(samples); ++view) {
    text += fmt::format("\n{},{},{}", samples[view].yaw, samples[view].pitch, samples[view].value);
    for (const ImageFormat format : formats) text += "," + view_name(view, format);
  }
  return text + "\n";
}

}  // namespace

ExitStatus run_entropy_sweep(const Options& options) {
  Session session(options, [](Scene& scene) {
    if (!scene.views) scene.views = Views{.count = 1024};
    scene.reference.reset();
  });
  for (const char* name : {"data.csv", "best.png", "worst.png", "report.html"}) session.folder.claim(name);
  const Scene& scene = session.loaded.scene;
  const std::vector<View>& views = session.references.views;
  Renderer renderer(session.device, session.loaded);
  LossPass pass(renderer, entropy_objective(scene, views));
  require_something_in_sight(renderer, views);

  const Stopwatch clock;
  std::optional<Progress> progress(std::in_place, "views", views.size());
  const std::vector<double> found = entropies(pass, views, [&](std::int64_t count) { progress->advance(count); });
  progress.reset();
  const double seconds = clock.seconds();
  if (!options.formats.empty()) write_views(renderer, views, session.folder, {options.formats});

  SphereMap map{.value_title = "entropy"};
  const UpAxis up = as_orbit(scene.camera).up_axis;
  for (std::size_t i = 0; i < views.size(); ++i) map.samples.push_back(sample_of(views[i].camera, up, found[i]));
  session.folder.write("data.csv", table_of(map.samples, options.formats));

  Json figures{{"entropy", std::ranges::max(found)}, {"sweep_seconds", seconds}, {"views", views.size()}};
  for (const ImageFormat format : options.formats) figures["formats"].push_back(extension(format));
  std::vector<Picture> pictures;
  for (const auto& [name, place] :
       {std::pair("best", std::ranges::max_element(found)), std::pair("worst", std::ranges::min_element(found))}) {
    const auto index = place - found.begin();
    const auto [yaw, pitch, entropy] = map.samples[index];
    pictures.push_back({fmt::format("The {} view: yaw {:.1f}, pitch {:.1f}, entropy {:.5f}", name, yaw, pitch, entropy),
                        renderer.image(views[index])});
    log_line(Level::note, pictures.back().caption);
    session.folder.write(fmt::format("{}.png", name), encode_image(pictures.back().image, ImageFormat::png));
    map.markers.push_back({name, yaw, pitch});
    figures[name] = {{"view", index}, {"yaw", yaw}, {"pitch", pitch}, {"entropy", entropy}};
  }

  Page page = start_page(session, "Entropy over the sphere");
  page.figures({{"Greatest entropy", fmt::format("{:.5f}", std::ranges::max(found))},
                {"Least entropy", fmt::format("{:.5f}", std::ranges::min(found))},
                {"Views", fmt::format("{} in {:.2f} s", views.size(), seconds)}});
  page.plot("sphere.svg", to_svg(map));
  page.pictures(pictures);
  show_transfer_functions(page, {{"", session.loaded}});
  write_page(session.folder, page);
  session.finish(figures);
  return ExitStatus::done;
}

}  // namespace diffdvr
