#include <metaImage.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <map>
#include <mutex>
#include <sstream>

#include "answer.hpp"
#include "header_numbers.hpp"
#include "itk_module.h"

namespace diffdvr {
namespace {

/// Takes what is written to a stream while it lives.
class Capture {
 public:
  explicit Capture(std::ostream& stream) : stream_(stream), before_(stream.rdbuf(&text_)) {}
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() { stream_.rdbuf(before_); }

  std::string text() const { return text_.str(); }

 private:
  std::stringbuf text_;
  std::ostream& stream_;
  std::streambuf* before_;
};

/// Leaves the stream where it was.
void check_numbers(std::ifstream& stream) {
  const std::streampos start = stream.tellg();
  // Each key has the number of axes to this power of numbers. MetaIO allows any text after those.
  const std::map<std::string, int> powers{{"NDims", 0},
                                          {"HeaderSize", 0},
                                          {"ElementNumberOfChannels", 0},
                                          {"ElementToIntensityFunctionSlope", 0},
                                          {"ElementToIntensityFunctionOffset", 0},
                                          {"DimSize", 1},
                                          {"ElementSpacing", 1},
                                          {"ElementSize", 1},
                                          {"Offset", 1},
                                          {"Position", 1},
                                          {"Origin", 1},
                                          {"CenterOfRotation", 1},
                                          {"TransformMatrix", 2},
                                          {"Rotation", 2},
                                          {"Orientation", 2}};
  std::size_t rank = 3;
  for (std::string line, key; key != "ElementDataFile" && std::getline(stream, line) && !stream.eof();) {
    const std::size_t end = line.find_first_of("=:");
    if (end == std::string::npos || !(std::istringstream(line.substr(0, end)) >> key) || !powers.contains(key))
      continue;
    const std::string text = line.substr(end + 1);
    const int power = powers.at(key);
    require_numbers(key, text,
                    power == 0   ? 1
                    : power == 1 ? rank
                                 : rank * rank,
                    [](const std::string&) { return false; });
    if (key == "NDims") std::istringstream(text) >> rank;
  }
  stream.clear();
  stream.seekg(start);
}

void read_header(MetaImage& image, std::ifstream& stream) {
  std::string start(3, '\0');
  stream.read(start.data(), 3);
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF"))
    throw Refusal{"its header is UTF-16 text; save it as ASCII or UTF-8"};
  stream.clear();
  if (start != "\xEF\xBB\xBF") stream.seekg(0);
  check_numbers(stream);

  static std::mutex terminal;
  const std::scoped_lock lock(terminal);
  const Capture errors(std::cerr), notes(std::cout);
  if (image.ReadStream(0, &stream, false)) return;
  for (const std::string key : {"NDims", "DimSize", "ElementType", "ElementDataFile"}) {
    if (errors.text().find(key) == std::string::npos) continue;
    throw Refusal{"truncated, or not a MetaImage header: it lacks " + key +
                  ", or the line before it lacks a number; NDims, DimSize and ElementType are needed, and "
                  "ElementDataFile comes last"};
  }
  throw Refusal{"truncated, or not a MetaImage header, which has lines such as \"NDims = 3\""};
}

const char* type_name(MET_ValueEnumType type) {
  switch (type) {
    case MET_CHAR: return "i8";
    case MET_UCHAR: return "u8";
    case MET_SHORT: return "i16";
    case MET_USHORT: return "u16";
    case MET_INT:
    case MET_LONG: return "i32";
    case MET_UINT:
    case MET_ULONG: return "u32";
    case MET_LONG_LONG: return "i64";
    case MET_ULONG_LONG: return "u64";
    case MET_FLOAT: return "f32";
    case MET_DOUBLE: return "f64";
    default: throw Refusal{"its ElementType is not that of one number, such as MET_UCHAR, MET_SHORT or MET_FLOAT"};
  }
}

void describe_data(const MetaImage& image, std::ifstream& stream, const Answer& answer) {
  answer.add("type", type_name(image.ElementType()));
  answer.add("endian", image.BinaryDataByteOrderMSB() ? "big" : "little");
  answer.add("encoding", image.CompressedData() ? "deflate" : image.BinaryData() ? "raw" : "text");
  const std::string data = image.ElementDataFileName();
  if (data.empty()) throw Refusal{"truncated, or its header is wrong: ElementDataFile names no file"};
  const bool is_local = data == "LOCAL" || data == "Local" || data == "local";
  stream.clear();
  // HeaderSize counts from the start of the data's file, before any decompression.
  if (image.HeaderSize() > 0) answer.add_numbers("offset", image.HeaderSize());
  if (image.HeaderSize() < 0) answer.add_numbers("byte_skip", image.HeaderSize());
  if (image.HeaderSize() <= 0 && is_local) answer.add_numbers("offset", std::streamoff(stream.tellg()));
  if (!is_local) answer.add("data", data);
  for (std::string line; data.starts_with("LIST") && std::getline(stream, line);) {
    line.erase(line.find_last_not_of(" \t\r") + 1);
    if (!line.empty()) answer.add("listed", line);
  }
}

void describe_grid(const MetaImage& image, Answer& answer) {
  const int rank = image.NDims();
  if (rank >= 3) answer.add_numbers("origin", image.Position(0), image.Position(1), image.Position(2));
  if (rank >= 3 && image.AnatomicalOrientation(0) != MET_ORIENTATION_UNKNOWN) answer.add("anatomical", "yes");
  answer.add("unit", image.DistanceUnitsName());
  answer.next_record();
  answer.add_numbers("size", image.ElementNumberOfChannels());
  answer.add("role", "ElementNumberOfChannels");
  for (int axis = 0; axis < rank; ++axis) {
    answer.next_record();
    answer.add_numbers("size", image.DimSize(axis));
    answer.add("role", "space");
    const auto step = [&](int i) { return image.TransformMatrix(axis, i) * image.ElementSpacing(axis); };
    if (rank >= 3) answer.add_numbers("step", step(0), step(1), step(2));
  }
}

void describe(const char* path, Answer& answer) {
  std::ifstream stream(path, std::ios::binary);
  MetaImage image;
  read_header(image, stream);
  describe_data(image, stream, answer);
  if (image.Modality() == MET_MOD_CT) answer.add("modality", "CT");
  if (image.Modality() == MET_MOD_MR) answer.add("modality", "MR");
  if (image.Modality() == MET_MOD_NM) answer.add("modality", "NM");
  if (image.Modality() == MET_MOD_US) answer.add("modality", "US");
  answer.add_numbers("slope", image.ElementToIntensityFunctionSlope());
  answer.add_numbers("intercept", image.ElementToIntensityFunctionOffset());
  describe_grid(image, answer);
}

}  // namespace
}  // namespace diffdvr

void diffdvr_metaimage_header(const char* path, const DiffdvrAnswer* answer) {
  diffdvr::answer_with(answer, [&](diffdvr::Answer& each) { diffdvr::describe(path, each); });
}
