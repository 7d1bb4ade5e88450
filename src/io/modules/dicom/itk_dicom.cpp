// GDCM is called without ITK's GDCMImageIO, which widens rescaled values and gives no position for each frame.
#include <gdcmVersion.h>

#include <memory>
#include <optional>

#include "../itk_module.h"
#include "attributes.hpp"

struct DiffdvrDicom {
  gdcm::Reader reader;
  std::optional<diffdvr::Pixels> pixels;
};

void diffdvr_itk_versions(const DiffdvrAnswer* answer) {
  diffdvr::answer_with(answer, [](const diffdvr::Answer& each) {
    each.add("versions", std::string("ITK " DIFFDVR_ITK_VERSION ", GDCM ") + gdcm::Version::GetVersion());
  });
}

DiffdvrDicom* diffdvr_dicom_open(const char* path, const DiffdvrAnswer* answer) {
  DiffdvrDicom* opened = nullptr;
  diffdvr::answer_with(answer, [&](const diffdvr::Answer&) {
    auto file = std::make_unique<DiffdvrDicom>();
    if (!diffdvr::read_through_pixels(file->reader, path)) return;
    file->pixels.emplace(file->reader.GetFile());
    opened = file.release();
  });
  return opened;
}

void diffdvr_dicom_close(DiffdvrDicom* file) { delete file; }

void diffdvr_dicom_header(const DiffdvrDicom* file, const DiffdvrAnswer* answer) {
  diffdvr::answer_with(answer, [&](diffdvr::Answer& each) {
    diffdvr::describe_attributes(file->reader.GetFile().GetDataSet(), *file->pixels, each);
  });
}

void diffdvr_dicom_frame(const DiffdvrDicom* file, uint64_t frame, void* pixels, uint64_t bytes,
                         const DiffdvrAnswer* answer) {
  diffdvr::answer_with(
      answer, [&](const diffdvr::Answer&) { file->pixels->decode(frame, {static_cast<char*>(pixels), bytes}); });
}
