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

bool is_picture(ImageFormat format) { return format <= ImageFormat::png; }

/// One for each thread, and one that waits, as far as memory allows.
std::size_t images_in_flight(const RenderSettings& settings, bool is_annotated) {
  const double copies = is_annotated ? 4 : 3;  // rendered, fetched, annotated, encoded
  const double bytes = copies * sizeof(Rgba<float>) * settings.width * settings.height;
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
                         const OutputFolder& folder, ImageNames names, Journal* journal, FiniteCheck& finite,
                         Annotating* annotating)
    : options_(options),
      context_(context),
      series_(series),
      folder_(folder),
      names_(std::move(names)),
      journal_(journal),
      finite_(finite),
      annotating_(series.model().file.annotations ? annotating : nullptr),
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

std::string ImageWriter::encode(const Image& image, std::int64_t number, ImageFormat format) const {
  if (annotating_ == nullptr || !is_picture(format)) return encode_image(image, format);
  Image picture = image;
  annotating_->draw(picture, number, format != ImageFormat::jpg);
  return encode_image(picture, format);
}

void ImageWriter::write_files(const std::string& scene, std::int64_t number, const Image& image,
                              std::span<const ImageFormat> formats) {
  if (!series_.team().leads()) return;
  if (journal_ != nullptr)
    std::call_once(first_write_, [&] { remove_outdated_view_lists(folder_, options_, record_["job"]); });
  // One that is not finite stays out of the journal, so that --resume finds it again.
  const bool is_finite =
      finite_.array((folder_.path() / names_.name(series_, number, formats.back())).string(), image.pixels);
  for (const ImageFormat format : formats) {
    const std::string name = names_.name(series_, number, format), bytes = encode(image, number, format);
    folder_.write(name, bytes);
    if (journal_ != nullptr && is_finite) journal_->record_file(scene, name, bytes);
  }
}

void ImageWriter::write_images(Renderer& renderer, const std::string& scene, std::span<const std::int64_t> numbers,
                               std::span<const ImageFormat> formats, Progress* progress) {
  std::vector<View> views;
  for (const std::int64_t image : numbers) views.push_back(series_.views()[image % std::ssize(series_.views())]);
  ImageStream stream(renderer, views);
  auto number = numbers.begin();
  const auto render = [&](tbb::flow_control& flow) {
    if (!stream.done() && !series_.is_stopping()) return NumberedImage{*number++, stream.next()};
    flow.stop();
    return NumberedImage();
  };
  const auto save = [&](const NumberedImage& each) {
    write_files(scene, each.number, each.image, formats);
    if (progress != nullptr) progress->advance();
  };
  tbb::parallel_pipeline(in_flight_, tbb::make_filter<void, NumberedImage>(tbb::filter_mode::serial_in_order, render) &
                                         tbb::make_filter<NumberedImage, void>(tbb::filter_mode::parallel, save));
}

void ImageWriter::write(Device& device, const Frame& frame, Progress& progress, Renderer* ready) {
  const Annotator* annotator = annotating_ == nullptr ? nullptr : annotating_->start(frame);
  std::string scene = journal_ == nullptr ? "" : fingerprint(frame.loaded);
  if (annotator != nullptr) scene += annotating_->fingerprint();
  std::vector<std::int64_t> numbers;
  for (auto [view, end] = frame.views; view < end; ++view) {
    const std::int64_t image = frame.first_image + view;
    const bool is_there = journal_ != nullptr && journal_->reuse_files(scene, names_of(image));
    if (series_.team().sum(is_there ? 0 : 1) == 0) {
      skipped_ += series_.team().leads() ? 1 : 0;
      progress.advance();
      continue;
    }
    numbers.push_back(image);
  }
  if (numbers.empty()) return;

  in_flight_ = images_in_flight(frame.loaded.file.render, annotator != nullptr);
  std::span<const ImageFormat> formats = names_.formats;
  std::optional<Renderer> own;
  // Pictures that get their background after the outline are rendered apart, so that the others keep their bits.
  if (annotator != nullptr && annotator->adds_background() && is_picture(formats.front())) {
    const auto pictures = formats.first(std::ranges::count_if(formats, is_picture));
    formats = formats.subspan(pictures.size());
    write_images(own.emplace(device, annotator->scene()), scene, numbers, pictures,
                 formats.empty() ? &progress : nullptr);
  }
  if (!formats.empty())
    write_images(ready != nullptr ? *ready : own.emplace(device, frame.loaded.scene), scene, numbers, formats,
                 &progress);
}

}  // namespace diffdvr
