// The images of a render or a sweep: every view of every frame, and which of them are this process's to do.
#pragma once

#include <functional>

#include "config/scene_json.hpp"
#include "render/view.hpp"
#include "workflows/options.hpp"
#include "workflows/series/frame_source.hpp"

namespace diffdvr {

struct Frame {
  std::optional<int> number;  ///< unset without `frames`
  LoadedScene loaded;
  std::int64_t first_image;  ///< the place of its view 0 among all the series' images
  Part views;                ///< those that this process is to do
};

class Series {
 public:
  Series(const Options& options, const Context& context, const SceneFile& scene, const VolumeRoom& room);

  /// The frame whose range, transfer function and cameras serve all.
  const LoadedScene& model() const { return frames_.model(); }
  const std::vector<View>& views() const { return views_; }
  std::int64_t image_count() const { return frames_.count() * std::ssize(views_); }
  std::optional<int> frame_of_image(std::int64_t image) const { return frames_.number(image / std::ssize(views_)); }
  std::vector<std::filesystem::path> input_files() const { return frames_.input_files(); }

  /// The figures from which a later run knows this one's numbered images, and whether it has the same `job`.
  Json image_record(const std::vector<ImageFormat>& formats) const;

  /// The ranks that render each image together, as they hold parts of the volume. Mostly each is alone.
  const Communicator& team() const { return sources_.room.ranks; }
  /// Whether the run is to stop. All the team must ask.
  bool is_stopping() const;

  /// The images of the options' shard, and those of this rank among them.
  Part shard() const;
  Part share() const;

  /// Visits the frames of this rank's share, while the next one loads. One that cannot be read is logged and passed
  /// over. Every rank must call it; if one is asked to stop, all throw `Stopped`.
  void visit(const std::function<void(const Frame&)>& action);

  /// After `visit`, of all ranks.
  std::int64_t failed_frames() const;
  bool has_failed(std::int64_t image) const { return has_failed_[image / std::ssize(views_)] != 0; }

 private:
  void visit_share(const std::function<void(const Frame&)>& action);

  const Options& options_;
  const Context& context_;
  Sources sources_;
  FrameSource frames_;
  std::vector<View> views_;
  std::vector<std::int64_t> has_failed_;  ///< by frame
};

}  // namespace diffdvr
