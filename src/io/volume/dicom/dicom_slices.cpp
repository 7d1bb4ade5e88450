#include "io/volume/dicom/dicom_slices.hpp"

#include <algorithm>
#include <cstring>
#include <exception>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "io/stream/chunks.hpp"
#include "io/volume/reading/reading.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

using Work = std::function<void(std::size_t)>;
/// For each frame of a file that is needed, the slices in it.
using SlicesByFrame = std::map<std::size_t, std::vector<std::size_t>>;

/// Of several errors it throws the first item's, so that a run gives the same message each time.
void in_parallel(std::size_t count, const Work& work) {
  constexpr std::size_t values_per_item = 1 << 18;
  std::vector<std::exception_ptr> errors(count);
  for_each_chunk(count, values_per_item, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      try {
        work(i);
      } catch (const std::exception&) {
        errors[i] = std::current_exception();
      }
    }
  });
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

void for_each_file(const std::vector<fs::path>& files, const fs::path& named, const Work& work) {
  in_parallel(files.size(), [&](std::size_t i) {
    files[i] == named ? work(i) : within(files[i].lexically_relative(named).string(), [&] { work(i); });
  });
}

void read_frame(const DicomFile& file, const DicomSlices& slices, const std::vector<std::size_t>& indices,
                const SliceReader::Use& use) {
  const DicomSlice& first = slices[indices[0]];
  const VoxelLayout layout = dicom_layout(first.attributes, 1);
  if (layout.type != dicom_layout(slices[0].attributes, 1).type)
    throw InputError("its pixels and those of {} differ in sign or type", slices[0].file.filename().string());
  const std::size_t width = scalar_bytes(layout.type), row = layout.size.x * width, area = row * layout.size.y;
  Array<std::byte> frame(first.tile ? first.tile->frame_columns * first.tile->frame_rows * width : area);
  file.read_frame(first.frame, frame);
  if (!first.tile) return use(indices[0], frame);
  Array<std::byte> pixels(area);
  for (const std::size_t index : indices) {
    const DicomSlice::Tile& tile = *slices[index].tile;
    for (std::int64_t y = 0; y < layout.size.y; ++y)
      std::memcpy(&pixels[y * row], &frame[(tile.first + y * tile.frame_columns) * width], row);
    use(index, pixels);
  }
}

}  // namespace

std::string DicomSlice::name() const {
  const std::string name = file.filename().string();
  return frames == 1 ? name : fmt::format("frame {} of {}", frame, name);
}

DicomSlices find_slices(const fs::path& path) {
  const std::vector<fs::path> files = fs::is_directory(path) ? dicom_files(path) : std::vector{path};
  if (files.empty()) throw InputError("it is a folder, and holds no DICOM files, nor PNG, TIFF or JPEG slices");
  itk_module();  // so that a missing module is not blamed on a file
  std::vector<std::vector<DicomAttributes>> frames(files.size());
  for_each_file(files, path, [&](std::size_t i) { frames[i] = DicomFile(files[i]).frames(); });
  DicomSlices slices;
  for (std::size_t i = 0; i < files.size(); ++i) {
    for (std::size_t frame = 0; frame < frames[i].size(); ++frame)
      slices.push_back({files[i], frame, frames[i].size(), std::move(frames[i][frame])});
  }
  if (slices.empty())
    throw InputError("it holds DICOM without images, such as a report or an index; name the folder of a series");
  return slices;
}

void SliceReader::read(const DicomSlices& slices, const Use& use) {
  std::map<fs::path, SlicesByFrame> needed;
  for (std::size_t i = 0; i < slices.size(); ++i) needed[slices[i].file][slices[i].frame].push_back(i);
  std::vector<fs::path> files;
  double spare_memory = keeps_files_ ? available_memory() / 4 : 0;
  for (const auto& [path, frames] : needed) {
    files.push_back(path);
    if (!keeps_files_ || kept_.contains(path) || frames.size() == slices[frames.begin()->second[0]].frames) continue;
    std::error_code ignored;
    spare_memory -= static_cast<double>(fs::file_size(path, ignored));
    if (spare_memory > 0) kept_[path];
  }
  for_each_file(files, named_, [&](std::size_t i) {
    std::optional<DicomFile> passing;
    const auto kept = kept_.find(files[i]);
    std::optional<DicomFile>& file = kept != kept_.end() ? kept->second : passing;
    if (!file) file.emplace(files[i]);
    std::vector<std::vector<std::size_t>> frames;
    for (const auto& [frame, indices] : needed.at(files[i])) frames.push_back(indices);
    in_parallel(frames.size(), [&](std::size_t k) { read_frame(*file, slices, frames[k], use); });
  });
}

Volume SliceReader::read_volume(const DicomSlices& slices) {
  const VoxelLayout layout = dicom_layout(slices[0].attributes, std::ssize(slices));
  std::error_code error;
  const std::uintmax_t file_bytes = fs::file_size(slices[0].file, error);
  require_memory(layout.bytes() + (error || kept_.contains(slices[0].file) ? 0 : static_cast<double>(file_bytes)),
                 "loading " + layout.description(), "use a machine with more memory");
  return fill_voxels(layout, [&](std::span<std::byte> bytes) {
    read(slices, [&](std::size_t index, std::span<const std::byte> pixels) {
      std::ranges::copy(pixels, &bytes[index * pixels.size()]);
    });
  });
}

}  // namespace diffdvr
