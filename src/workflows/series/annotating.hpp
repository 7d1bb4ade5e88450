// Puts a scene's annotations on the pictures of a series, frame by frame.
#pragma once

#include <mutex>
#include <set>

#include "report/annotations/annotator.hpp"
#include "workflows/context.hpp"
#include "workflows/series/series.hpp"

namespace diffdvr {

/// The number in a caption, unless that is the view's. `frame` is set in a series.
std::optional<std::int64_t> time_step(const SceneFile& scene, std::optional<int> frame);

class Annotating {
 public:
  Annotating(const Context& context, const Series& series) : context_(context), series_(series) {}

  /// Turns to this frame. Returns its annotator, or null if the scene has no annotations.
  const Annotator* start(const Frame& frame);

  /// On the series' image of that number, which is of the annotator's scene. Any thread may call it. Each warning is
  /// logged once.
  void draw(Image& image, std::int64_t number, bool keeps_alpha);

  /// Differs if the frame's annotations may, though its `fingerprint` is the same.
  std::string fingerprint() const;

 private:
  const Context& context_;
  const Series& series_;
  std::optional<Annotator> annotator_;
  std::optional<std::int64_t> time_step_;
  std::mutex mutex_;
  std::set<std::string> warned_;
};

}  // namespace diffdvr
