// GDCM is called without ITK's GDCMImageIO, which widens rescaled values and gives no position for each frame.
#include <gdcmPixmapReader.h>
#include <gdcmSequenceOfFragments.h>
#include <gdcmSequenceOfItems.h>
#include <gdcmTrace.h>
#include <gdcmUIDs.h>
#include <gdcmVersion.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <mutex>
#include <optional>

#include "../answer.hpp"
#include "../itk_module.h"

namespace diffdvr {
namespace {

enum class Form { text, u16, u32, pixel, presence };

struct Attribute {
  const char* keyword;
  std::uint32_t tag;
  Form form = Form::text;
};

constexpr Attribute attributes[] = {
    {"ImageType", 0x00080008},
    {"SOPInstanceUID", 0x00080018},
    {"Modality", 0x00080060},
    {"SeriesDescription", 0x0008103e},
    {"SliceThickness", 0x00180050},
    {"EchoNumbers", 0x00180086},
    {"SpacingBetweenSlices", 0x00180088},
    {"TriggerTime", 0x00181060},
    {"FrameTime", 0x00181063},
    {"FrameTimeVector", 0x00181065, Form::presence},
    {"SeriesInstanceUID", 0x0020000e},
    {"SeriesNumber", 0x00200011},
    {"AcquisitionNumber", 0x00200012},
    {"InstanceNumber", 0x00200013},
    {"ImagePositionPatient", 0x00200032},
    {"ImageOrientationPatient", 0x00200037},
    {"TemporalPositionIdentifier", 0x00200100},
    {"TemporalPositionIndex", 0x00209128, Form::u32},
    {"SamplesPerPixel", 0x00280002, Form::u16},
    {"PhotometricInterpretation", 0x00280004},
    {"NumberOfFrames", 0x00280008},
    {"Rows", 0x00280010, Form::u16},
    {"Columns", 0x00280011, Form::u16},
    {"PixelSpacing", 0x00280030},
    {"BitsAllocated", 0x00280100, Form::u16},
    {"BitsStored", 0x00280101, Form::u16},
    {"PixelRepresentation", 0x00280103, Form::u16},
    {"PixelPaddingValue", 0x00280120, Form::pixel},
    {"PixelPaddingRangeLimit", 0x00280121, Form::pixel},
    {"RescaleIntercept", 0x00281052},
    {"RescaleSlope", 0x00281053},
    {"ModalityLUTSequence", 0x00283000, Form::presence},
    {"GridFrameOffsetVector", 0x3004000c},
    {"DoseGridScaling", 0x3004000e},
};
constexpr std::uint32_t pixel_data = 0x7fe00010, float_pixel_data = 0x7fe00008, double_pixel_data = 0x7fe00009;
constexpr std::uint32_t shared_groups = 0x52009229, frame_groups = 0x52009230, detectors = 0x00540022;
constexpr std::uint32_t bits_allocated = 0x00280100;

using Values = std::map<std::string, std::string>;

template <class T>
std::string number_in(const gdcm::ByteValue& value) {
  T number = 0;
  std::memcpy(&number, value.GetPointer(), std::min<std::size_t>(sizeof number, value.GetLength()));
  return std::to_string(number);
}

/// Trimmed, and with ? for all but printable ASCII, as a file may be in any character set.
std::string text_in(const gdcm::ByteValue& value) {
  std::string text(value.GetPointer(), value.GetLength());
  text.erase(text.find_last_not_of(std::string(" \0", 2)) + 1);
  text.erase(0, text.find_first_not_of(' '));
  std::ranges::replace_if(text, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return text;
}

void collect(const gdcm::DataSet& set, Values& values) {
  for (const auto& [keyword, number, form] : attributes) {
    const gdcm::Tag tag(number);
    if (!set.FindDataElement(tag) || set.GetDataElement(tag).IsEmpty()) continue;
    const gdcm::ByteValue* value = set.GetDataElement(tag).GetByteValue();
    if (form == Form::presence) values[keyword] = "yes";
    if (form == Form::presence || value == nullptr) continue;
    const bool is_signed = form == Form::pixel && values["PixelRepresentation"] == "1";
    values[keyword] = form == Form::text  ? text_in(*value)
                      : form == Form::u32 ? number_in<std::uint32_t>(*value)
                      : is_signed         ? number_in<std::int16_t>(*value)
                                          : number_in<std::uint16_t>(*value);
  }
}

std::vector<gdcm::DataSet> items(const gdcm::DataSet& set, const gdcm::Tag& tag) {
  std::vector<gdcm::DataSet> found;
  if (!set.FindDataElement(tag)) return found;
  const gdcm::SmartPointer<gdcm::SequenceOfItems> sequence = set.GetDataElement(tag).GetValueAsSQ();
  for (std::size_t i = 1; sequence && i <= sequence->GetNumberOfItems(); ++i)
    found.push_back(sequence->GetItem(i).GetNestedDataSet());
  return found;
}

/// The functional groups of pixel measures, frame content, position, orientation and rescaling.
void collect_groups(const gdcm::DataSet& groups, Values& values) {
  for (const std::uint32_t group : {0x00289110, 0x00209111, 0x00209113, 0x00209116, 0x00289145}) {
    for (const gdcm::DataSet& item : items(groups, gdcm::Tag(group))) collect(item, values);
  }
}

/// Stops GDCM where a file ends early. Left alone, it pads the pixels with zeros, or fails an assertion.
class WatchedFile final : public std::filebuf {
 public:
  WatchedFile(const char* path, const gdcm::FileMetaInformation& header) : header_(header) {
    open(path, std::ios::in | std::ios::binary);
  }
  bool has_ended() const { return has_ended_; }
  /// It ended within an element, not where the next tag would be.
  bool is_cut() const { return is_cut_; }

  /// Compressed pixels end with this mark. Newer GDCM stops short of it, in silence, at a fragment that is cut.
  bool has_just_read_delimiter() {
    std::string mark(8, '?');
    pubseekoff(-std::ssize(mark), std::ios::cur);
    std::filebuf::xsgetn(mark.data(), std::ssize(mark));
    return mark.starts_with("\xfe\xff\xdd\xe0");
  }

 private:
  std::streamsize xsgetn(char* bytes, std::streamsize count) override {
    const std::streamsize got = std::filebuf::xsgetn(bytes, count);
    // The inflater asks for whole blocks.
    if (got == count || header_.GetDataSetTransferSyntax() == gdcm::TransferSyntax::DeflatedExplicitVRLittleEndian)
      return got;
    is_cut_ = is_cut_ || got > 0 || count != sizeof pixel_data;
    has_ended_ = true;
    throw std::runtime_error("the file has ended");
  }

  const gdcm::FileMetaInformation& header_;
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

/// False for a file that is no image, such as a DICOMDIR or a report.
bool read_through_pixels(gdcm::Reader& reader, const char* path) {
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
  if (is_read && !file.has_ended() && set.FindDataElement(gdcm::Tag(pixel_data)) &&
      (set.GetDataElement(gdcm::Tag(pixel_data)).GetSequenceOfFragments() == nullptr || file.has_just_read_delimiter()))
    return true;
  if (set.FindDataElement(gdcm::Tag(float_pixel_data)) || set.FindDataElement(gdcm::Tag(double_pixel_data)))
    throw Refusal{"its pixels are floats, which are not read from DICOM; convert it to NIfTI or NRRD"};
  const bool is_image =
      set.IsEmpty() || set.FindDataElement(gdcm::Tag(bits_allocated)) || is_image_class(reader.GetFile().GetHeader());
  if (!is_image && !file.is_cut()) return false;
  throw Refusal{"truncated or damaged: it starts as DICOM, but its pixels are missing or incomplete"};
}

void describe(const char* path, Answer& answer) {
  silence_gdcm();
  gdcm::Reader reader;
  if (!read_through_pixels(reader, path)) return;
  const gdcm::DataSet& set = reader.GetFile().GetDataSet();
  Values common;
  for (const gdcm::DataSet& detector : items(set, gdcm::Tag(detectors))) collect(detector, common);
  collect(set, common);
  for (const gdcm::DataSet& groups : items(set, gdcm::Tag(shared_groups))) collect_groups(groups, common);

  const double frames = std::max(1.0, std::atof(common["NumberOfFrames"].c_str()));
  const auto number = [&](const char* keyword) { return std::atof(common[keyword].c_str()); };
  const double needed = frames * number("Rows") * number("Columns") * number("BitsAllocated") / 8;
  const gdcm::DataElement& pixels = set.GetDataElement(gdcm::Tag(pixel_data));
  const gdcm::ByteValue* plain = pixels.GetByteValue();
  const gdcm::SequenceOfFragments* fragments = pixels.GetSequenceOfFragments();
  if (needed == 0) throw Refusal{"damaged: it has pixels, but lacks Rows, Columns or BitsAllocated"};
  if (fragments != nullptr ? static_cast<double>(fragments->GetNumberOfFragments()) < frames
                           : plain == nullptr || static_cast<double>(plain->GetLength()) < needed)
    throw Refusal{"truncated, or its header is wrong: it has fewer pixels than Rows x Columns x NumberOfFrames"};

  const std::vector<gdcm::DataSet> each = items(set, gdcm::Tag(frame_groups));
  for (std::size_t frame = 0; frame < static_cast<std::size_t>(frames); ++frame, answer.next_record()) {
    Values values = common;
    if (frame < each.size()) collect_groups(each[frame], values);
    for (const auto& [keyword, text] : values) {
      if (!text.empty()) answer.add(keyword.c_str(), text);
    }
  }
}

/// GDCM's JPEG decoders print to `stderr`, even for a sound file. It leads nowhere while any of these lives; the
/// program's log has its own handle, so other threads' warnings still show.
class Hush {
 public:
  Hush() { change(1); }
  Hush(const Hush&) = delete;
  Hush& operator=(const Hush&) = delete;
  ~Hush() { change(-1); }

 private:
  static void change([[maybe_unused]] int by) {
#ifdef __GLIBC__  // elsewhere `stderr` may be no variable, and the messages show
    static std::mutex mutex;
    static std::FILE *const terminal = stderr, *const nowhere = std::fopen("/dev/null", "w");
    static int count = 0;
    const std::scoped_lock lock(mutex);
    count += by;
    stderr = count > 0 && nowhere != nullptr ? nowhere : terminal;
#endif
  }
};

/// `PixmapReader::Read` would go on past the pixels, and fail an assertion if the file is cut short there.
class Decoder final : public gdcm::PixmapReader {
 public:
  bool decode(char* pixels, std::uint64_t bytes) {
    std::optional<Hush> hush;
    const gdcm::TransferSyntax syntax = GetFile().GetHeader().GetDataSetTransferSyntax();
    if (syntax.IsEncapsulated()) hush.emplace();
    GetPixmap().SetTransferSyntax(syntax);
    gdcm::MediaStorage storage;
    storage.SetFromFile(GetFile());
    if (!gdcm::MediaStorage::IsImage(storage)) storage = gdcm::MediaStorage::SecondaryCaptureImageStorage;
    return ReadImage(storage) && GetPixmap().GetBufferLength() == bytes && GetPixmap().GetBuffer(pixels);
  }
};

void decode(const char* path, char* pixels, std::uint64_t bytes) {
  silence_gdcm();
  Decoder reader;
  if (read_through_pixels(reader, path) && reader.decode(pixels, bytes)) return;
  const char* syntax = reader.GetFile().GetHeader().GetDataSetTransferSyntax().GetString();
  throw Refusal{std::string("its pixels are damaged, or compressed in a way that GDCM cannot undo (transfer syntax ") +
                (syntax != nullptr ? syntax : "unknown") + ")"};
}

}  // namespace
}  // namespace diffdvr

void diffdvr_itk_versions(const DiffdvrAnswer* answer) {
  diffdvr::answer_with(answer, [](const diffdvr::Answer& each) {
    each.add("versions", std::string("ITK " DIFFDVR_ITK_VERSION ", GDCM ") + gdcm::Version::GetVersion());
  });
}

void diffdvr_dicom_header(const char* path, const DiffdvrAnswer* answer) {
  diffdvr::answer_with(answer, [&](diffdvr::Answer& each) { diffdvr::describe(path, each); });
}

void diffdvr_dicom_pixels(const char* path, void* pixels, uint64_t bytes, const DiffdvrAnswer* answer) {
  diffdvr::answer_with(answer, [&](diffdvr::Answer&) { diffdvr::decode(path, static_cast<char*>(pixels), bytes); });
}
