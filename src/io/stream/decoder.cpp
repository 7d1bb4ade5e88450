#include "io/stream/decoder.hpp"

#include <bzlib.h>
#include <fmt/format.h>
#include <zlib.h>

#include <cctype>
#include <cerrno>
#include <cmath>
#include <vector>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/number.hpp"
#include "io/stream/scalar_type.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

class Raw final : public Decoder {
 public:
  Raw(const fs::path& path, std::uint64_t offset) : file_(path) { file_.skip(offset); }

  void require(double bytes, std::string_view what) const override { file_.require(bytes, what); }
  void skip(std::uint64_t bytes) override { file_.skip(bytes); }
  std::uint64_t finish() override {
    const std::uint64_t left = file_.left();
    // Editors end a file with a line break.
    return left <= 2 && file_.read_text(left).find_first_not_of("\r\n") == std::string::npos ? 0 : left;
  }

 private:
  std::size_t read_some(std::span<std::byte> bytes) override {
    bytes = bytes.first(std::min<std::uint64_t>(bytes.size(), file_.left()));
    file_.read(bytes);
    return bytes.size();
  }

  FileSource file_;
};

class Buffered : public Decoder {
 public:
  /// One stored byte gives at most `expansion`.
  Buffered(const fs::path& path, std::uint64_t offset, double expansion) : file_(path), expansion_(expansion) {
    file_.skip(offset);
    stored_ = file_.left();
  }

  void require(double bytes, std::string_view what) const final {
    if (bytes <= static_cast<double>(stored_ + 1) * expansion_) return;
    throw InputError("truncated, or its header is wrong: {} bytes cannot hold {}", stored_, what);
  }

 protected:
  /// The stored bytes that come next; none at the end of the file.
  std::span<char> pending() {
    if (used_ == buffer_.size()) {
      buffer_ = file_.read_text(std::min<std::uint64_t>(buffer_bytes, file_.left()));
      used_ = 0;
    }
    return std::span(buffer_).subspan(used_);
  }
  void consume(std::size_t bytes) { used_ += bytes; }

 private:
  FileSource file_;
  double expansion_;
  std::uint64_t stored_ = 0;
  std::string buffer_;
  std::size_t used_ = 0;
};

struct Deflate {
  using Stream = z_stream;
  static constexpr double expansion = 1032;
  static constexpr char first_byte = '\x1f';
  static constexpr int ok = Z_OK, end = Z_STREAM_END, no_progress = Z_BUF_ERROR;
  static int start(Stream* stream) { return inflateInit2(stream, MAX_WBITS + 32); }  // 32 takes either header
  static int step(Stream* stream) { return inflate(stream, Z_NO_FLUSH); }
  static void stop(Stream* stream) { inflateEnd(stream); }
};

struct Bzip2 {
  using Stream = bz_stream;
  static constexpr double expansion = 2e6;
  static constexpr char first_byte = 'B';
  static constexpr int ok = BZ_OK, end = BZ_STREAM_END, no_progress = BZ_OK;
  static int start(Stream* stream) { return BZ2_bzDecompressInit(stream, 0, 0); }
  static int step(Stream* stream) { return BZ2_bzDecompress(stream); }
  static void stop(Stream* stream) { BZ2_bzDecompressEnd(stream); }
};

template <class Codec>
class Compressed final : public Buffered {
 public:
  Compressed(const fs::path& path, std::uint64_t offset) : Buffered(path, offset, Codec::expansion) { start(); }
  ~Compressed() override { Codec::stop(&stream_); }

 private:
  void start() {
    if (Codec::start(&stream_) != Codec::ok) throw MachineError("out of memory");
  }

  std::size_t read_some(std::span<std::byte> bytes) override {
    const auto room = static_cast<unsigned>(std::min(bytes.size(), longest_read));
    while (true) {
      const std::span<char> input = pending();
      if (has_ended_) {
        // Parallel compressors write one stream after another.
        if (input.empty() || input[0] != Codec::first_byte) return 0;
        Codec::stop(&stream_);
        start();
      }
      stream_.next_in = reinterpret_cast<decltype(stream_.next_out)>(input.data());
      stream_.avail_in = input.size();
      stream_.next_out = reinterpret_cast<decltype(stream_.next_out)>(bytes.data());
      stream_.avail_out = room;
      const int status = Codec::step(&stream_);
      consume(input.size() - stream_.avail_in);
      has_ended_ = status == Codec::end;
      if (!has_ended_ && status != Codec::ok && status != Codec::no_progress)
        throw InputError("damaged: the compressed data does not decompress, or fails its checksum");
      if (stream_.avail_out < room) return room - stream_.avail_out;
      if (input.empty() && !has_ended_) throw InputError("truncated: the compressed data breaks off");
    }
  }

  typename Codec::Stream stream_{};
  bool has_ended_ = false;
};

class Gzip final : public Decoder {
 public:
  explicit Gzip(const fs::path& path) : file_(gzopen(path.string().c_str(), "rb"), gzclose) {
    if (!file_) throw InputError("cannot read it: {}", std::generic_category().message(errno));
    gzbuffer(file_.get(), buffer_bytes);
    size_ = fs::file_size(path);
  }

