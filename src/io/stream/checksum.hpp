// Checksums, by which a later run knows its inputs and outputs.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace diffdvr {

/// CRC-32, going on from that of the bytes before.
std::uint32_t checksum(std::string_view bytes, std::uint32_t before = 0);

/// Of two runs of bytes, one after the other, from their own.
std::uint32_t joined_checksum(std::uint32_t first, std::uint32_t second, std::int64_t second_bytes);

/// The checksum of a file; one that cannot be read counts as empty.
std::uint32_t file_checksum(const std::filesystem::path& path, std::uint32_t before = 0);

}  // namespace diffdvr
