#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <string>
#include <vector>

#include "io/volume/volume_file.hpp"
#include "support/scratch.hpp"

namespace diffdvr::test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

template <class T>
std::string pack(const std::vector<T>& values, std::endian endian = std::endian::little) {
  std::string bytes;
  for (const T& value : values) {
    std::string one(reinterpret_cast<const char*>(&value), sizeof value);
    if (endian != std::endian::native) std::ranges::reverse(one);
    bytes += one;
  }
  return bytes;
}

template <class T = double>
std::vector<T> ramp(std::size_t count, double first = 0, double step = 1) {
  std::vector<T> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<T>(first + step * static_cast<double>(i));
  return values;
}

inline std::string npy(std::string_view dtype, std::string_view shape, const std::string& values,
                       bool fortran = false) {
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n", dtype, fortran ? "True" : "False", shape);
  return "\x93NUMPY" + pack<std::uint16_t>({1, static_cast<std::uint16_t>(header.size())}) + header + values;
}

inline std::vector<double> physical_values(const Volume& volume) {
  auto values = std::visit([](const auto& all) { return std::vector<double>(all.begin(), all.end()); }, volume.voxels);
  for (double& value : values) value = volume.intercept + volume.slope * value;
  return values;
}

inline std::size_t bytes_per_voxel(const Volume& volume) {
  return std::visit([](const auto& all) { return sizeof all[0]; }, volume.voxels);
}

class VolumeFileTest : public testing::Test {
 protected:
  Volume read(const std::string& name, std::string_view bytes, const std::string& array = {}) const {
    return read_volume({.path = scratch.write(name, bytes), .array = array});
  }

  /// Every refusal must name the file.
  std::string refused(const std::string& name, std::string_view bytes, const std::string& array = {}) const {
    std::string message = refusal([&] { read(name, bytes, array); });
    EXPECT_THAT(message, StartsWith((scratch / name).string() + ": "));
    return message;
  }

  void expect_truncated_at_every_length(const std::string& name, std::string_view bytes) const {
    // One byte is too few to tell gzip from anything else.
    for (std::size_t length = 2; length < bytes.size(); ++length) {
      ASSERT_THAT(refused(name, bytes.substr(0, length)), HasSubstr(": truncated")) << name << " at " << length;
    }
  }

  Scratch scratch;
};

}  // namespace diffdvr::test
