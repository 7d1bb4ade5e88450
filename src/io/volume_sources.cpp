#include "io/volume_sources.hpp"

#include "io/dicom_file.hpp"
#include "io/nrrd_metaimage.hpp"

namespace diffdvr {

std::vector<std::filesystem::path> volume_sources(const std::filesystem::path& path) {
  std::error_code ignored;
  std::vector files = std::filesystem::is_directory(path, ignored) ? dicom_files(path) : detached_files(path);
  files.insert(files.begin(), path);
  return files;
}

}  // namespace diffdvr
