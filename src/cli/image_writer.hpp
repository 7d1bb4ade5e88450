#pragma once

#include <functional>
#include <string>

#include "cli/journal.hpp"
#include "cli/log.hpp"
#include "cli/series.hpp"
#include "render/renderer.hpp"

namespace diffdvr {

struct ImageNames {
  std::vector<ImageFormat> formats;
  /// A file name such as "side.png" or "turn_%04d.exr", in which images count on through the frames. Empty: as in a
  /// folder of results.
  std::string pattern;

  std::string name(const Series& series, std::int64_t image, ImageFormat format) const;
};

/// Throws if the pattern cannot serve that many images.
ImageNames names_from_pattern(const std::string& pattern, std::int64_t image_count);

/// Renders a series' views and writes them. The other threads encode while one renders.
class ImageWriter {
 public:
  /// Throws if an image would replace an input. Without a journal, nothing is skipped or recorded.
  ImageWriter(const Series& series, const OutputFolder& folder, ImageNames names, Journal* journal);

  /// Those of the frame's share that the journal lacks. It returns early if a signal asks to stop.
  /// `ready` is a renderer of this frame, if the caller has one.
  void write(Device& device, const Frame& frame, Progress& progress, Renderer* ready = nullptr);

  std::int64_t skipped() const { return skipped_; }

 private:
  const Series& series_;
  const OutputFolder& folder_;
  ImageNames names_;
  Journal* journal_;
  std::int64_t skipped_ = 0;
};

}  // namespace diffdvr
