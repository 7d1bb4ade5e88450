#include "io/volume/dicom/dicom_image.hpp"

#include <cmath>

#include "io/image/blank_image.hpp"
#include "io/volume/dicom/dicom_file.hpp"
#include "io/volume/reading.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

std::vector<Record> image_frames(const fs::path& path) {
  std::vector<Record> frames = dicom_frames(path);
  if (frames.empty()) throw InputError("it is DICOM without an image, such as a report or an index");
  return frames;
}

Array<float> stored_numbers(const fs::path& path, const std::vector<Record>& frames) {
  const VoxelLayout layout = dicom_layout(frames[0], std::ssize(frames));
  WholeBlock source(layout, [&](std::span<std::byte> bytes) { read_dicom_pixels(path, bytes); });
  return read_floats(source, layout);
}

}  // namespace

std::vector<ImageShape> dicom_pages(const fs::path& path) {
  const std::vector<Record> frames = image_frames(path);
  const VoxelLayout layout = dicom_layout(frames[0], 1);
  return {frames.size(), checked_shape(layout.size.x, layout.size.y, 1, layout.type)};
}

Array<float> read_dicom_pages(const fs::path& path) { return stored_numbers(path, image_frames(path)); }

ImageFile read_dicom_image(const fs::path& path) {
  const std::vector<Record> frames = image_frames(path);
  if (frames.size() > 1) throw InputError("it has {} frames, where one image is needed", frames.size());
  const Record& frame = frames[0];
  const Size3 size = dicom_layout(frame, 1).size;
  Image image = blank_image(size.x, size.y);
  const Array<float> stored = stored_numbers(path, frames);

  const double bits = std::clamp(frame.number("BitsStored", frame.number("BitsAllocated")), 1.0, 32.0);
  const double levels = std::exp2(bits), least = frame.number("PixelRepresentation") == 1 ? -levels / 2 : 0;
  const bool is_inverted = frame.text("PhotometricInterpretation") == "MONOCHROME1";
  for (std::size_t i = 0; i < stored.size(); ++i) {
    const double level = (stored[i] - least) / (levels - 1);
    const auto grey = static_cast<float>(is_inverted ? 1 - level : level);
    std::ranges::copy(std::array{grey, grey, grey, 1.0F}, &image.pixels[4 * i]);
  }
  return {std::move(image), false};
}

}  // namespace diffdvr
