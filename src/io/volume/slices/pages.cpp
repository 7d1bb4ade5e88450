#include "io/volume/slices/pages.hpp"

#include <cstring>

#include "core/error.hpp"
#include "io/stream/block_source.hpp"
#include "io/stream/scalar_type.hpp"
#include "io/volume/reading/voxels.hpp"

namespace diffdvr {

ImagePage select_channels(ImagePage page, int first, int count) {
  const std::size_t channels = std::exchange(page.shape.channels, count), width = scalar_bytes(page.shape.type);
  if (std::cmp_equal(channels, count)) return page;
  for (std::size_t i = 0; i < page.shape.pixel_count(); ++i)
    std::memmove(&page.bytes[i * count * width], &page.bytes[(i * channels + first) * width], count * width);
  page.bytes.resize(page.shape.pixel_count() * count * width);
  return page;
}

Samples to_samples(ImagePage page) {
  const ImageShape shape = page.shape;
  const VoxelLayout layout{{shape.width, shape.height, 1}, shape.channels, shape.type, std::endian::native};
  BlockSource source(layout.bytes(), [&] { return std::move(page.bytes); });
  return {shape, read_floats(source, layout)};
}

bool is_grey(const ImagePage& page) {
  const std::size_t channels = page.shape.channels, width = scalar_bytes(page.shape.type);
  for (std::size_t i = 0; channels >= 3 && i < page.shape.pixel_count(); ++i) {
    const std::byte* pixel = &page.bytes[i * channels * width];
    // Red and green against green and blue.
    if (std::memcmp(pixel, pixel + width, 2 * width) != 0) return false;
  }
  return true;
}

ImagePage grey_page(ImagePage page) {
  if (!is_grey(page)) throw InputError("its pixels are RGB colours; save one channel, or their brightness, in grey");
  return select_channels(std::move(page), 0, 1);
}

void require_same_shape(const ImageShape& shape, const ImageShape& first, std::string_view first_name) {
  if (shape.width == first.width && shape.height == first.height && shape.type == first.type) return;
  throw InputError("it has {} x {} pixels of {}, and {} has {} x {} of {}; all slices must have one size and type",
                   shape.width, shape.height, scalar_name(shape.type), first_name, first.width, first.height,
                   scalar_name(first.type));
}

Volume stack_pages(const ImageShape& shape, std::int64_t count, const SlabSink* slabs,
                   const std::function<ImagePage(std::int64_t)>& page) {
  const VoxelLayout layout{
      .size = {shape.width, shape.height, count}, .type = shape.type, .endian = std::endian::native, .slabs = slabs};
  std::int64_t next = 0;
  BlockSource source(layout.bytes(), [&] {
    const std::int64_t z = next++;
    const bool is_skipped = slabs != nullptr && z < slabs->planes.first;
    return is_skipped ? Array<std::byte>(static_cast<std::size_t>(layout.bytes()) / count) : page(z).bytes;
  });
  return read_voxels(source, layout);
}

}  // namespace diffdvr
