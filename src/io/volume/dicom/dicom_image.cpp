#include "io/volume/dicom/dicom_image.hpp"

#include <cmath>

#include "io/image/blank_image.hpp"
#include "io/volume/dicom/dicom_file.hpp"
#include "io/volume/reading/reading.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

std::vector<DicomAttributes> image_frames(const DicomFile& file) {
  std::vector<DicomAttributes> frames = file.frames();
  if (frames.empty()) throw InputError("it is DICOM without an image, such as a report or an index");
  return frames;
}

Array<float> stored_numbers(const DicomFile& file, const std::vector<DicomAttributes>& frames) {
  const VoxelLayout layout = dicom_layout(frames[0], std::ssize(frames));
  WholeBlock source(layout, [&](std::span<std::byte> bytes) {
    const std::size_t each = bytes.size() / frames.size();
    for (std::size_t i = 0; i < frames.size(); ++i) file.read_frame(i, bytes.subspan(i * each, each));
  });
  return read_floats(source, layout);
}

}  // namespace

std::vector<ImageShape> dicom_pages(const fs::path& path) {
  const std::vector<DicomAttributes> frames = image_frames(DicomFile(path));
  const VoxelLayout layout = dicom_layout(frames[0], 1);
  return {frames.size(), checked_shape(layout.size.x, layout.size.y, 1, layout.type)};
}

Array<float> read_dicom_pages(const fs::path& path) {
  const DicomFile file(path);
  return stored_numbers(file, image_frames(file));
}

ImageFile read_dicom_image(const fs::path& path) {
  const DicomFile file(path);
  const std::vector<DicomAttributes> frames = image_frames(file);
  if (frames.size() > 1) throw InputError("it has {} frames, where one image is needed", frames.size());
  const DicomAttributes& frame = frames[0];
  if (frame.has("FloatPixelData"))
    throw InputError("its pixels are floats, which have no value for white; convert it to .npy or .exr");
  const Size3 size = dicom_layout(frame, 1).size;
  Image image = blank_image(size.x, size.y);
  const Array<float> stored = stored_numbers(file, frames);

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
