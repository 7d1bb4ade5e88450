// TIFF files put together byte by byte, so that a test can have any tag that a writer might give.
#pragma once

#include <map>

#include "io/files.hpp"

namespace diffdvr::test {

/// A directory. Unless its tags say otherwise, it has 3 x 2 grey pixels of 8 bits.
struct TiffPage {
  /// By number. A resolution is a numerator and a denominator.
  std::map<int, std::vector<std::uint32_t>> tags;
  std::vector<std::string> blocks;  ///< strips, or tiles if it has a tile width
  std::string description;
};

/// With the bytes of one value: text for the description, a fraction for a resolution, and else 32 bits.
inline std::pair<std::uint16_t, std::size_t> tag_type(int tag) {
  if (tag == 270) return {2, 1};
  if (tag == 282 || tag == 283) return {5, 8};
  return {4, 4};
}

inline std::string tiff_bytes(std::vector<TiffPage> pages, std::endian endian = std::endian::little) {
  const auto shorts = [&](const std::vector<std::uint16_t>& values) { return pack(values, endian); };
  const auto longs = [&](const std::vector<std::uint32_t>& values) { return pack(values, endian); };
  std::string bytes = (endian == std::endian::little ? "II" : "MM") + shorts({42}) + longs({0});
  const auto append = [&](const std::string& data) {
    bytes += data;
    return static_cast<std::uint32_t>(bytes.size() - data.size());
  };
  std::size_t link_at = 4;
  for (TiffPage& page : pages) {
    page.tags.insert({{256, {3}}, {257, {2}}, {258, {8}}, {262, {1}}});
    const bool tiled = page.tags.contains(322);
    for (const std::string& block : page.blocks) {
      page.tags[tiled ? 324 : 273].push_back(append(block));
      page.tags[tiled ? 325 : 279].push_back(block.size());
    }
    if (!page.description.empty()) page.tags[270];
    std::string directory = shorts({static_cast<std::uint16_t>(page.tags.size())});
    for (const auto& [tag, values] : page.tags) {
      const auto [type, value_bytes] = tag_type(tag);
      const std::string data = tag == 270 ? page.description + '\0' : longs(values);
      directory += shorts({static_cast<std::uint16_t>(tag), type});
      directory += longs({static_cast<std::uint32_t>(data.size() / value_bytes)});
      directory += data.size() == 4 ? data : longs({append(data)});
    }
    const std::uint32_t at = append(directory + longs({0}));
    bytes.replace(link_at, 4, longs({at}));
    link_at = bytes.size() - 4;
  }
  return bytes;
}

/// All pixels of page i are `first` + i.
inline std::vector<TiffPage> numbered_pages(int count, const std::string& description = "", int first = 0) {
  std::vector<TiffPage> pages(count);
  for (int i = 0; i < count; ++i) pages[i].blocks = {std::string(6, static_cast<char>(first + i))};
  pages[0].description = description;
  return pages;
}

class TiffTest : public VolumeFileTest {
 protected:
  std::filesystem::path write(const std::string& name, const std::vector<TiffPage>& pages) const {
    return scratch.write(name, tiff_bytes(pages));
  }

  /// The first value of each slice.
  static std::vector<double> slices_of(const VolumeFile& file) {
    const Volume volume = read_volume(file);
    const std::vector<double> all = physical_values(volume);
    std::vector<double> firsts(volume.size.z);
    for (std::size_t z = 0; z < firsts.size(); ++z) firsts[z] = all[z * volume.size.x * volume.size.y];
    return firsts;
  }

  static std::string fault(const VolumeFile& file) {
    return refusal([&] { read_volume(file); });
  }
};

}  // namespace diffdvr::test
