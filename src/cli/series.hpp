#pragma once

#include <functional>

#include "cli/options.hpp"
#include "render/loaded_scene.hpp"
#include "render/view.hpp"

namespace diffdvr {

struct Frame {
  std::optional<int> number;  ///< unset without `frames`
  LoadedScene loaded;
  std::int64_t first_image;  ///< the place of its view 0 among all the series' images
  Part views;                ///< those that this process is to do
};

/// A scene's frames and views. A scene without `frames` has one.
class Series {
 public:
  /// Loads the first frame that can be read. Its range, transfer function and cameras serve all, so nothing flickers.
  explicit Series(const Scene& scene);

  const LoadedScene& first() const { return first_; }
  const std::vector<View>& views() const { return views_; }
  std::int64_t image_count() const { return std::ssize(numbers_) * std::ssize(views_); }
  std::optional<int> frame_of_image(std::int64_t image) const { return numbers_[image / std::ssize(views_)]; }
  /// Of every frame.
  std::vector<std::filesystem::path> input_files() const;

  /// The images of the options' shard, and those of this rank among them.
  Part shard(const Options& options) const;
  Part share(const Options& options) const;

  /// Visits the frames that have images in `part`, while the next one loads, until a signal asks to stop. A frame that
  /// cannot be read is logged and passed over. Returns how many were.
  int visit(const Part& part, const std::function<void(const Frame&)>& action) const;

 private:
  LoadedScene load(std::size_t place) const;

  Scene scene_;
  std::vector<std::optional<int>> numbers_;
  std::size_t first_place_ = 0;
  LoadedScene first_;
  std::vector<View> views_;
};

/// Throws `Stopped` in every rank if a signal has reached any.
void stop_together(const Team& team);

}  // namespace diffdvr
