#include "workflows/fitting/found_meshes.hpp"

#include "config/sources/mesh_source.hpp"
#include "io/mesh/mesh_file.hpp"
#include "loss/references.hpp"
#include "optimize/recipes/mesh_fit.hpp"
#include "render/meshes/materials.hpp"
#include "workflows/fitting/registration.hpp"

namespace diffdvr {
namespace {

/// Each is opaque, and hides no other's outline.
Scene bare_meshes(Scene scene, std::vector<PlacedMesh> meshes) {
  for (PlacedMesh& placed : meshes) placed.opacity = 1;
  scene.volume = std::make_shared<const PlacedVolume>(box_about(meshes));
  scene.meshes = std::move(meshes);
  scene.transfer_function = {};
  scene.preshade = false;
  scene.render = {};
  return scene;
}

/// Scaled to its own range, and opaque.
Image backdrop(Device& device, const View& view) {
  Image image = reference_image(device, view);
  float low = std::numeric_limits<float>::max(), high = -low;
  for (std::size_t i = 0; i < image.pixels.size(); ++i) {
    if (i % 4 == 3 && view.reference.has_alpha) std::fill_n(&image.pixels[i - 3], 3, image.pixels[i]);
  }
  for (std::size_t i = 0; i < image.pixels.size(); i += 4) {
    low = std::min(low, image.pixels[i]);
    high = std::max(high, image.pixels[i]);
  }
  for (std::size_t i = 0; i < image.pixels.size(); ++i)
    image.pixels[i] = i % 4 == 3 ? 1 : 0.8F * saturate((image.pixels[i] - low) / (high - low));
  return image;
}

Image with_outlines(Device& device, const Scene& scene, const View& view) {
  Image image = backdrop(device, view);
  for (const PlacedMesh& placed : scene.meshes) {
    const Image shape = Renderer(device, bare_meshes(scene, {placed})).render(view);
    const auto is_inside = [&](int column, int row) { return shape.at(column, row)[3] > 0; };
    const int width = 1 + image.width / 400;
    for (int row = width; row < image.height - width; ++row) {
      for (int column = width; column < image.width - width; ++column) {
        const bool is_deep = is_inside(column - width, row) && is_inside(column + width, row) &&
                             is_inside(column, row - width) && is_inside(column, row + width);
        if (is_inside(column, row) && !is_deep) std::ranges::copy(std::array{1.0F, 0.35F, 0.0F}, image.at(column, row));
      }
    }
  }
  return image;
}

/// The part of the view about the meshes.
View close_up(Device& device, const View& view, const Scene& start, const Scene& found) {
  std::vector<PlacedMesh> both = start.meshes;
  both.insert(both.end(), found.meshes.begin(), found.meshes.end());
  const Crop bounds = bounds_in_view(both, view);
  if (bounds.columns == 0) return view;
  const int margin = std::max(bounds.columns, bounds.rows) / 4;
  const int column = std::max(bounds.first_column - margin, 0), row = std::max(bounds.first_row - margin, 0);
  return cropped(device, view,
                 {column, row, std::min(bounds.first_column + bounds.columns + margin, view.columns()) - column,
                  std::min(bounds.first_row + bounds.rows + margin, view.rows()) - row});
}

double silhouette_iou(Device& device, const Scene& scene, ViewSpan views) {
  Renderer renderer(device, bare_meshes(scene, scene.meshes));
  double shared = 0, either = 0;
  for (const View& view : views) {
    const auto [intersection, all] = Silhouette(device, view).intersection_and_union(renderer.render(view));
    shared += intersection;
    either += all;
  }
  return shared / either;
}

/// Near the meshes, as the rest of a real X-ray shows what the scene lacks.
double gradient_correlation(Device& device, const Scene& scene, ViewSpan views) {
  const Fit fit{device, scene, {views.begin(), views.end()}, {{.gradient_ncc = 1}}};
  MeshLevels levels(fit);
  levels.choose(scene.meshes, 100, 1);
  return 1 - levels.loss().measure(levels.views()).mean();
}

}  // namespace

std::string mesh_file_name(std::size_t index, std::size_t count) {
  return count <= 1 ? "mesh.obj" : fmt::format("mesh_{}.obj", index);
}

SceneFile with_mesh_files(SceneFile file, const Scene& found, const MeshWriter& write) {
  const Affine from_world = meshes_to_world(file.volume, *found.volume).inverse();
  file.meshes.emplace();
  for (const PlacedMesh& placed : found.meshes) {
    const std::string name = mesh_file_name(file.meshes->size(), found.meshes.size());
    file.meshes->push_back({.file = write(name, encode_obj(with_plain_colors(*placed.moved(from_world).mesh))),
                            .opacity = placed.opacity,
                            .absorption = placed.absorption});
  }
  return file;
}

void claim_mesh_files(const Session& session) {
  const std::size_t count = session.loaded.scene.meshes.size();
  for (std::size_t i = 0; i < std::max<std::size_t>(count, 1); ++i) session.folder.claim(mesh_file_name(i, count));
}

SceneFile write_meshes(Session& session, SceneFile file, const Scene& found) {
  session.finite.array("the vertices", all_vertices(found.meshes));
  return with_mesh_files(std::move(file), found, [&](const std::string& name, std::string_view text) {
    session.folder.write(name, text);
    return session.folder.path() / name;
  });
}

Json judge_outlines(const Session& session, const Matching& matching, Page& page, const Scene& start,
                    const Scene& found, std::vector<Figure> more) {
  Device& device = session.device;
  const bool is_held_out = !matching.held_out.empty(), is_masked = !is_xray(found.render.mode);
  const ViewSpan views = is_held_out ? matching.held_out : matching.views;
  Json figures{{"held_out", matching.held_out.size()}};
  const auto by_silhouettes = [&] {
    const double iou = silhouette_iou(device, found, views);
    return Verdict{"IoU of the silhouettes", "iou", iou, iou >= 0.8,
                   R"(look at the report, and start nearer. An X-ray needs render.mode "transmission" or "xray")"};
  };
  Verdict verdict = is_masked ? by_silhouettes() : verdict_on_meshes(device, found, views);
  if (is_held_out) verdict.title += " in the held-out views";
  if (!is_masked) figures["gradient_correlation"] = gradient_correlation(device, found, views);
  figures.update(verdict.announce(session));
  page.figures(verdict.before(std::move(more)));
  page.heading(is_held_out ? "Held out" : "Reference views");
  Renderer renderer(device, found);
  for (const View& whole : matching.shown()) {
    const View view = close_up(device, whole, start, found);
    page.pictures({{"Start, on the reference", with_outlines(device, start, view)},
                   {"Result, on the reference", with_outlines(device, found, view)},
                   {"Result", renderer.render(view)}});
  }
  return figures;
}

void warn_of_hard_outlines(const Session& session, const Wrt& wrt) {
  const Scene& scene = session.loaded.scene;
  const bool moves =
      wrt.contains("poses") || wrt.contains("vertices") || (wrt.contains("camera") && scene.volume->is_stand_in);
  if (!moves || scene.render.soft || scene.render.mode != Mode::composite) return;
  session.context.log(
      Level::warning,
      "{}: a sharp outline has no derivative, so only depths, colours and light count; for meshes alone, "
      "set render.soft, or use optimize-pose or optimize-mesh",
      session.loaded.file.path.string());
}

}  // namespace diffdvr
