#include "io/stream/checksum.hpp"

#include <libdeflate.h>
#include <zlib.h>

#include <fstream>

#include "core/array.hpp"

namespace diffdvr {

std::uint32_t checksum(std::string_view bytes, std::uint32_t before) {
  return bytes.empty() ? before : libdeflate_crc32(before, bytes.data(), bytes.size());
}

std::uint32_t joined_checksum(std::uint32_t first, std::uint32_t second, std::int64_t second_bytes) {
  return static_cast<std::uint32_t>(crc32_combine(first, second, second_bytes));
}

std::uint32_t file_checksum(const std::filesystem::path& path, std::uint32_t before) {
  std::ifstream file(path, std::ios::binary);
  Array<char> part(1 << 20);
  while (file.read(part.data(), std::ssize(part)).gcount() > 0)
    before = checksum({part.data(), static_cast<std::size_t>(file.gcount())}, before);
  return before;
}

}  // namespace diffdvr
