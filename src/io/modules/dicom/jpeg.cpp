// Grey JPEG with Huffman codes, by ITU-T T.81: the markers of annex B, the blocks of F.2.2 and the lossless mode of H.
#include <algorithm>
#include <array>

#include "bytes.hpp"
#include "codecs.hpp"

namespace diffdvr {
namespace {

constexpr const char* what = "JPEG stream";

enum Marker {
  baseline = 0xc0,
  progressive = 0xc2,
  lossless = 0xc3,
  huffman_tables = 0xc4,
  first_restart = 0xd0,
  start_of_image = 0xd8,
  start_of_scan = 0xda,
  quantization_tables = 0xdb,
  restart_interval = 0xdd,
};

void require(bool is_sound, const char* fault) {
  if (!is_sound) throw Refusal{std::string("damaged: its JPEG stream ") + fault};
}

/// For any 16 bits, the length of the code that they start with, and its symbol. The length is 0 if there is none.
struct Code {
  std::uint8_t length = 0, symbol = 0;
};
using HuffmanTable = std::vector<Code>;

struct Header {
  int process = 0, precision = 0;
  std::size_t interval = 0;  ///< blocks or samples between restarts; 0 for no restarts
  std::array<HuffmanTable, 4> dc_tables, ac_tables;
  int dc_table = 0, ac_table = 0, predictor = 0, point_transform = 0;
  std::string needed = "\xff\xd8";  ///< the segments that decoding needs
};

void read_tables(ByteCursor segment, Header& header) {
  while (!segment.rest().empty()) {
    const int place = segment.byte();
    require((place & ~0x13) == 0, "has a bad Huffman table");
    HuffmanTable& table = (place < 16 ? header.dc_tables : header.ac_tables)[place & 3];
    table.clear();
    ByteCursor counts(segment.take(16), what);
    for (std::uint8_t length = 1; length <= 16; ++length) {
      for (const char symbol : segment.take(counts.byte())) {
        table.insert(table.end(), 1 << (16 - length), {length, static_cast<std::uint8_t>(symbol)});
        require(table.size() <= 1 << 16, "has a bad Huffman table");
      }
    }
    table.resize(1 << 16);
  }
}

void read_frame_header(int marker, ByteCursor segment, const FrameSize& size, Header& header) {
  if (marker > lossless) throw Refusal{"its JPEG stream is hierarchical or arithmetic, which is not read"};
  require(header.process == 0, "has two frame headers");
  header.process = marker;
  header.precision = segment.byte();
  const std::size_t rows = segment.big_u16(), columns = segment.big_u16();
  require_grey_frame("JPEG", {columns, rows}, segment.byte(), size);
  require(marker == lossless ? header.precision >= 2 && header.precision <= 16
                             : header.precision == 8 || header.precision == 12,
          "has a bad precision");
}

void read_scan_header(ByteCursor segment, Header& header) {
  require(header.process != 0 && segment.byte() == 1, "has a bad scan header");
  segment.byte();  // the component's number
  const int tables = segment.byte();
  require((tables & ~0x33) == 0, "has a bad scan header");
  header.dc_table = tables >> 4;
  header.ac_table = tables & 3;
  header.predictor = segment.byte();
  segment.byte();  // the last coefficient
  header.point_transform = segment.byte() & 15;
}

/// Up to the first scan's codes.
Header read_header(ByteCursor& stream, const FrameSize& size) {
  require(stream.big_u16() == (0xff00 | start_of_image), "does not start as one");
  Header header;
  for (int marker = 0; marker != start_of_scan;) {
    stream.take(stream.rest().find('\xff'));
    while ((marker = stream.byte()) == 0xff) {
    }
    const std::string_view from_length = stream.rest();
    const int length = stream.big_u16();
    require(length >= 2, "has a bad segment");
    const ByteCursor segment(stream.take(length - 2), what);
    if (marker == huffman_tables) {
      read_tables(segment, header);
    } else if (marker >= baseline && marker < first_restart) {
      read_frame_header(marker, segment, size, header);
    } else if (marker == restart_interval) {
      header.interval = ByteCursor(segment).big_u16();
    } else if (marker == start_of_scan) {
      read_scan_header(segment, header);
    } else if (marker != quantization_tables) {
      continue;
    }
    header.needed.append({'\xff', static_cast<char>(marker)}).append(from_length.substr(0, length));
  }
  return header;
}

/// The codes from one restart to the next.
class Interval {
 public:
  /// Takes the bytes up to the next marker, and that marker if it is the restart of this `number`.
  Interval(ByteCursor& stream, std::size_t number) {
    while (!stream.rest().empty()) {
      bytes_ += stream.take(std::min(stream.rest().find('\xff'), stream.rest().size()));
      const std::size_t after = stream.rest().find_first_not_of('\xff');
      if (after == std::string_view::npos) break;
      const auto marker = static_cast<std::uint8_t>(stream.rest()[after]);
      if (marker == 0 || marker == first_restart + number % 8) stream.take(after + 1);
      if (marker != 0) break;
      bytes_ += '\xff';
    }
    bits_ = 8 * bytes_.size();
    bytes_.append(3, '\0');  // so that `peek` may look past the end
  }

