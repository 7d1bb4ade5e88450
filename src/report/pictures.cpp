#include "report/pictures.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "report/colors.hpp"

namespace diffdvr {
namespace {

/// Infinite if any channel's difference is not finite.
double greatest_difference(const float* a, const float* b) {
  double greatest = 0;
  for (int channel = 0; channel < 4; ++channel) {
    const double difference = std::abs(static_cast<double>(a[channel]) - b[channel]);
    greatest = std::max(greatest, std::isnan(difference) ? std::numeric_limits<double>::infinity() : difference);
  }
  return greatest;
}

int blocks(int length, int block) { return length == 0 ? 0 : (length - 1) / block + 1; }

/// The side of the blocks of pixels that each become one.
int reduction(const Image& image, int longest_side) {
  return blocks(std::max({image.width, image.height, 1}), longest_side);
}

int side(double pixels) { return std::max(1, static_cast<int>(std::lround(pixels))); }

/// The nodes of a middle slice, counted to the right and up.
class Slice {
 public:
  Slice(const PlacedVolume& volume, int axis)
      : volume_(volume), axis_(axis), right_(axis == 0 ? 1 : 0), up_(axis == 2 ? 1 : 2) {}

  std::int64_t columns() const { return volume_.size[right_]; }
  std::int64_t rows() const { return volume_.size[up_]; }
  double column_spacing() const { return norm(volume_.index_to_world.axes[right_]); }
  double row_spacing() const { return norm(volume_.index_to_world.axes[up_]); }

  double value(std::int64_t column, std::int64_t row, int channel) const {
    Size3 node;
    node[axis_] = volume_.size[axis_] / 2;
    node[right_] = column;
    node[up_] = row;
    const auto index = ((node.z * volume_.size.y + node.y) * volume_.size.x + node.x) * volume_.channels + channel;
    return std::visit([&](const auto& values) { return volume_.offset + volume_.scale * values[index]; },
                      volume_.voxels);
  }

  double greatest(int channel) const {
    double found = 0;
    for (std::int64_t row = 0; row < rows(); ++row) {
      for (std::int64_t column = 0; column < columns(); ++column) found = std::max(found, value(column, row, channel));
    }
    return found;
  }

 private:
  const PlacedVolume& volume_;
  int axis_, right_, up_;
};

/// Pixels to a unit of length. Small slices get several to a node, or rounding would spoil their proportions.
double resolution(const Slice& slice) {
  constexpr double wanted_side = 512, longest_side = 2048;
  const double length = std::max(slice.columns() * slice.column_spacing(), slice.rows() * slice.row_spacing());
  const double spacing = std::min(slice.column_spacing(), slice.row_spacing());
  const double pixels_per_node = std::max(1.0, std::round(wanted_side * spacing / length));
  return std::min(pixels_per_node / spacing, longest_side / length);
}

}  // namespace

DifferencePicture difference_picture(const Image& a, const Image& b, int longest_side) {
  if (a.width != b.width || a.height != b.height) {
    throw InputError("the images differ in size: {} x {} and {} x {}", a.width, a.height, b.width, b.height);
  }
  double scale = 0;
  for (std::size_t i = 0; i < a.pixels.size(); i += 4) {
    const double difference = greatest_difference(&a.pixels[i], &b.pixels[i]);
    if (std::isfinite(difference)) scale = std::max(scale, difference);
  }
  const int factor = reduction(a, longest_side);
  const auto color = [&](int column, int row) {
    double greatest = 0;
    for (int y = row * factor; y < std::min((row + 1) * factor, a.height); ++y) {
      for (int x = column * factor; x < std::min((column + 1) * factor, a.width); ++x) {
        greatest = std::max(greatest, greatest_difference(a.at(x, y), b.at(x, y)));
      }
    }
    return std::isfinite(greatest) ? heat_color(scale > 0 ? greatest / scale : 0) : Vec3d{0, 1, 1};
  };
  return {painted(blocks(a.width, factor), blocks(a.height, factor), color), scale};
}

Image slice_picture(const PlacedVolume& volume, int axis, Range densities) {
  const Slice slice(volume, axis);
  const int width = side(slice.columns() * slice.column_spacing() * resolution(slice));
  const int height = side(slice.rows() * slice.row_spacing() * resolution(slice));
  const double max_absorption = volume.has_colors() ? slice.greatest(3) : 0;
  return painted(width, height, [&](int x, int y) {
    const auto column = static_cast<std::int64_t>((x + 0.5) * slice.columns() / width);
    const auto row = static_cast<std::int64_t>((height - y - 0.5) * slice.rows() / height);
    const auto value = [&](int channel) { return slice.value(column, row, channel); };
    if (!volume.has_colors()) {
      const double above = value(0) - densities.low;
      const double grey = above == 0 ? 0 : std::clamp(above / (densities.high - densities.low), 0.0, 1.0);
      return Vec3d{grey, grey, grey};
    }
    // Where nothing absorbs, the colour never shows in an image, and may be anything.
    return Vec3d{value(0), value(1), value(2)} * (value(3) > 0 ? std::sqrt(value(3) / max_absorption) : 0);
  });
}

Image reduced(const Image& image, int longest_side) {
  const int factor = reduction(image, longest_side);
  if (factor == 1) return image;
  Image small(blocks(image.width, factor), blocks(image.height, factor));
  std::ranges::fill(small.pixels, 0.0F);
  for (int row = 0; row < image.height; ++row) {
    const int rows = std::min(factor, image.height - row / factor * factor);
    for (int column = 0; column < image.width; ++column) {
      const int columns = std::min(factor, image.width - column / factor * factor);
      float* mean = small.at(column / factor, row / factor);
      for (int channel = 0; channel < 4; ++channel) mean[channel] += image.at(column, row)[channel] / (rows * columns);
    }
  }
  return small;
}

}  // namespace diffdvr