  void require(double bytes, std::string_view what) const override {
    require_expansion(bytes, what, size_, Deflate::expansion);
  }

 private:
  std::size_t read_some(std::span<std::byte> bytes) override {
    const int count = gzread(file_.get(), bytes.data(), static_cast<unsigned>(std::min(bytes.size(), longest_read)));
    int status = Z_OK;
    gzerror(file_.get(), &status);
    switch (status) {
      case Z_OK: return count;
      case Z_BUF_ERROR: throw InputError("truncated: the gzip data breaks off after {} bytes", size_);
      case Z_ERRNO: throw MachineError("cannot read it: {}", std::generic_category().message(errno));
      case Z_MEM_ERROR: throw MachineError("out of memory");
      default: throw InputError("damaged: the gzip data does not decompress, or fails its checksum");
    }
  }

  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::uint64_t size_ = 0;
};

class Text final : public Buffered {
 public:
  Text(const fs::path& path, std::uint64_t offset, ScalarType type, bool is_hex)
      : Buffered(path, offset, static_cast<double>(scalar_bytes(type)) / 2),
        type_(type),
        width_(scalar_bytes(type)),
        is_hex_(is_hex) {}

 private:
  bool next_word() {
    const std::size_t longest = is_hex_ ? 2 : 400;
    word_.clear();
    for (std::span<char> input; word_.size() < longest && !(input = pending()).empty();) {
      consume(1);
      const bool is_gap = std::isspace(static_cast<unsigned char>(input[0])) != 0 || input[0] == ',';
      if (!is_gap) word_ += input[0];
      if (is_gap && !word_.empty()) break;
    }
    return !word_.empty();
  }

  [[noreturn]] void refuse() {
    if (pending().empty()) throw InputError("truncated: its last value is {:?}", word_.substr(0, 20));
    throw InputError("it has {:?} among its values, which is no number of the header's type", word_.substr(0, 20));
  }

  template <class T, class... Base>
  T parse(Base... base) {
    const std::optional<T> value = to_number<T>(word_, base...);
    if (!value) refuse();
    return *value;
  }

  std::uint64_t bits() {
    if (is_hex_) return parse<std::uint8_t>(16);
    if (type_ == ScalarType::u64) return parse<std::uint64_t>();
    if (type_ == ScalarType::i64) return parse<std::int64_t>();
    const auto value = parse<double>();
    if (type_ == ScalarType::f64) return std::bit_cast<std::uint64_t>(value);
    if (type_ == ScalarType::f32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
    const double count = std::ldexp(1, 8 * static_cast<int>(width_));
    const bool is_signed = type_ == ScalarType::i8 || type_ == ScalarType::i16 || type_ == ScalarType::i32;
    const double least = is_signed ? -count / 2 : 0;
    if (value != std::floor(value) || value < least || value >= least + count) refuse();
    return static_cast<std::int64_t>(value);
  }

  std::size_t read_some(std::span<std::byte> bytes) override {
    std::size_t done = 0;
    for (; done < bytes.size(); ++done, --left_, value_ >>= 8) {
      if (left_ == 0) {
        if (!next_word()) break;
        value_ = bits();
        left_ = width_;
      }
      bytes[done] = static_cast<std::byte>(value_);
    }
    return done;
  }

  ScalarType type_;
  std::size_t width_;
  bool is_hex_;
  std::string word_;
  std::uint64_t value_ = 0;
  std::size_t left_ = 0;  ///< bytes of `value_`
};

}  // namespace

std::unique_ptr<Decoder> Decoder::open(const fs::path& path, std::uint64_t offset, Coding encoding, ScalarType type) {
  switch (encoding) {
    case Coding::text: return std::make_unique<Text>(path, offset, type, false);
    case Coding::hex: return std::make_unique<Text>(path, offset, ScalarType::u8, true);
    case Coding::deflate: return std::make_unique<Compressed<Deflate>>(path, offset);
    case Coding::bzip2: return std::make_unique<Compressed<Bzip2>>(path, offset);
    case Coding::raw: break;
  }
  return std::make_unique<Raw>(path, offset);
}

bool starts_as_gzip(const fs::path& path) {
  FileSource file(path);
  return file.left() >= 2 && file.read_text(2) == "\x1f\x8b";
}

std::unique_ptr<Decoder> Decoder::open_gzip(const fs::path& path) {
  if (starts_as_gzip(path)) return std::make_unique<Gzip>(path);
  return std::make_unique<Raw>(path, 0);
}

void Decoder::read(std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    const std::size_t count = read_some(bytes);
    if (count == 0)
      throw InputError("truncated: the data ends at least {} early", format_bytes(static_cast<double>(bytes.size())));
    bytes = bytes.subspan(count);
  }
}

std::uint64_t Decoder::finish() {
  std::vector<std::byte> buffer(buffer_bytes);
  std::uint64_t left = 0;
  while (const std::size_t count = read_some(buffer)) left += count;
  return left;
}

}  // namespace diffdvr
