#include "workflows/series/series.hpp"

#include <future>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "io/stream/checksum.hpp"
#include "workflows/context.hpp"
#include "workflows/output/fingerprint.hpp"
#include "workflows/run/reference_files.hpp"

namespace diffdvr {

Series::Series(const Options& options, const Context& context, const SceneFile& scene, const VolumeRoom& room)
    : options_(options),
      context_(context),
      sources_(room),
      frames_(context, scene, sources_),
      views_(scene_views(model())),
      has_failed_(frames_.count()) {
  if (!model().scene.volume->part) sources_.room.ranks = {};
}

bool Series::is_stopping() const { return team().sum(context_.cancellation.is_requested() ? 1 : 0) > 0; }

Json Series::image_record(const std::vector<ImageFormat>& formats) const {
  Json record{{"views", views_.size()}};
  for (const ImageFormat format : formats) record["formats"].push_back(extension(format));
  for (std::int64_t place = 0; place < frames_.count() && frames_.number(place); ++place)
    record["frames"].push_back(*frames_.number(place));
  record["job"] = fmt::format("{}{:08x}", fingerprint(model()), checksum(record.dump()));
  return record;
}

Part Series::shard() const { return options_.shard.value_or(Shard()).of({0, image_count()}, std::ssize(views_)); }

Part Series::share() const {
  if (team().size() > 1) return shard();
  return Shard{context_.communicator.rank(), context_.communicator.size()}.of(shard(), std::ssize(views_));
}

void Series::visit(const std::function<void(const Frame&)>& action) {
  try {
    visit_share(action);
  } catch (const Stopped&) {  // NOLINT(bugprone-empty-catch): the ranks throw it together, below
  }
  context_.cancellation.stop_together(context_.communicator);
  context_.communicator.sum(has_failed_);
}

void Series::visit_share(const std::function<void(const Frame&)>& action) {
  const Part part = share();
  if (part.first == part.end) return;
  const std::int64_t count = std::ssize(views_), end = (part.end + count - 1) / count;
  // There is no room for two large ones, and one thread at a time may ask anything of the ranks.
  const std::launch manner = model().scene.volume->part ? std::launch::deferred : std::launch::async;
  const auto start_loading = [&](std::int64_t place) {
    return place < end ? std::async(manner, &FrameSource::load, &frames_, place) : std::future<LoadedScene>();
  };
  auto next = start_loading(part.first / count);
  for (std::int64_t place = part.first / count; place < end && !is_stopping(); ++place) {
    Frame frame{frames_.number(place),
                {},
                place * count,
                {std::max<std::int64_t>(part.first - place * count, 0), std::min(part.end - place * count, count)}};
    try {
      frame.loaded = next.get();
    } catch (const InputError& error) {
      context_.log(Level::error, "frame {}: {}", *frame.number, error.what());
      has_failed_[place] = 1;
    }
    next = start_loading(place + 1);
    if (frame.loaded.scene.volume) action(frame);
  }
}

std::int64_t Series::failed_frames() const { return frames_.count() - std::ranges::count(has_failed_, 0); }

}  // namespace diffdvr
