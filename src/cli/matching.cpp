#include "cli/matching.hpp"

#include <nlohmann/json.hpp>

#include "render/loss_pass.hpp"

namespace diffdvr {

Matching::Matching(const Session& session)
    : views(session.references.views), held_out(session.references.held_out), session_(session) {
  const Scene& scene = session.loaded.scene;
  if (!scene.reference) {
    views.push_back(camera_view(scene));
    views = photograph(session.device, session.loaded, views);
    held_out = {views.back()};
    views.pop_back();
  }
  objective = check_objective(matching_objective(scene), scene, views);
}

std::vector<View> Matching::shown() const {
  const std::vector<View>& from = held_out.empty() ? views : held_out;
  std::vector<View> some(std::min<std::size_t>(from.size(), 3));
  for (std::size_t i = 0; i < some.size(); ++i) some[i] = from[i * from.size() / some.size()];
  return some;
}

Json Matching::judge(Page& page, const LoadedScene& start, const LoadedScene& found, std::vector<Figure> more) const {
  Renderer before(session_.device, start), after(session_.device, found);
  LossPass pass(after, objective);
  const Losses fit = pass.measure(views);
  const double psnr = held_out.empty() ? fit.psnr() : pass.measure(held_out).psnr();
  const std::string where = !session_.loaded.scene.reference ? "from the scene's camera"
                            : held_out.empty()               ? "over the reference views"
                                                             : fmt::format("over {} held-out views", held_out.size());
  log(Level::note, "PSNR: {:.2f} dB {}", psnr, where);

  more.insert(more.begin(),
              {{"PSNR " + where, fmt::format("{:.1f} dB", psnr)}, {"Loss", fmt::format("{:.3g}", fit.mean())}});
  page.figures(more);
  page.heading(held_out.empty() ? "Reference views" : "Held out");
  for (const View& view : shown()) {
    show_comparison(page, {{"Start", before.image(view)}}, after.image(view),
                    shown_reference(session_.device, found.scene, view));
  }
  return {{"loss", fit.mean()}, {"psnr", psnr}, {"reference_psnr", fit.psnr()}, {"held_out", held_out.size()}};
}

void default_views(Scene& scene, int count) {
  if (!scene.reference && !scene.views) scene.views = Views{.count = count};
}

Image shown_reference(Device& device, const Scene& scene, const View& view) {
  Image image = reference_image(device, view);
  if (!scene.render.background) return image;
  const Vec3<float> color = vec3<float>(*scene.render.background);
  for (float* pixel = image.pixels.data(); pixel != image.pixels.data() + image.pixels.size(); pixel += 4) {
    const Rgba<float> shown = over<float>({pixel[0], pixel[1], pixel[2], pixel[3]}, {color.x, color.y, color.z, 1});
    std::ranges::copy(std::array{shown.r, shown.g, shown.b, shown.a}, pixel);
  }
  return image;
}

}  // namespace diffdvr
