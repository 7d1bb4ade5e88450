// Pictures of a scene that changes a little from one to the next. They are those that `render` writes.
#pragma once

#include <nlohmann/json.hpp>

#include "render/renderer.hpp"
#include "report/annotations/annotator.hpp"
#include "workflows/editing/file_fence.hpp"
#include "workflows/editing/viewer_device.hpp"

namespace diffdvr {

inline constexpr std::int64_t max_picture_pixels = std::int64_t{8192} * 8192;

/// Throws if an image of this size is too large for the editor.
void require_picture_size(int width, int height);

/// Which picture. Numbers beyond a scene's give the nearest that it has.
struct Shot {
  Json scene;
  std::optional<int> frame;  ///< its number; unset: the first
  std::optional<int> view;   ///< unset: the scene's `camera`
  int bin = 1;               ///< a draft has one pixel for so many a side, and no annotations
};

/// The view with a pixel for each block of `bin` x `bin`.
View draft_of(const View& view, int bin);

/// One thread at a time may use it. After an error, it still has the last good scene.
class Viewer {
 public:
  Viewer(Device& device, const FileFence& fence) : device_(device), fence_(fence) {}

  struct Shown {
    Json source;  ///< as it was asked for, less its camera
    std::optional<int> asked_frame, frame;
    LoadedScene loaded;
    std::vector<std::string> warnings;
    bool follows_camera = false;
    std::optional<Annotator> annotator;
    std::shared_ptr<Renderer> renderer;
  };

  /// Reads what has changed, in the scene or on disk.
  const Shown& load(const Shot& shot);
  /// Of the scene last loaded: the shot's view, if it has any, and that view's camera or else the scene's.
  std::pair<std::optional<int>, Camera> camera(const Shot& shot) const;

  /// Throws `Stopped` once the cancellation is interrupted.
  Image picture(const Shot& shot, std::shared_ptr<Cancellation> cancellation);

 private:
  Shown resolve(const Shot& shot);
  bool only_turns(const Shot& shot) const;

  ViewerDevice device_;
  const FileFence& fence_;
  Sources sources_{Sources::Keeping::on};
  std::optional<Shown> shown_;
};

}  // namespace diffdvr
