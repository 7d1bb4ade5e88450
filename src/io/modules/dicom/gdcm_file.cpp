#include "gdcm_file.hpp"

#include <gdcmSequenceOfItems.h>
#include <gdcmTrace.h>
#include <gdcmUIDs.h>

#include <cstring>
#include <fstream>
#include <mutex>

#include "bytes.hpp"

namespace diffdvr {
namespace {

constexpr std::uint32_t transfer_syntax = 0x00020010, bits_allocated = 0x00280100;

constexpr std::string_view pixel_tag{"\xe0\x7f\x10\0", 4}, undefined_length = "\xff\xff\xff\xff";
constexpr std::string_view item_tag{"\xfe\xff\0\xe0", 4}, delimiter_tag = "\xfe\xff\xdd\xe0";

/// Stops GDCM where a file ends early, or where the element of its pixels is damaged. Left alone, it pads the pixels
/// with zeros, or parses the file again under other rules until an assertion fails.
class WatchedFile final : public std::filebuf {
 public:
  WatchedFile(const char* path, const gdcm::FileMetaInformation& header) : header_(header) {
    open(path, std::ios::in | std::ios::binary);
  }
  bool has_ended() const { return has_ended_; }
  /// It ended within an element, not where the next tag would be.
  bool is_cut() const { return is_cut_; }

 private:
  std::streamsize xsgetn(char* bytes, std::streamsize count) override {
    if (is_cut_) stop();
    const std::streamsize got = std::filebuf::xsgetn(bytes, count);
    // The inflater asks for whole blocks.
    if (header_.GetDataSetTransferSyntax() == gdcm::TransferSyntax::DeflatedExplicitVRLittleEndian) return got;
    const std::string_view word(bytes, got);
    if (word == pixel_tag) pixels_at_ = place() - got;
    is_cut_ = got == count ? word == undefined_length && !has_sound_fragments() : got > 0 || count != sizeof pixel_data;
    if (got < count || is_cut_) stop();
    return got;
  }

  pos_type seekoff(off_type offset, std::ios::seekdir from, std::ios::openmode mode) override {
    return watched(std::filebuf::seekoff(offset, from, mode));
  }
  pos_type seekpos(pos_type to, std::ios::openmode mode) override { return watched(std::filebuf::seekpos(to, mode)); }
  pos_type watched(pos_type to) {
    is_cut_ = is_cut_ || (to != pos_type(-1) && to < pixels_at_);
    return to;
  }

  [[noreturn]] void stop() {
    has_ended_ = true;
    throw std::runtime_error("the file has ended");
  }

  off_type place() { return std::filebuf::seekoff(0, std::ios::cur); }

  /// Eight bytes, or none.
  std::string bytes_at(off_type at) {
    std::string bytes(8, '\0');
    const bool is_whole = std::filebuf::seekpos(at) == at && std::filebuf::xsgetn(bytes.data(), 8) == 8;
    return is_whole ? bytes : "";
  }

  /// After an undefined length: unless that is a sequence's, whole fragments of pixels and a delimiter must follow.
  bool has_sound_fragments() {
    const off_type start = place();
    const std::string element = bytes_at(start - 12);
    const bool is_pixels = element.starts_with(pixel_tag);
    const bool is_bytes = element.ends_with(std::string("OB\0\0", 4)) || element.ends_with(std::string("OW\0\0", 4));
    std::string item = is_pixels ? bytes_at(start) : "";
    for (off_type at = start; item.starts_with(item_tag); item = bytes_at(at))
      at += 8 + static_cast<off_type>(ByteCursor(std::string_view(item).substr(4), "").little_u32());
    std::filebuf::seekpos(start);
    return is_pixels ? item.starts_with(delimiter_tag) : !is_bytes;
  }

  const gdcm::FileMetaInformation& header_;
  off_type pixels_at_ = 0;
  bool has_ended_ = false, is_cut_ = false;
};

void silence_gdcm() {
  static std::once_flag once;
  std::call_once(once, [] {
    gdcm::Trace::WarningOff();
    gdcm::Trace::ErrorOff();
  });
}

bool is_image_class(const gdcm::FileMetaInformation& header) {
  gdcm::UIDs uid;
  return uid.SetFromUID(header.GetMediaStorageAsString().c_str()) && uid.GetName() != nullptr &&
         std::strstr(uid.GetName(), "Image Storage") != nullptr;
}

void require_known_syntax(const gdcm::FileMetaInformation& header) {
  const std::string_view bytes = bytes_of(header, transfer_syntax);
  const std::string uid(bytes.substr(0, bytes.find_first_not_of("0123456789.")));
  if (!uid.empty() && gdcm::TransferSyntax::GetTSType(uid.c_str()) == gdcm::TransferSyntax::TS_END)
    throw Refusal{"its transfer syntax, " + uid + ", is not read; decompress it first"};
}

}  // namespace

bool read_through_pixels(gdcm::Reader& reader, const char* path) {
  silence_gdcm();
  WatchedFile file(path, reader.GetFile().GetHeader());
  std::istream stream(&file);
  stream.exceptions(std::ios::badbit);
  reader.SetStream(stream);
  bool is_read = false;
  try {
    is_read = reader.ReadUpToTag(gdcm::Tag(pixel_data));
  } catch (const std::runtime_error&) {
    is_read = false;
  }
  const gdcm::DataSet& set = reader.GetFile().GetDataSet();
  const auto has = [&](std::uint32_t tag) { return set.FindDataElement(gdcm::Tag(tag)); };
  if (is_read && !file.has_ended() && has(pixel_data)) return true;
  // Floats come before the place of other pixels, so such a file is read to its end.
  if (!file.is_cut() && (has(float_pixel_data) || has(double_pixel_data))) return true;
  const bool is_image = set.IsEmpty() || has(bits_allocated) || is_image_class(reader.GetFile().GetHeader());
  if (!is_image && !file.is_cut()) return false;
  if (!file.has_ended()) require_known_syntax(reader.GetFile().GetHeader());
  throw Refusal{"truncated or damaged: it starts as DICOM, but its pixels are missing or incomplete"};
}

std::string_view bytes_of(const gdcm::DataElement& element) {
  const gdcm::ByteValue* value = element.IsEmpty() ? nullptr : element.GetByteValue();
  return value == nullptr ? std::string_view() : std::string_view(value->GetPointer(), value->GetLength());
}

std::string_view bytes_of(const gdcm::DataSet& set, std::uint32_t tag) {
  return set.FindDataElement(gdcm::Tag(tag)) ? bytes_of(set.GetDataElement(gdcm::Tag(tag))) : std::string_view();
}

std::vector<gdcm::DataSet> items(const gdcm::DataSet& set, std::uint32_t tag) {
  std::vector<gdcm::DataSet> found;
  if (!set.FindDataElement(gdcm::Tag(tag))) return found;
  const gdcm::SmartPointer<gdcm::SequenceOfItems> sequence = set.GetDataElement(gdcm::Tag(tag)).GetValueAsSQ();
  for (std::size_t i = 1; sequence && i <= sequence->GetNumberOfItems(); ++i)
    found.push_back(sequence->GetItem(i).GetNestedDataSet());
  return found;
}

}  // namespace diffdvr
