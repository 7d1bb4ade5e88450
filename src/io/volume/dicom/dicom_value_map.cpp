#include "io/volume/dicom/dicom_value_map.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace diffdvr {
namespace {

using Piece = DicomValueMap::Piece;

constexpr double words = 0x10000;

Piece rescaling(const DicomAttributes& slice) {
  const Piece line{.slope = slice.number("DoseGridScaling", slice.number("RescaleSlope", 1)),
                   .intercept = slice.number("RescaleIntercept")};
  if (std::isfinite(line.slope) && std::isfinite(line.intercept)) return line;
  throw InputError("it scales its values by {:g} and adds {:g}, which leaves nothing of them", line.slope,
                   line.intercept);
}

/// Nothing if it has fewer entries than it says.
std::optional<Piece> modality_lut(const DicomAttributes& slice) {
  const std::vector<double> descriptor = slice.numbers("LUTDescriptor");
  if (descriptor.size() != 3) return std::nullopt;
  const auto count = static_cast<std::size_t>(descriptor[0] == 0 ? words : descriptor[0]);
  const bool is_negative = slice.number("PixelRepresentation") == 1 && descriptor[1] >= words / 2;
  Piece lut{.table = slice.numbers("LUTData"), .table_start = descriptor[1] - (is_negative ? words : 0)};
  if (descriptor[2] <= 8 && lut.table.size() < count) {  // two entries to a word
    std::vector<double> bytes;
    for (const double word : lut.table) bytes.insert(bytes.end(), {std::fmod(word, 256), std::floor(word / 256)});
    lut.table = std::move(bytes);
  }
  if (lut.table.size() < count) return std::nullopt;
  lut.table.resize(count);
  return lut;
}

/// Nothing if it has neither a slope nor a whole table.
std::optional<Piece> real_world_piece(const std::string& text) {
  const std::vector<double> numbers = numbers_in(text);
  if (numbers.size() < 4) return std::nullopt;
  Piece piece{.stored = {numbers[0], numbers[1]}};
  // Some writers give 65535 as the last value of signed pixels too.
  if (piece.stored.high < piece.stored.low) piece.stored.high += words;
  if (std::isfinite(numbers[2]) && std::isfinite(numbers[3])) {
    piece.slope = numbers[2];
    piece.intercept = numbers[3];
    return piece;
  }
  piece.table.assign(numbers.begin() + 4, numbers.end());
  piece.table_start = piece.stored.low;
  const bool is_whole = static_cast<double>(piece.table.size()) > piece.stored.high - piece.stored.low;
  return is_whole && !piece.table.empty() ? std::optional(piece) : std::nullopt;
}

/// The first item, and those that go on with other values in its unit. The rest are alternatives to it.
std::vector<Piece> real_world_map(const DicomAttributes& slice) {
  const std::vector<std::string> items = slice.texts("RealWorldValueMap"), units = slice.texts("RealWorldValueUnit");
  std::vector<Piece> pieces;
  for (std::size_t i = 0; i < items.size(); ++i) {
    std::optional<Piece> piece = real_world_piece(items[i]);
    if (!piece || units.at(i) != units[0]) continue;
    const auto overlaps = [&](const Piece& other) {
      return other.stored.low <= piece->stored.high && piece->stored.low <= other.stored.high;
    };
    if (std::ranges::none_of(pieces, overlaps)) pieces.push_back(std::move(*piece));
  }
  return pieces;
}

/// A slope as text has fewer digits than the same one in binary.
bool are_one_line(const Piece& a, const Piece& b) {
  const auto are_close = [](double x, double y) { return std::abs(x - y) <= 1e-4 * std::abs(x); };
  return a.table.empty() && b.table.empty() && are_close(a.slope, b.slope) && are_close(a.intercept, b.intercept);
}

}  // namespace

bool is_rescaled(const DicomAttributes& slice) {
  return slice.has("ModalityLUTSequence") || rescaling(slice) != Piece{};
}

DicomValueMap::DicomValueMap(const DicomAttributes& slice, bool is_series_rescaled) {
  const std::optional<Piece> lut = slice.has("ModalityLUTSequence") ? modality_lut(slice) : std::nullopt;
  pieces_ = {lut ? *lut : rescaling(slice)};
  const std::size_t items = slice.texts("RealWorldValueMap").size();
  std::vector<Piece> real_world = real_world_map(slice);
  const std::string unit = slice.text("RealWorldValueUnit"), to_unit = unit.empty() ? "" : " to " + unit;
  if (slice.has("ModalityLUTSequence") && !lut) {
    warning_ = "its modality LUT is incomplete, and is not applied";
  } else if (items > 0 && real_world.empty()) {
    warning_ = "its real-world value map is incomplete, and is not applied";
  } else if (items > 0 && !is_series_rescaled) {
    if (real_world.size() < items)
      warning_ = fmt::format("of its real-world value maps, the first{} is applied", to_unit);
    pieces_ = std::move(real_world);
  } else if (items > 1 || (items == 1 && !are_one_line(real_world[0], pieces_[0]))) {
    warning_ = fmt::format("its values follow its {}; its real-world value map{} is not applied",
                           lut ? "modality LUT" : "slope and intercept", to_unit);
  }
}

double DicomValueMap::operator()(double stored) const {
  for (const Piece& piece : pieces_) {
    const bool is_inside = stored >= piece.stored.low && stored <= piece.stored.high;
    if (!is_inside) continue;
    if (piece.table.empty()) return piece.intercept + piece.slope * stored;
    const auto last = static_cast<double>(piece.table.size() - 1);
    return piece.table[static_cast<std::size_t>(std::clamp(stored - piece.table_start, 0.0, last))];
  }
  return std::numeric_limits<double>::quiet_NaN();
}

const Piece* DicomValueMap::line_over(const Range& stored) const {
  const auto found = std::ranges::find_if(pieces_, [&](const Piece& piece) {
    return piece.table.empty() && piece.stored.low <= stored.low && stored.high <= piece.stored.high;
  });
  return found == pieces_.end() ? nullptr : &*found;
}

}  // namespace diffdvr
