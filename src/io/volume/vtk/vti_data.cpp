#include "io/volume/vtk/vti_data.hpp"

#include <lz4.h>
#include <lzma.h>
#include <zlib.h>

#include <numeric>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/number.hpp"
#include "io/stream/base64.hpp"
#include "io/stream/block_source.hpp"

namespace diffdvr::vti {
namespace {

constexpr std::size_t batch = 1 << 16;

std::string_view take_word(std::string_view& text) {
  const auto is_space = [](char letter) { return static_cast<unsigned char>(letter) <= ' '; };
  const std::string_view::iterator begin = std::find_if_not(text.begin(), text.end(), is_space);
  const std::string_view::iterator end = std::find_if(begin, text.end(), is_space);
  text = {end, text.end()};
  return {begin, end};
}

template <class T>
T parse_value(std::string_view word, ScalarType type) {
  // A double, so that tiny floats round to 0.
  const auto value = to_number<std::conditional_t<std::is_integral_v<T>, T, double>>(word);
  if (!value)
    throw InputError("found {:?} among its values; expected a number of type {}", word.substr(0, 40),
                     entry_for(type, type_names));
  return static_cast<T>(*value);
}

void require_bytes(double found, const VoxelLayout& layout) {
  if (found == layout.bytes()) return;
  throw InputError("inconsistent: it has {:.16g} bytes, but the extent's {} make {:.16g}", found, layout.description(),
                   layout.bytes());
}

/// Each tells whether `packed` filled `block` exactly.
bool expand_zlib(const std::string& packed, std::span<std::byte> block) {
  uLongf found = block.size();
  return uncompress(reinterpret_cast<Bytef*>(block.data()), &found, reinterpret_cast<const Bytef*>(packed.data()),
                    packed.size()) == Z_OK &&
         found == block.size();
}

bool expand_lz4(const std::string& packed, std::span<std::byte> block) {
  if (std::max(block.size(), packed.size()) > LZ4_MAX_INPUT_SIZE) return false;
  return LZ4_decompress_safe(packed.data(), reinterpret_cast<char*>(block.data()), static_cast<int>(packed.size()),
                             static_cast<int>(block.size())) == std::ssize(block);
}

bool expand_lzma(const std::string& packed, std::span<std::byte> block) {
  std::uint64_t max_memory = 1 << 28;  // the highest level needs 65 MiB
  std::size_t used = 0, found = 0;
  return lzma_stream_buffer_decode(&max_memory, 0, nullptr, reinterpret_cast<const std::uint8_t*>(packed.data()), &used,
                                   packed.size(), reinterpret_cast<std::uint8_t*>(block.data()), &found,
                                   block.size()) == LZMA_OK &&
         found == block.size();
}

Array<std::byte> expand(const std::string& packed, std::uint64_t length, Framing::Compressor compressor) {
  using enum Framing::Compressor;
  Array<std::byte> block(length);
  if ((compressor == zlib ? expand_zlib : compressor == lz4 ? expand_lz4 : expand_lzma)(packed, block)) return block;
  throw InputError("damaged: a block of its values does not decompress");
}

/// Plain values follow their length. Compressed ones follow the number of blocks, a block's length, the last one's
/// (0 if it is full), and each one's compressed length.
Volume read_binary(ByteSource& source, const Framing& framing, const VoxelLayout& layout) {
  const auto read_count = [&]() -> std::uint64_t {
    return framing.wide_counts ? source.read_number<std::uint64_t>(layout.endian)
                               : source.read_number<std::uint32_t>(layout.endian);
  };
  if (framing.compressor == Framing::Compressor::none) {
    require_bytes(static_cast<double>(read_count()), layout);
    return read_voxels(source, layout);
  }
  const std::uint64_t count = read_count(), full = read_count(), part = read_count();
  const std::uint64_t last = part == 0 ? full : part;
  const auto blocks = static_cast<double>(count);
  require_bytes(count == 0 ? 0 : (blocks - 1) * static_cast<double>(full) + static_cast<double>(last), layout);
  source.require(blocks * (framing.wide_counts ? 8 : 4), "its list of blocks");
  require_memory(blocks * sizeof(std::uint64_t), "its list of blocks", "check that it is not damaged");
  std::vector<std::uint64_t> lengths(count);
  std::ranges::generate(lengths, read_count);
  const double packed = std::accumulate(lengths.begin(), lengths.end(), 0.0);
  source.require(packed, "its compressed values");
  // LZ4's is less than zlib's.
  const double greatest_expansion = framing.compressor == Framing::Compressor::lzma ? 1e4 : 1032;
  require_expansion(layout.bytes(), layout.description(), static_cast<std::uint64_t>(packed), greatest_expansion);
  require_memory(layout.bytes() + static_cast<double>(std::max(count > 1 ? full : 0, last)) +
                     static_cast<double>(std::ranges::max(lengths)),
                 "loading " + layout.description(), "use a smaller volume or a machine with more memory");

  std::size_t next = 0;
  BlockSource values(layout.bytes(), [&] {
    const std::string block = source.read_text(lengths.at(next++));
    return expand(block, next == count ? last : full, framing.compressor);
  });
  return read_voxels(values, layout);
}

}  // namespace

Volume read_ascii(std::string_view text, VoxelLayout layout) {
  double count = 0;
  for (std::string_view rest = text; !take_word(rest).empty();) ++count;
  if (count != layout.value_count()) {
    throw InputError("{}: it has {:.16g} values, but the extent's {} need {:.16g}",
                     count < layout.value_count() ? "truncated or inconsistent" : "inconsistent", count,
                     layout.description(), layout.value_count());
  }
  layout.endian = std::endian::native;
  BlockSource values(layout.bytes(), [&] {
    return with_type(layout.type, [&]<class T>(T) {
      Array<std::byte> bytes(batch);
      std::size_t used = 0;
      for (std::string_view word; used < batch && !(word = take_word(text)).empty(); used += sizeof(T)) {
        const T value = parse_value<T>(word, layout.type);
        std::memcpy(&bytes[used], &value, sizeof value);
      }
      bytes.resize(used);
      return bytes;
    });
  });
  return read_voxels(values, layout);
}

Volume read_base64(std::string_view text, const Framing& framing, const VoxelLayout& layout) {
  const auto source = from_base64(text.size(), [&] {
    const std::string_view part = text.substr(0, batch);
    text.remove_prefix(part.size());
    return std::string(part);
  });
  return read_binary(*source, framing, layout);
}

Volume read_appended(FileSource& file, bool is_base64, const Framing& framing, const VoxelLayout& layout) {
  if (!is_base64) return read_binary(file, framing, layout);
  const auto next_text = [&] { return file.read_text(std::min<std::uint64_t>(file.left(), batch)); };
  return read_binary(*from_base64(file.left(), next_text), framing, layout);
}

}  // namespace diffdvr::vti
