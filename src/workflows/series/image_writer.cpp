#include "workflows/series/image_writer.hpp"

#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/text.hpp"
#include "workflows/output/earlier_runs.hpp"
#include "workflows/output/fingerprint.hpp"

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

ImageWriter::ImageWriter(const Options& options, const Context& context, const Series& series,
                         const OutputFolder& folder, ImageNames names, Journal* journal, FiniteCheck& finite)
    : options_(options),
      context_(context),
      series_(series),
      folder_(folder),
      names_(std::move(names)),
      journal_(journal),
      finite_(finite),
      record_(series.image_record(names_.formats)) {
  for (auto [image, end] = series.share(); image < end; ++image) {
    for (const std::string& name : names_of(image)) folder.claim(name);
  }
}

std::vector<std::string> ImageWriter::names_of(std::int64_t image) const {
  std::vector<std::string> names(names_.formats.size());
  std::ranges::transform(names_.formats, names.begin(),
                         [&](ImageFormat format) { return names_.name(series_, image, format); });
  return names;
}

void ImageWriter::write_files(const std::string& scene, std::int64_t number, const Image& image) {
  if (journal_ != nullptr)
    std::call_once(first_write_, [&] { remove_outdated_view_lists(folder_, options_, record_["job"]); });
  const std::vector<std::string> names = names_of(number);
  // One that is not finite stays out of the journal, so that --resume finds it again.
  const bool is_finite = finite_.array((folder_.path() / names.back()).string(), image.pixels);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string bytes = encode_image(image, names_.formats[i]);
    folder_.write(names[i], bytes);
    if (journal_ != nullptr && is_finite) journal_->record_file(scene, names[i], bytes);
  }
}

void ImageWriter::write(Device& device, const Frame& frame, Progress& progress, Renderer* ready) {
  const std::string scene = journal_ == nullptr ? "" : fingerprint(frame.loaded);
  std::vector<std::int64_t> numbers;
  std::vector<View> views;
  for (auto [view, end] = frame.views; view < end; ++view) {
    const std::int64_t image = frame.first_image + view;
    if (journal_ != nullptr && journal_->reuse_files(scene, names_of(image))) {
      ++skipped_;
      progress.advance();
      continue;
    }
    numbers.push_back(image);
    views.push_back(series_.views()[view]);
  }
  if (views.empty()) return;

  const std::size_t in_flight = images_in_flight(frame.loaded.file.render);
  std::optional<Renderer> own;
  ImageStream stream(ready != nullptr ? *ready : own.emplace(device, frame.loaded.scene), views);
  auto number = numbers.begin();
  const auto render = [&](tbb::flow_control& flow) {
    if (!stream.done() && !context_.cancellation.is_requested()) return NumberedImage{*number++, stream.next()};
    flow.stop();
    return NumberedImage();
  };
  const auto encode = [&](const NumberedImage& each) {
    write_files(scene, each.number, each.image);
    progress.advance();
  };
  tbb::parallel_pipeline(in_flight, tbb::make_filter<void, NumberedImage>(tbb::filter_mode::serial_in_order, render) &
                                        tbb::make_filter<NumberedImage, void>(tbb::filter_mode::parallel, encode));
}

}  // namespace diffdvr
