#include "workflows/optimize_bones.hpp"
#include "config/sources/deformation_source.hpp"
#include "optimize/recipes/bone_pose.hpp"
#include "workflows/fitting/optimizing.hpp"
#include "workflows/fitting/registration.hpp"

namespace diffdvr {

namespace {

double correlation(Session& session, const Scene& scene, ViewSpan views) {
  Renderer renderer(session.device, scene);
  return 1 -
         Loss(renderer, check_objective({.ncc = 1}, session.loaded.file, views)).measure(some_views(views, 8)).mean();
}

}  // namespace

Result find_bones(Session& session) {
  const LoadedScene& given = session.loaded;
  if (given.file.meshes)
    session.context.log(Level::note, "The meshes stay where they are; optimize --wrt bones,poses moves them too");
  const bool has_xrays = is_xray(given.scene.render.mode);
  Matching matching(session, has_xrays ? std::optional(Objective{.ncc = 1}) : std::nullopt);
  matching.objective = registration_objective(session, matching.objective);
  if (has_xrays && !matching.objective.edges && correlation(session, given.scene, matching.views) < 0) {
    throw InputError(
        R"({}: the reference is dark where the render is bright; render.mode must be "transmission" where bone )"
        R"(is dark, and "xray" where it is bright. If it is so, aim the cameras)",
        given.file.path.string());
  }
  Optimization optimization(session);
  auto recipe = session.in_scene([&] { return BonePoseRecipe(optimization.fit(matching.views, matching.objective)); });
  const Scene found = optimization.run(recipe, matching.shown().front());
  matching.move_views(recipe.views());
  optimization.compare_with_start(matching, given.scene, found);

  SceneFile file = with_values(given.file, found);
  std::vector<Figure> headline{optimization.updates_figure()};
  const std::vector<Bone>&from = given.scene.deformation.value().bones, &to = found.deformation.value().bones;
  double greatest_turn = 0;
  for (std::size_t i = 0; i < to.size(); ++i) {
    greatest_turn = std::max(greatest_turn, norm(to[i].rotation - from[i].rotation));
    headline.push_back({"Turn and shift of " + bone_title(file.deformation.value(), i),
                        fmt::format("{:.2f}°, {:.3g}", norm(to[i].rotation - from[i].rotation),
                                    norm(to[i].translation - from[i].translation))});
    session.context.log(Level::note, "{}: {}", headline.back().label, headline.back().value);
  }
  Page page = start_page("Pose of the bones", file, session.device);
  const double match = correlation(session, found, matching.views);
  Verdict verdict = has_xrays ? verdict_on_volume(session.device, found, matching.views, true)
                              : Verdict{"Correlation", "correlation", match, match >= 0.9};
  verdict.is_good = verdict.is_good && greatest_turn <= 45;
  verdict.advice = fmt::format(
      "bones have turned by up to {:.0f}°. Look at the report, and start nearer. A PNG cuts an X-ray off at 1",
      greatest_turn);
  Json figures = matching.judge(page, given.scene, found, verdict.before(headline));
  if (has_xrays) show_edges(page, session.device, given.scene, matching.first_views, found, matching.views);
  figures["bones"] = scene_to_json(file, session.folder.path())["deformation"]["bones"];
  figures["correlation"] = match;
  figures.update(verdict.announce(session));
  if (file.optimize && file.optimize->free) file = matching.with_cameras(std::move(file), figures);
  show_loss_curve(page, optimization.history());
  return optimization.finish(file, page, figures);
}

}  // namespace diffdvr
