#pragma once

#include "cli/pages.hpp"
#include "render/objective.hpp"

namespace diffdvr {

/// The images that a transfer function or a volume is to match, and those by which the result is judged.
///
/// A scene without a reference is the paper's experiment: it is its own reference, and its camera is held out.
class Matching {
 public:
  explicit Matching(const Session& session);

  /// Up to three views for the report: held out, if there are any.
  std::vector<View> shown() const;

  /// Logs and shows how well `found` matches, and returns those figures. `more` join them on the page.
  Json judge(Page& page, const LoadedScene& start, const LoadedScene& found, std::vector<Figure> more) const;

  std::vector<View> views, held_out;
  CheckedObjective objective;

 private:
  const Session& session_;
};

/// Gives a scene without a reference or views `count` Fibonacci views.
void default_views(Scene& scene, int count);

/// The reference as the loss sees it: over the scene's background.
Image shown_reference(Device& device, const Scene& scene, const View& view);

}  // namespace diffdvr
