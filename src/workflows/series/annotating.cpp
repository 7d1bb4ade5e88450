#include "workflows/series/annotating.hpp"

#include "io/stream/checksum.hpp"

namespace diffdvr {

std::optional<std::int64_t> time_step(const SceneFile& scene, std::optional<int> frame) {
  if (frame) return frame;
  return scene.volume.file ? scene.volume.file->frame : std::nullopt;
}

const Annotator* Annotating::start(const Frame& frame) {
  if (!frame.loaded.file.annotations) return nullptr;
  time_step_ = time_step(frame.loaded.file, frame.number);
  return &annotator_.emplace(frame.loaded);
}

void Annotating::draw(Image& image, std::int64_t number, bool keeps_alpha) {
  if (!annotator_) return;
  const View& view = series_.views()[number % std::ssize(series_.views())];
  for (const std::string& warning : annotator_->draw(image, view, time_step_.value_or(number), keeps_alpha)) {
    const std::scoped_lock lock(mutex_);
    if (warned_.insert(warning).second)
      context_.log(Level::warning, "{}: {}", series_.model().file.path.string(), warning);
  }
}

std::string Annotating::fingerprint() const {
  if (!annotator_) return "";
  return fmt::format("{:08x}", checksum(fmt::format("{} {}", time_step_.value_or(-1), annotator_->description())));
}

}  // namespace diffdvr
