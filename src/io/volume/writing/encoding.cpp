#include "io/volume/writing/encoding.hpp"

#include <zlib.h>

#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "io/stream/scalar_type.hpp"

namespace diffdvr {
namespace {

bool is_whole(double value) { return value == std::floor(value); }
double magnitude_of(const Range& values) { return std::max(std::abs(values.low), std::abs(values.high)); }

/// Values that came as floats stay floats, whatever they happen to be.
bool has_whole_values(const Volume& volume, const VolumeStatistics& found) {
  if (volume.file_type >= ScalarType::f32 || found.not_finite > 0 || magnitude_of(found.values) > 0x1p53) return false;
  const auto* floats = std::get_if<Array<float>>(&volume.voxels);
  return is_whole(volume.slope) && is_whole(volume.intercept) &&
         (floats == nullptr || std::ranges::all_of(*floats, is_whole));
}

bool holds(ScalarType type, const Range& values) {
  return with_type(type, [&]<class T>(T) {
    return std::is_integral_v<T> && values.low >= static_cast<double>(std::numeric_limits<T>::lowest()) &&
           values.high <= static_cast<double>(std::numeric_limits<T>::max());
  });
}

std::optional<ScalarType> integer_type(ScalarType own, std::span<const ScalarType> types, const Range& values) {
  if (std::ranges::count(types, own) > 0 && holds(own, values)) return own;
  const auto found = std::ranges::find_if(types, [&](ScalarType type) { return holds(type, values); });
  return found == types.end() ? std::nullopt : std::optional(*found);
}

/// The stored integers with their scale. Signed ones were shifted when read, which may have left an intercept that no
/// float holds; so this looks for the shift back that a float holds best.
Encoding scaled_encoding(const Volume& volume, const Range& values) {
  const bool is_byte = std::holds_alternative<Array<std::uint8_t>>(volume.voxels);
  Encoding best{is_byte ? ScalarType::u8 : ScalarType::u16, volume.slope, volume.intercept};
  if (volume.file_type != (is_byte ? ScalarType::i8 : ScalarType::i16)) return best;
  const auto rank = [](double intercept) {
    return std::pair(std::abs(static_cast<float>(intercept) - intercept), std::abs(intercept));
  };
  const int half = is_byte ? 128 : 32768;
  const double greatest = std::round(((volume.slope > 0 ? values.high : values.low) - volume.intercept) / volume.slope);
  for (int shift = -half; shift + greatest < half; ++shift) {
    const double intercept = volume.intercept - shift * volume.slope;
    if (shift == -half || rank(intercept) < rank(best.intercept)) best = {volume.file_type, volume.slope, intercept};
  }
  return best;
}

/// Whether f32 tells apart what the volume does.
bool fits_floats(const Volume& volume, const Range& values, bool whole) {
  const bool is_float = std::holds_alternative<Array<float>>(volume.voxels);
  const double magnitude = magnitude_of(values);
  if ((is_float && volume.slope == 1 && volume.intercept == 0) || magnitude == 0) return true;
  const double detail = whole ? 1 : is_float ? (values.high - values.low) * 0x1p-20 : std::abs(volume.slope) / 16;
  return magnitude * 0x1p-24 <= detail && magnitude >= 0x1p-100 && magnitude <= std::numeric_limits<float>::max();
}

template <class To, class From>
void send_run(const Writing& writing, const From* values, std::size_t count, std::size_t stride, const ByteSink& sink) {
  const Encoding& encoding = writing.encoding;
  const double slope = writing.volume.slope / encoding.slope;
  const double offset = (writing.volume.intercept - encoding.intercept) / encoding.slope;
  Array<To> piece;
  for (std::size_t done = 0; done < count; done += piece.size()) {
    piece.resize(std::min(count - done, Writing::piece_bytes / sizeof(To)));
    for (std::size_t i = 0; i < piece.size(); ++i) {
      const double number = offset + slope * values[(done + i) * stride];
      piece[i] = static_cast<To>(std::is_integral_v<To> ? std::nearbyint(number) : number);
    }
    if (encoding.endian != std::endian::native) std::ranges::transform(piece, piece.begin(), swap_bytes<To>);
    sink({reinterpret_cast<const char*>(piece.data()), piece.size() * sizeof(To)});
  }
}

void send(const Writing& writing, std::size_t first, std::size_t count, std::size_t stride, const ByteSink& sink) {
  if (writing.streamed != nullptr) {
    Array<float> part;
    for (std::size_t done = 0, length = 0; done < count; done += length) {
      length = std::min(count - done, 16 * Writing::piece_bytes);
      part.resize((length - 1) * stride + 1);
      writing.streamed->read(static_cast<std::int64_t>(first + done * stride), part);
      send_run<float>(writing, part.data(), length, stride, sink);
    }
    return;
  }
  const auto send_from = [&](const auto& values) {
    with_type(writing.encoding.type, [&]<class To>(To) { send_run<To>(writing, &values[first], count, stride, sink); });
  };
  std::visit(send_from, writing.volume.voxels);
}

}  // namespace

Encoding choose_encoding(const Volume& volume, std::span<const ScalarType> types, bool has_scale,
                         std::vector<std::string>& warnings) {
  if (volume.has_colors()) return {};
  const VolumeStatistics found = statistics(volume);
  const Range& values = found.values;
  const bool is_narrow = !std::holds_alternative<Array<float>>(volume.voxels), whole = has_whole_values(volume, found);
  const bool was_wide = volume.file_type >= ScalarType::u32 && volume.file_type != ScalarType::f32;
  const double stored_magnitude =
      magnitude_of({values.low - volume.intercept, values.high - volume.intercept}) / std::abs(volume.slope);
  if (!is_narrow && was_wide && (volume.file_type == ScalarType::f64 || stored_magnitude >= 0x1p24))
    warnings.push_back(fmt::format("the source's {} values are kept to about 7 digits", scalar_name(volume.file_type)));

  if (has_scale && is_narrow && (volume.slope != 1 || !whole) && std::isnormal(static_cast<float>(volume.slope)))
    return scaled_encoding(volume, values);
  if (const auto type = integer_type(volume.file_type, types, values); type && whole) return {*type};
  const bool fits = fits_floats(volume, values, whole);
  const ScalarType type = fits || std::ranges::count(types, ScalarType::f64) == 0 ? ScalarType::f32 : ScalarType::f64;
  if (!fits && type == ScalarType::f32) {
    warnings.push_back(
        fmt::format("this format's f32 loses detail in values from {} to {}; .nrrd, .nii and .vti keep it", values.low,
                    values.high));
  } else if (whole && types.size() > 1) {
    warnings.push_back(fmt::format("this format has no integers for {} to {}, so the values are written as {}",
                                   values.low, values.high, scalar_name(type)));
  } else if (is_narrow && types.size() > 1) {
    warnings.push_back(
        fmt::format("this format holds no slope or intercept, so they are applied, and the values are written as {}",
                    scalar_name(type)));
  }
  return {type};
}

std::uint64_t Writing::bytes() const { return product(volume.size) * volume.channels * scalar_bytes(encoding.type); }

Range Writing::values() const {
  if (streamed == nullptr) return statistics(volume).values;
  const auto [low, high] = std::minmax({volume.intercept + volume.slope * streamed->values.low,
                                        volume.intercept + volume.slope * streamed->values.high});
  return {low, high};
}

void Writing::send_values(const ByteSink& sink) const {
  send(*this, 0, product(volume.size) * volume.channels, 1, sink);
}

void Writing::send_slices(const ByteSink& sink, int channel, std::int64_t first, std::int64_t count) const {
  const std::int64_t area = volume.size.x * volume.size.y;
  send(*this, first * area * volume.channels + channel, count * area, volume.channels, sink);
}

void send_gzipped(const ByteSink& sink, const ByteProducer& produce) {
  constexpr int level = 3, window_with_gzip_frame = 15 + 16, memory_level = 8;
  z_stream stream{};
  if (deflateInit2(&stream, level, Z_DEFLATED, window_with_gzip_frame, memory_level, Z_DEFAULT_STRATEGY) != Z_OK)
    throw MachineError("out of memory");
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, deflateEnd);
  std::string packed(Writing::piece_bytes, '\0');
  const auto pass = [&](std::string_view bytes, int flush) {
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream.avail_in = bytes.size();
    do {
      stream.next_out = reinterpret_cast<Bytef*>(packed.data());
      stream.avail_out = packed.size();
      deflate(&stream, flush);
      sink({packed.data(), packed.size() - stream.avail_out});
    } while (stream.avail_out == 0);
  };
  produce([&](std::string_view bytes) { pass(bytes, Z_NO_FLUSH); });
  pass({}, Z_FINISH);
}

}  // namespace diffdvr
