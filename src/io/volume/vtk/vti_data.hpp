// The ways in which VTK's XML files hold an array's values.
#pragma once

#include <string_view>

#include "io/stream/scalar_type.hpp"
#include "io/volume/reading/voxels.hpp"

namespace diffdvr::vti {

inline constexpr ForEachType<std::string_view> type_names{"UInt8", "Int8",   "UInt16", "Int16",   "UInt32",
                                                          "Int32", "UInt64", "Int64",  "Float32", "Float64"};

/// How binary values are framed.
struct Framing {
  enum class Compressor : std::uint8_t { zlib, lz4, lzma, none };

  bool wide_counts = false;  ///< of 64 bits, not 32
  Compressor compressor = Compressor::none;
};

Volume read_ascii(std::string_view text, VoxelLayout layout);
Volume read_base64(std::string_view text, const Framing& framing, const VoxelLayout& layout);
/// From where `file` stands.
Volume read_appended(FileSource& file, bool is_base64, const Framing& framing, const VoxelLayout& layout);

}  // namespace diffdvr::vti
