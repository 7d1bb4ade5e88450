#include "cli/series.hpp"

#include <future>

#include "cli/session.hpp"
#include "cluster/signals.hpp"
#include "core/error.hpp"
#include "scene/frames.hpp"

namespace diffdvr {

Series::Series(const Scene& scene) : scene_(scene), numbers_{std::nullopt} {
  if (scene.frames) {
    const std::vector<int> numbers = frame_numbers(*scene.frames);
    numbers_.assign(numbers.begin(), numbers.end());
  }
  std::optional<InputError> first_error;
  for (;; ++first_place_) {
    if (first_place_ == numbers_.size()) throw InputError(*first_error);
    try {
      first_ = load_and_warn(scene.frames ? at_frame(scene, *numbers_[first_place_]) : scene);
      break;
    } catch (const InputError& error) {
      if (!first_error) first_error = error;
    }
  }
  views_ = scene_views(first_.scene);
}

std::vector<std::filesystem::path> Series::input_files() const {
  std::vector<std::filesystem::path> files = diffdvr::input_files(first_.scene);
  for (const auto& number : numbers_) {
    if (number) files.push_back(at_frame(scene_, *number).volume.file->path);
  }
  return files;
}

Part Series::shard(const Options& options) const {
  return options.shard.value_or(Shard()).of({0, image_count()}, std::ssize(views_));
}

Part Series::share(const Options& options) const {
  return Shard{options.team.rank(), options.team.size()}.of(shard(options), std::ssize(views_));
}

LoadedScene Series::load(std::size_t place) const {
  if (place == first_place_) return first_;
  Scene scene = first_.scene;
  scene.volume.file = at_frame(scene_, *numbers_[place]).volume.file;
  return load_and_warn(scene);
}

int Series::visit(const Part& part, const std::function<void(const Frame&)>& action) const {
  if (part.first == part.end) return 0;
  const std::int64_t count = std::ssize(views_), end = (part.end + count - 1) / count;
  const auto start_loading = [&](std::int64_t place) {
    return place < end ? std::async(
                             std::launch::async, [this, place] { return load(place); })
                       : std::future<LoadedScene>();
  };
  int failed = 0;
  auto next = start_loading(part.first / count);
  for (std::int64_t place = part.first / count; place < end && !stop_requested(); ++place) {
    Frame frame{numbers_[place],
                {},
                place * count,
                {std::max<std::int64_t>(part.first - place * count, 0), std::min(part.end - place * count, count)}};
    try {
      frame.loaded = next.get();
    } catch (const InputError& error) {
      log(Level::error, "frame {}: {}", *frame.number, error.what());
      ++failed;
    }
    next = start_loading(place + 1);
    if (frame.loaded.volume) action(frame);
  }
  return failed;
}

void stop_together(const Team& team) {
  if (team.sum(stop_requested() ? 1 : 0) > 0) throw Stopped();
}

}  // namespace diffdvr
