// Small DICOM files, written element by element.
#pragma once

#include <map>

#include "io/files.hpp"

namespace diffdvr::test {

using testing::Contains;
using testing::DoubleNear;
using testing::IsEmpty;
using testing::Pointwise;

/// Values by their tags.
using Elements = std::map<std::uint32_t, std::string>;

constexpr std::uint32_t modality = 0x00080060, description = 0x0008103e, series_uid = 0x0020000e,
                        series_number = 0x00200011, instance = 0x00200013, position = 0x00200032,
                        orientation = 0x00200037, photometric = 0x00280004, frames = 0x00280008,
                        bits_stored = 0x00280101, is_signed = 0x00280103, intercept = 0x00281052, slope = 0x00281053,
                        pixels = 0x7fe00010;

constexpr std::uint32_t image_type = 0x00080008, slice_gap = 0x00180088, rows = 0x00280010, columns = 0x00280011,
                        bits_allocated = 0x00280100, high_bit = 0x00280102, padding = 0x00280120,
                        frame_groups = 0x52009230;

inline std::string word(std::uint64_t value) { return pack<std::uint16_t>({static_cast<std::uint16_t>(value)}); }
inline std::string words(const std::vector<std::uint16_t>& values) { return pack(values); }
inline std::string real(double value) { return pack<double>({value}); }

/// In the implicit, little-endian syntax.
inline std::string encode(const Elements& elements) {
  std::string bytes;
  for (auto [tag, value] : elements) {
    if (value.size() % 2 == 1) value += '\0';
    bytes += word(tag >> 16) + word(tag) + pack<std::uint32_t>({static_cast<std::uint32_t>(value.size())}) + value;
  }
  return bytes;
}

inline std::string item(const Elements& elements) { return encode({{0xfffee000, encode(elements)}}); }

/// The functional groups of a frame at that height.
inline std::string frame_at(double z, Elements groups = {}) {
  groups[0x00209113] = item({{position, fmt::format(R"(0\0\{})", z)}});
  return item(groups);
}

inline std::string preamble(std::string syntax) {
  const std::string ct_class("1.2.840.10008.5.1.4.1.1.2\0", 26);
  syntax.resize(syntax.size() + syntax.size() % 2);
  const std::string meta =
      word(2) + word(2) + "UI" + word(26) + ct_class + word(2) + word(0x10) + "UI" + word(syntax.size()) + syntax;
  return std::string(128, '\0') + "DICM" + word(2) + word(0) + "UL" + word(4) +
         pack<std::uint32_t>({static_cast<std::uint32_t>(meta.size())}) + meta;
}

/// A CT slice of 3 columns and 2 rows, less what `changes` replaces.
inline Elements ct_slice(Elements changes) {
  changes.merge(Elements{{modality, "CT"},
                         {series_uid, "1.2.3"},
                         {series_number, "2"},
                         {orientation, R"(1\0\0\0\1\0)"},
                         {0x00280002, word(1)},
                         {photometric, "MONOCHROME2"},
                         {rows, word(2)},
                         {columns, word(3)},
                         {0x00280030, R"(2\0.5)"},
                         {bits_allocated, word(16)},
                         {bits_stored, word(16)},
                         {high_bit, word(15)},
                         {is_signed, word(1)}});
  return changes;
}

inline std::string dicom(Elements changes) {
  return preamble("1.2.840.10008.1.2") + encode(ct_slice(std::move(changes)));
}

/// In an explicit syntax, with every element's form given as unknown.
inline std::string compressed(const std::string& syntax, Elements changes, const std::vector<std::string>& fragments) {
  std::string bytes = preamble(syntax);
  for (const auto& [tag, value] : ct_slice(std::move(changes))) bytes += encode({{tag, value}}).insert(4, "UN\0\0", 4);
  bytes += word(pixels >> 16) + word(pixels) + "OB" + word(0) + pack<int>({-1}) + item({});
  for (const std::string& fragment : fragments) bytes += encode({{0xfffee000, fragment}});
  return bytes + encode({{0xfffee0dd, ""}});
}

inline std::string counting(int first, std::size_t count = 6) { return pack(ramp<std::int16_t>(count, first)); }

class Dicom : public VolumeFileTest {
 protected:
  void SetUp() override {
#ifndef DIFFDVR_HAS_ITK
    GTEST_SKIP() << "the ITK module is not built";
#endif
  }

  void add(const std::string& name, const Vec3d& at, int first, Elements more = {}) const {
    more.merge(Elements{{position, fmt::format(R"({}\{}\{})", at.x, at.y, at.z)}, {pixels, counting(first)}});
    scratch.write(name, dicom(more));
  }

  Volume read_folder(const std::string& array = {}, std::optional<std::int64_t> frame = {}) const {
    return read_volume({.path = scratch.path(), .array = array, .frame = frame});
  }
  std::string folder_refusal() const {
    return refusal([&] { read_folder(); });
  }
};

}  // namespace diffdvr::test