  int take(int count) {
    const int value = peek() >> (16 - count);
    at_ += count;
    if (at_ > bits_) throw Refusal{"truncated or damaged: its JPEG stream ends before the last pixel"};
    return value;
  }

  int symbol(const HuffmanTable& table) {
    const Code code = table[peek()];
    require(code.length > 0, "has a code that is in no table");
    take(code.length);
    return code.symbol;
  }

  /// T.81, table H.2.
  int difference(const HuffmanTable& table) {
    const int bits = symbol(table);
    require(bits <= 16, "has a bad Huffman table");
    if (bits == 0 || bits == 16) return bits == 0 ? 0 : 32768;
    const int value = take(bits);
    return value >> (bits - 1) == 1 ? value : value + 1 - (1 << bits);
  }

  void require_end() const {
    require(bytes_.find_first_not_of(std::string_view("\0\xff", 2), (at_ + 7) / 8) == std::string::npos,
            "goes on after the last pixel");
  }

 private:
  int peek() const {
    const auto byte = [&](std::size_t i) { return static_cast<std::uint8_t>(bytes_[at_ / 8 + i]); };
    return (byte(0) << 16 | byte(1) << 8 | byte(2)) >> (8 - at_ % 8) & 0xffff;
  }

  std::string bytes_;
  std::size_t at_ = 0, bits_ = 0;
};

/// T.81, table H.1.
int predict(int predictor, int left, int above, int corner) {
  switch (predictor) {
    case 1: return left;
    case 2: return above;
    case 3: return corner;
    case 4: return left + above - corner;
    case 5: return left + ((above - corner) >> 1);
    case 6: return above + ((left - corner) >> 1);
    default: return (left + above) >> 1;
  }
}

void decode_rows(Interval& codes, const Header& header, std::size_t columns, std::size_t rows, std::uint32_t* samples) {
  for (std::size_t y = 0, i = 0; y < rows; ++y) {
    for (std::size_t x = 0; x < columns; ++x, ++i) {
      const auto back = [&](std::size_t by) { return static_cast<int>(samples[i - by]); };
      const int guess = i == 0   ? 1 << (header.precision - header.point_transform - 1)
                        : y == 0 ? back(1)
                        : x == 0 ? back(columns)
                                 : predict(header.predictor, back(1), back(columns), back(columns + 1));
      samples[i] = (guess + codes.difference(header.dc_tables[header.dc_table])) & 0xffff;
    }
  }
}

std::vector<std::uint32_t> decode_lossless(ByteCursor stream, const Header& header, const FrameSize& size) {
  require(header.predictor >= 1 && header.predictor <= 7 && header.point_transform < header.precision &&
              header.interval % size.columns == 0 && !header.dc_tables[header.dc_table].empty(),
          "has a bad scan header");
  std::vector<std::uint32_t> samples(size.area());
  const std::size_t rows = header.interval > 0 ? header.interval / size.columns : size.rows;
  for (std::size_t y = 0; y < size.rows; y += rows) {
    Interval codes(stream, y / rows);
    decode_rows(codes, header, size.columns, std::min(rows, size.rows - y), &samples[y * size.columns]);
    codes.require_end();
  }
  for (std::uint32_t& sample : samples) sample = sample << header.point_transform & 0xffff;
  return samples;
}

void skip_block(Interval& codes, const Header& header) {
  constexpr int sixteen_zeros = 0xf0;
  codes.difference(header.dc_tables[header.dc_table]);
  for (int coefficient = 1; coefficient < 64; ++coefficient) {
    const int symbol = codes.symbol(header.ac_tables[header.ac_table]);
    if ((symbol & 15) == 0 && symbol != sixteen_zeros) return;
    coefficient += symbol >> 4;
    require(coefficient < 64, "has a block of more than 64 coefficients");
    codes.take(symbol & 15);
  }
}

void check_blocks(ByteCursor stream, const Header& header, const FrameSize& size) {
  require(!header.dc_tables[header.dc_table].empty() && !header.ac_tables[header.ac_table].empty(),
          "lacks a Huffman table");
  const std::size_t blocks = (size.columns + 7) / 8 * ((size.rows + 7) / 8);
  const std::size_t each = header.interval > 0 ? header.interval : blocks;
  for (std::size_t first = 0; first < blocks; first += each) {
    Interval codes(stream, first / each);
    for (std::size_t block = first; block < std::min(first + each, blocks); ++block) skip_block(codes, header);
    codes.require_end();
  }
}

}  // namespace

CheckedJpeg check_jpeg(std::string_view stream, const FrameSize& size) {
  ByteCursor cursor(stream, what);
  const Header header = read_header(cursor, size);
  if (header.process == lossless) return {{decode_lossless(cursor, header, size), header.precision}};
  // DICOM has retired progressive JPEG, so its many scans are left to libjpeg.
  if (header.process != progressive) check_blocks(cursor, header, size);
  return {{.precision = header.precision}, header.needed + std::string(cursor.rest()) + "\xff\xd9"};
}

}  // namespace diffdvr
