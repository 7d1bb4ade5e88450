// Reads the frames of a time series. One of them is the model: its range, transfer function and cameras serve all, so
// that nothing flickers. A scene without `frames` has one frame.
#pragma once

#include "config/loaded_scene.hpp"
#include "workflows/context.hpp"

namespace diffdvr {

/// Frames go by their place in the series, from 0. One thread at a time may load them.
class FrameSource {
 public:
  /// Loads the model: the first frame that can be read and, if the scene leaves its look to it, is not uniform.
  FrameSource(const Context& context, const SceneFile& scene, Sources& sources);

  std::int64_t count() const { return std::ssize(numbers_); }
  /// Unset without `frames`.
  std::optional<int> number(std::int64_t place) const { return numbers_[place]; }
  const LoadedScene& model() const { return model_; }

  /// Of every frame.
  std::vector<std::filesystem::path> input_files() const;

  LoadedScene load(std::int64_t place);

 private:
  VolumeFile file_at(std::int64_t place) const;
  /// The scene with that frame's file.
  SceneFile scene_at(SceneFile scene, std::int64_t place) const;
  std::shared_ptr<const PlacedVolume> try_reading(std::int64_t place) const;
  bool can_read_a_later_one(std::int64_t place) const;
  std::shared_ptr<const PlacedVolume> find_model();
  std::shared_ptr<const PlacedVolume> pass_uniform_frames(std::shared_ptr<const PlacedVolume> first);
  void warn_if_outside_range(const PlacedVolume& volume, int number);

  const Context& context_;
  Sources& sources_;
  SceneFile scene_;
  std::vector<std::optional<int>> numbers_{std::nullopt};
  std::shared_ptr<FrameCache> cache_ = std::make_shared<FrameCache>();
  std::int64_t model_place_ = 0;
  LoadedScene model_;
  std::optional<Range> usual_densities_;  ///< set until a frame has been found outside them
  int missing_files_ = 0;
};

}  // namespace diffdvr
