#include "io/slices.hpp"

#include <algorithm>

#include "core/memory.hpp"
#include "core/text.hpp"
#include "io/image_stack.hpp"
#include "io/voxels.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

bool is_slice_name(const fs::path& path) {
  const std::string ending = lower(path.extension().string());
  return !path.filename().string().starts_with('.') &&
         (ending == ".png" || ending == ".tif" || ending == ".tiff" || ending == ".jpg" || ending == ".jpeg");
}

}  // namespace

bool names_slices(const fs::path& path) {
  std::error_code error;
  return std::ranges::any_of(fs::directory_iterator(path, error), is_slice_name);
}

Volume read_slices(const VolumeFile& file) {
  ImageStack stack(image_files(file.path));
  Volume volume{.size = {stack.shape().width, stack.shape().height, static_cast<std::int64_t>(stack.size())}};
  require_grid(volume.size);
  require_memory(4.0 * static_cast<double>(product(volume.size)), "loading the slices", "use fewer");
  auto& values = volume.voxels.emplace<Array<float>>(product(volume.size));
  for (std::size_t z = 0; z < stack.size(); ++z)
    std::ranges::copy(stack.read(z), &values[z * stack.shape().pixel_count()]);
  return volume;
}

}  // namespace diffdvr
