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

std::vector<Record> dicom_frames(const fs::path& path) {
  if (!starts_as_dicom(path)) {
    throw InputError("{}it is not a DICOM file, which has \"DICM\" after {} bytes",
                     fs::file_size(path) < preamble + 4 ? "truncated, or " : "", preamble);
  }
  const auto describe = DIFFDVR_FUNCTION(itk_module(), diffdvr_dicom_header);
  return ask([&](const DiffdvrAnswer* answer) { describe(path.string().c_str(), answer); });
}

VoxelLayout dicom_layout(const Record& frame, std::int64_t count) {
  using enum ScalarType;
  const std::string colours = frame.text("PhotometricInterpretation");
  if (frame.number("SamplesPerPixel", 1) != 1 || !(colours.empty() || colours.starts_with("MONOCHROME")))
    throw InputError("it is in colour ({}); only grey DICOM images are read", colours);
  const double bits = frame.number("BitsAllocated");
  if (bits != 8 && bits != 16 && bits != 32)
    throw InputError("its BitsAllocated is {}; DICOM images of 8, 16 and 32 bits are read", bits);
  const bool is_signed = frame.number("PixelRepresentation") == 1;
  const ScalarType type = bits == 8    ? (is_signed ? i8 : u8)
                          : bits == 16 ? (is_signed ? i16 : u16)
                          : is_signed  ? i32
                                       : u32;
  const auto side = [&](const char* keyword) { return static_cast<std::int64_t>(frame.number(keyword)); };
  return {.size = {side("Columns"), side("Rows"), count}, .type = type, .endian = std::endian::native};
}

void read_dicom_pixels(const fs::path& path, std::span<std::byte> bytes) {
  const auto decode = DIFFDVR_FUNCTION(itk_module(), diffdvr_dicom_pixels);
  ask([&](const DiffdvrAnswer* answer) { decode(path.string().c_str(), bytes.data(), bytes.size(), answer); });
}

}  // namespace diffdvr
