// An object with exact X-ray images. They follow the formulas in docs/scanners.md, and share no code with the product.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <vector>

#include "core/geometry.hpp"
#include "io/volume/npy/npy.hpp"

namespace diffdvr::test {

struct Ellipsoid {
  Vec3d center, radii;
  double attenuation;  ///< adds to that of what it lies in
};

/// It lies within 0.9 of the origin, and differs from each of its mirror images.
inline constexpr std::array<Ellipsoid, 5> phantom{{
    {{0.04, -0.03, 0}, {0.8, 0.62, 0.7}, 1},
    {{0.42, 0.08, 0.04}, {0.2, 0.16, 0.26}, 1},
    {{-0.1, 0.3, -0.05}, {0.15, 0.15, 0.2}, -0.7},
    {{-0.05, -0.08, 0.42}, {0.22, 0.13, 0.14}, 0.5},
    {{-0.35, -0.24, -0.12}, {0.1, 0.1, 0.22}, 2},
}};

inline Vec3d in_radii(const Vec3d& v, const Ellipsoid& part) {
  return {v.x / part.radii.x, v.y / part.radii.y, v.z / part.radii.z};
}

inline double phantom_at(const Vec3d& point) {
  double sum = 0;
  for (const Ellipsoid& part : phantom) sum += norm(in_radii(point - part.center, part)) <= 1 ? part.attenuation : 0;
  return sum;
}

/// Along the whole line.
inline double phantom_along(const Vec3d& point, const Vec3d& direction) {
  double sum = 0;
  for (const Ellipsoid& part : phantom) {
    const Vec3d p = in_radii(point - part.center, part), d = in_radii(direction, part);
    const double discriminant = dot(p, d) * dot(p, d) - dot(d, d) * (dot(p, p) - 1);
    if (discriminant > 0) sum += part.attenuation * norm(direction) * 2 * std::sqrt(discriminant) / dot(d, d);
  }
  return sum;
}

/// An uncompressed stack of 16-bit pages, from [page, row, column].
inline void write_tiff(const std::filesystem::path& path, const std::vector<std::uint16_t>& counts, std::size_t width,
                       std::size_t height) {
  std::string bytes = "II";
  const auto put = [&](std::size_t value, unsigned length) {
    for (unsigned i = 0; i < length; ++i) bytes += static_cast<char>(value >> (8 * i));
  };
  const std::size_t page_bytes = 2 * width * height, pages = counts.size() / (width * height);
  put(42, 2);
  put(8 + pages * page_bytes, 4);
  for (const std::uint16_t count : counts) put(count, 2);
  for (std::size_t page = 0; page < pages; ++page) {
    // Width, height, bits, no compression, black is 0, and the strip's place, rows and length.
    const std::vector<std::array<std::size_t, 2>> tags{{256, width},  {257, height},    {258, 16},
                                                       {259, 1},      {262, 1},         {273, 8 + page * page_bytes},
                                                       {278, height}, {279, page_bytes}};
    put(tags.size(), 2);
    for (const auto& [tag, value] : tags) {
      put(tag, 2);
      put(value > 65'535 ? 4 : 3, 2);
      put(1, 4);
      put(value, 4);
    }
    put(page + 1 < pages ? bytes.size() + 4 : 0, 4);
  }
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << bytes;
}

/// The defaults see all of the phantom.
struct PhantomScan {
  bool cone = true;
  int width = 48, height = 40;
  double pixel_size = 0.07;
  double first = 0, step = 6;
  int count = 60;
  double source_distance = 4, detector_distance = 2;
  double offset_u = 0, offset_v = 0, tilt = 0, axis_offset = 0;

  /// The scene's "views", with `axis` in place of the true offset if it is given, such as "\"auto\"".
  std::string views_json(const std::string& axis = {}) const {
    const std::string beam = cone ? fmt::format(R"("cone_beam", "source_distance": {}, "detector_distance": {})",
                                                source_distance, detector_distance)
                                  : R"("parallel_beam")";
    return fmt::format(R"({{"type": {}, "pixel_size": {}, "angles": {{"first": {}, "step": {}, "count": {}}}, )"
                       R"("detector_offset": [{}, {}], "detector_tilt": {}, "axis_offset": {}}})",
                       beam, pixel_size, first, step, count, offset_u, offset_v, tilt,
                       axis.empty() ? fmt::to_string(axis_offset) : axis);
  }

  double line_integral(int view, double column, double row) const {
    const double theta = (first + view * step) * radians_per_degree, tau = tilt * radians_per_degree;
    const Vec3d e{std::cos(theta), std::sin(theta), 0}, r{-std::sin(theta), std::cos(theta), 0};
    const double x = column - (width - 1) / 2.0, y = (height - 1) / 2.0 - row;
    const double u = offset_u + pixel_size * (x * std::cos(tau) - y * std::sin(tau));
    const double v = offset_v + pixel_size * (x * std::sin(tau) + y * std::cos(tau));
    const Vec3d o = r * -axis_offset, pixel = o - e * detector_distance + r * u + Vec3d{0, 0, v};
    return phantom_along(pixel, cone ? pixel - (o + e * source_distance) : -e);
  }

  /// [view, row, column].
  std::vector<float> line_integrals() const {
    std::vector<float> values(static_cast<std::size_t>(count) * height * width);
    for (int i = 0; i < std::ssize(values); ++i) {
      const int view = i / (width * height), row = i / width % height;
      values[i] = static_cast<float>(line_integral(view, i % width, row));
    }
    return values;
  }

  void write_line_integrals(const std::filesystem::path& npy) const {
    write_npy(npy, line_integrals(), {count, height, width});
  }

  /// Writes projections.tif, flat.tif and dark.tif, of a detector whose gain and dark level differ from pixel to pixel.
  /// The open beam gives `photons` a pixel, with their noise; 0 is no noise but that of rounding.
  void write_counts(const std::filesystem::path& folder, double photons = 0, unsigned seed = 1) const {
    std::mt19937 random(seed);
    std::normal_distribution<double> normal;
    const std::size_t area = static_cast<std::size_t>(width) * height;
    const auto write = [&](const char* name, const std::vector<float>& depths) {
      std::vector<std::uint16_t> counts(depths.size());
      for (std::size_t i = 0; i < counts.size(); ++i) {
        const auto pixel = static_cast<double>(i % area);
        double share = std::exp(-depths[i]);
        if (photons > 0) share += std::sqrt(share / photons) * normal(random);
        const double value = std::round(900 + 200 * std::cos(pixel)) + (40'000 + 6000 * std::sin(0.37 * pixel)) * share;
        counts[i] = static_cast<std::uint16_t>(std::lround(std::clamp(value, 0.0, 65'535.0)));
      }
      write_tiff(folder / name, counts, width, height);
    };
    write("projections.tif", line_integrals());
    write("flat.tif", std::vector<float>(8 * area, 0));
    write("dark.tif", std::vector<float>(2 * area, INFINITY));
  }
};

}  // namespace diffdvr::test
