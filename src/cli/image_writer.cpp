#include "cli/image_writer.hpp"

#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "cluster/signals.hpp"
#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/text.hpp"

namespace diffdvr {
namespace {

struct NumberedImage {
  std::int64_t number = 0;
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

std::string ImageNames::name(const Series& series, std::int64_t image, ImageFormat format) const {
  if (pattern.empty()) return view_name(series.frame_of_image(image), image % std::ssize(series.views()), format);
  return with_number(pattern, image).value_or(pattern);
}

ImageNames names_from_pattern(const std::string& pattern, std::int64_t image_count) {
  if (image_count > 1 && !with_number(pattern, 0)) {
    throw InputError("--output: the scene gives {} images, and {} names one; put %04d in the name, or name a folder",
                     image_count, pattern);
  }
  return {{image_format(std::filesystem::path(pattern).extension().string()).value()}, pattern};
}

ImageWriter::ImageWriter(const Series& series, const OutputFolder& folder, ImageNames names, Journal* journal)
    : series_(series), folder_(folder), names_(std::move(names)), journal_(journal) {
  for (const ImageFormat format : names_.formats) {
    for (std::int64_t image = 0; image < series.image_count(); ++image)
      folder.claim(names_.name(series, image, format));
  }
}

void ImageWriter::write(Device& device, const Frame& frame, Progress& progress, Renderer* ready) {
  const std::string scene = journal_ == nullptr ? "" : fingerprint(frame.loaded, folder_);
  std::vector<std::int64_t> numbers;
  std::vector<View> views;
  for (auto [view, end] = frame.views; view < end; ++view) {
    const std::int64_t image = frame.first_image + view;
    const auto is_there = [&](ImageFormat format) {
      return journal_->holds_file(scene, names_.name(series_, image, format));
    };
    if (journal_ != nullptr && std::ranges::all_of(names_.formats, is_there)) {
      ++skipped_;
      progress.advance();
      continue;
    }
    numbers.push_back(image);
    views.push_back(series_.views()[view]);
  }
  if (views.empty()) return;

  const std::size_t in_flight = images_in_flight(frame.loaded.scene.render);
  std::optional<Renderer> own;
  ImageStream stream(ready != nullptr ? *ready : own.emplace(device, frame.loaded), views);
  auto number = numbers.begin();
  const auto render = [&](tbb::flow_control& flow) {
    if (!stream.done() && !stop_requested()) return NumberedImage{*number++, stream.next()};
    flow.stop();
    return NumberedImage();
  };
  const auto encode = [&](const NumberedImage& each) {
    for (const ImageFormat format : names_.formats) {
      const std::string name = names_.name(series_, each.number, format), bytes = encode_image(each.image, format);
      folder_.write(name, bytes);
      if (journal_ != nullptr) journal_->record_file(scene, name, bytes);
    }
    progress.advance();
  };
  tbb::parallel_pipeline(in_flight, tbb::make_filter<void, NumberedImage>(tbb::filter_mode::serial_in_order, render) &
                                        tbb::make_filter<NumberedImage, void>(tbb::filter_mode::parallel, encode));
}

}  // namespace diffdvr
