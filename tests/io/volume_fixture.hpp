// What the tests of several volume formats share: one small grid, and ways to store and look at it.
#pragma once

#include <fmt/ranges.h>

#include <cmath>

#include "io/files.hpp"
#include "io/volume/writing/encoding.hpp"

namespace diffdvr::test {

/// Of a grid of 2 x 3 x 4.
inline std::vector<double> values(double first = -5) { return ramp(24, first); }
inline std::string shorts(double first = -5, std::endian endian = std::endian::little) {
  return pack(ramp<std::int16_t>(24, first), endian);
}
inline std::string decimals() { return fmt::format("{}\n", fmt::join(values(), " ")); }

inline std::string from_windows(const std::string& text) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char letter : text) saved += letter == '\n' ? "\r\n" : std::string(1, letter);
  return saved;
}

/// What every format is given: x runs to the back, y to the head, z to the right.
inline void expect_turned_grid(const Volume& volume) {
  EXPECT_EQ(physical_values(volume), values());
  EXPECT_EQ(bytes_per_voxel(volume), 2);
  EXPECT_EQ(volume.size, (Size3{2, 3, 4}));
  EXPECT_EQ(volume.spacing, (Vec3d{0.5, 2, 3}));
  EXPECT_EQ(volume.origin, (Vec3d{1, 2, 3}));
  EXPECT_THAT(volume.directions, ElementsAre(Vec3d{0, 1, 0}, Vec3d{0, 0, 1}, Vec3d{-1, 0, 0}));
}

inline std::string gzipped(std::string_view bytes) {
  std::string packed;
  send_gzipped([&](std::string_view part) { packed += part; }, [&](const ByteSink& sink) { sink(bytes); });
  return packed;
}

inline std::vector<std::size_t> missing_indices(const Volume& volume) {
  const std::vector<double> all = physical_values(volume);
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (std::isnan(all[i])) indices.push_back(i);
  }
  return indices;
}

class ReadingTest : public VolumeFileTest {
 protected:
  /// Reads a series of four steps, and puts another file in its place after two. A reader that does not unpack the
  /// file anew still gives the first one's values.
  std::vector<std::vector<double>> last_steps_after_a_change(const std::string& name, std::string_view before,
                                                             std::string_view after) const {
    const VolumeFile series{.path = scratch.write(name, before), .cache = std::make_shared<FrameCache>()};
    const auto step = [&](int frame) {
      VolumeFile file = series;
      file.frame = frame;
      return physical_values(read_volume(file));
    };
    step(0);
    step(1);
    std::filesystem::remove(series.path);
    scratch.write(name, after);
    return {step(2), step(3)};
  }
};

}  // namespace diffdvr::test
