#include "cli/image_writer.hpp"

#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "cli/log.hpp"
#include "core/error.hpp"
#include "core/memory.hpp"

namespace diffdvr {
namespace {

struct NumberedImage {
  std::int64_t view = 0;
  Image image;
};

/// One for each thread, and one that waits, as far as memory allows.
std::size_t images_in_flight(const RenderSettings& settings) {
  const double bytes = 3.0 * sizeof(Rgba<float>) * settings.width * settings.height;  // rendered, fetched, encoded
  require_memory(bytes, fmt::format("an image of {} x {}", settings.width, settings.height),
                 "lower render.width and render.height");
  const double wanted = tbb::this_task_arena::max_concurrency() + 1;
  return static_cast<std::size_t>(std::clamp(available_memory() / 2 / bytes, 1.0, wanted));
}

}  // namespace

ImageNames names_from_pattern(const std::string& pattern, std::size_t view_count) {
  const std::vector formats{image_format(std::filesystem::path(pattern).extension().string()).value()};
  const std::size_t start = pattern.rfind('%');
  const std::size_t end = start == std::string::npos ? start : pattern.find_first_not_of("0123456789", start + 1);
  if (end == std::string::npos || pattern[end] != 'd' || end - start > 3) {
    if (view_count > 1) {
      throw InputError(
          "--output: the scene has {} views, and {} names one image; put %04d in the name, or name a folder",
          view_count, pattern);
    }
    return {formats, [pattern](std::int64_t /*view*/, ImageFormat /*format*/) { return pattern; }};
  }
  const int digits = std::stoi("0" + pattern.substr(start + 1, end - start - 1));
  return {formats, [=](std::int64_t view, ImageFormat /*format*/) {
            return fmt::format("{}{:0{}}{}", pattern.substr(0, start), view, digits, pattern.substr(end + 1));
          }};
}

void write_views(Renderer& renderer, std::span<const View> views, const OutputFolder& folder, const ImageNames& names) {
  const std::int64_t count = std::ssize(views);
  for (std::int64_t view = 0; view < count; ++view) {
    for (const ImageFormat format : names.formats) folder.claim(names.name(view, format));
  }
  ImageStream stream(renderer, views);
  Progress progress("views", count);
  std::int64_t next = 0;
  const auto render = [&](tbb::flow_control& flow) {
    if (!stream.done()) return NumberedImage{next++, stream.next()};
    flow.stop();
    return NumberedImage();
  };
  const auto write = [&](const NumberedImage& each) {
    for (const ImageFormat format : names.formats) {
      folder.write(names.name(each.view, format), encode_image(each.image, format));
    }
    progress.advance();
  };
  tbb::parallel_pipeline(images_in_flight(renderer.settings()),
                         tbb::make_filter<void, NumberedImage>(tbb::filter_mode::serial_in_order, render) &
                             tbb::make_filter<NumberedImage, void>(tbb::filter_mode::parallel, write));
}

}  // namespace diffdvr
