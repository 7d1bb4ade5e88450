#include "io/volume/dicom/dicom_file.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/modules/itk_module.h"
#include "io/stream/file.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t preamble = 128;

bool starts_as_dicom(const fs::path& path) {
  std::string start(preamble + 4, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  if (start.ends_with("DICM")) return true;
  // Older files start at once with an early element of group 2 or 8, and have the UIDs of its class soon after.
  return (start[0] == 2 || start[0] == 8) && start[1] == 0 && start[3] == 0 &&
         start.find("1.2.840.10008") != std::string::npos;
}

Module module_for(const fs::path& path) {
  if (starts_as_dicom(path)) return itk_module();
  throw InputError("{}it is not a DICOM file, which has \"DICM\" after {} bytes",
                   fs::file_size(path) < preamble + 4 ? "truncated, or " : "", preamble);
}

ScalarType pixel_type(const DicomAttributes& frame) {
  using enum ScalarType;
  const double bits = frame.number("BitsAllocated");
  const bool is_signed = frame.number("PixelRepresentation") == 1;
  if (frame.has("FloatPixelData")) return bits == 32 ? f32 : f64;
  if (bits == 1) return u8;
  if (bits == 8) return is_signed ? i8 : u8;
  if (bits == 16) return is_signed ? i16 : u16;
  if (bits == 32) return is_signed ? i32 : u32;
  throw InputError("its BitsAllocated is {}; DICOM integers of 1, 8, 16 and 32 bits are read", bits);
}

}  // namespace

bool is_dicom_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && (ending_of(path) == ".dcm" || starts_as_dicom(path));
}

std::vector<fs::path> dicom_files(const fs::path& folder, int depth) {
  std::vector<fs::path> files, folders;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().filename().string().starts_with('.')) continue;
    if (entry.is_directory(ignored)) folders.push_back(entry.path());
    if (lower(entry.path().filename().string()) != "dicomdir" && is_dicom_file(entry.path()))
      files.push_back(entry.path());
  }
  if (files.empty() && depth > 0) {
    for (const fs::path& below : folders) std::ranges::move(dicom_files(below, depth - 1), std::back_inserter(files));
  }
  std::ranges::sort(files);
  return files;
}

DicomFile::DicomFile(const fs::path& path) : module_(module_for(path)) {
  const auto open = DIFFDVR_FUNCTION(module_, diffdvr_dicom_open);
  const auto close = DIFFDVR_FUNCTION(module_, diffdvr_dicom_close);
  DiffdvrDicom* opened = nullptr;
  ask([&](const DiffdvrAnswer* answer) { opened = open(path.string().c_str(), answer); });
  file_.reset(opened, close);
}

std::vector<DicomAttributes> DicomFile::frames() const {
  if (!file_) return {};
  const auto describe = DIFFDVR_FUNCTION(module_, diffdvr_dicom_header);
  std::vector<Record> records = ask([&](const DiffdvrAnswer* answer) { describe(file_.get(), answer); });
  const auto common = std::make_shared<const Record>(std::move(records.at(0)));
  std::vector<DicomAttributes> frames;
  for (std::size_t i = 1; i < records.size(); ++i) frames.emplace_back(common, std::move(records[i]));
  return frames;
}

void DicomFile::read_frame(std::size_t frame, std::span<std::byte> bytes) const {
  if (!file_) throw InputError("it changed while it was read, and holds no image");
  const auto decode = DIFFDVR_FUNCTION(module_, diffdvr_dicom_frame);
  ask([&](const DiffdvrAnswer* answer) { decode(file_.get(), frame, bytes.data(), bytes.size(), answer); });
}

VoxelLayout dicom_layout(const DicomAttributes& frame, std::int64_t count) {
  const std::string colours = frame.text("PhotometricInterpretation");
  // A label map's palette only says how to draw its labels.
  const bool is_grey = colours.empty() || colours.starts_with("MONOCHROME") || frame.has("SegmentationType");
  if (frame.number("SamplesPerPixel", 1) != 1 || !is_grey)
    throw InputError("it is in colour ({}); only grey DICOM images are read", colours);
  const auto side = [&](const char* keyword) { return static_cast<std::int64_t>(frame.number(keyword)); };
  return {.size = {side("Columns"), side("Rows"), count}, .type = pixel_type(frame), .endian = std::endian::native};
}

}  // namespace diffdvr
