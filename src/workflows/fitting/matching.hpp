// The images that an optimizer is to match, and the judging of its result.
#pragma once

#include "loss/objective.hpp"
#include "workflows/output/pages.hpp"

namespace diffdvr {

/// The images that a transfer function or a volume is to match, and those by which the result is judged.
///
/// A scene without a reference is the paper's experiment: it is its own reference, and its camera is held out.
class Matching {
 public:
  /// `terms` compare the images, if the scene's objective does not.
  explicit Matching(const Session& session, const std::optional<Objective>& terms = {});

  /// For a result whose cameras have moved.
  void move_views(std::vector<View> moved) { views = std::move(moved); }

  /// Up to three views for the report: held out, if there are any.
  std::vector<View> shown() const;

  /// Logs and shows how well `found` matches, and returns those figures. `more` join them on the page.
  Json judge(Page& page, const Scene& start, const Scene& found, std::vector<Figure> more) const;

  /// Lists the cameras, fitted and held out, in the figures. Several also become the file's views; a reference that
  /// brings its own would then disagree, and goes.
  SceneFile with_cameras(SceneFile file, Json& figures) const;

  std::vector<View> views, held_out;
  std::vector<View> first_views;  ///< as the start was seen
  CheckedObjective objective;

 private:
  const Session& session_;
};

/// Gives a scene without a reference or views `count` Fibonacci views.
void default_views(SceneFile& scene, int count);

/// For a result with a camera of its own: without `views`, and without a reference that is of other cameras.
SceneFile with_one_camera(SceneFile file);

/// The reference as the loss sees it: over the scene's background.
Image shown_reference(Device& device, const Scene& scene, const View& view);

}  // namespace diffdvr
