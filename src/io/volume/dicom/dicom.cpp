#include "io/volume/dicom/dicom.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <exception>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "io/stream/chunks.hpp"
#include "io/volume/dicom/dicom_file.hpp"
#include "io/volume/dicom/dicom_series.hpp"
#include "io/volume/reading.hpp"
#include "io/volume/volume_geometry.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

/// In parallel. Of several errors it throws the first file's, so that a run gives the same message each time.
void for_each_file(const std::vector<fs::path>& files, const fs::path& named,
                   const std::function<void(std::size_t)>& work) {
  constexpr std::size_t values_per_file = 1 << 18;
  std::vector<std::exception_ptr> errors(files.size());
  for_each_chunk(files.size(), values_per_file, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      try {
        files[i] == named ? work(i) : within(files[i].lexically_relative(named).string(), [&] { work(i); });
      } catch (const std::exception&) {
        errors[i] = std::current_exception();
      }
    }
  });
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

std::vector<DicomSlice> all_slices(const fs::path& path) {
  const bool is_folder = fs::is_directory(path);
  const std::vector<fs::path> files = is_folder ? dicom_files(path) : std::vector{path};
  if (files.empty()) throw InputError("it is a folder, and holds no DICOM files, nor PNG, TIFF or JPEG slices");
  itk_module();  // so that a missing module is not blamed on a file
  std::vector<std::vector<Record>> frames(files.size());
  for_each_file(files, path, [&](std::size_t i) { frames[i] = dicom_frames(files[i]); });
  std::vector<DicomSlice> slices;
  for (std::size_t i = 0; i < files.size(); ++i) {
    for (std::size_t frame = 0; frame < frames[i].size(); ++frame)
      slices.push_back({files[i], frame, frames[i].size(), std::move(frames[i][frame])});
  }
  if (slices.empty())
    throw InputError("it holds DICOM without images, such as a report or an index; name the folder of a series");
  return slices;
}

void require_volume(const std::vector<DicomSlice>& slices, const fs::path& path) {
  const Record& first = slices[0].attributes;
  const Size3 size = dicom_layout(first, 1).size;
  if (first.text("ImageType").find("MOSAIC") != std::string::npos)
    throw InputError("it is a Siemens mosaic, with many slices in one picture; convert it first, as by dcm2niix");
  if (slices.size() > 1) return;
  const std::string advice = path.has_parent_path() ? path.parent_path().string() : ".";
  throw InputError("it is one 2D image of {} x {} pixels; {}", size.x, size.y,
                   slices[0].file == path ? "if it is a slice of a series, name the series' folder: " + advice
                                          : "a volume needs two slices or more");
}

Volume read_stored_values(const std::vector<DicomSlice>& slices, const fs::path& named) {
  std::map<fs::path, std::vector<std::size_t>> slices_in;
  for (std::size_t i = 0; i < slices.size(); ++i) slices_in[slices[i].file].push_back(i);
  std::vector<fs::path> files;
  files.reserve(slices_in.size());
  for (const auto& [file, indices] : slices_in) files.push_back(file);

  const VoxelLayout layout = dicom_layout(slices[0].attributes, std::ssize(slices));
  // A file is held as stored, as decoded by GDCM, and as handed over.
  const double file_bytes = dicom_layout(slices[0].attributes, static_cast<std::int64_t>(slices[0].frames)).bytes();
  require_memory(layout.bytes() + 3 * file_bytes, "loading " + layout.description(), "use a machine with more memory");
  return fill_voxels(layout, [&](std::span<std::byte> bytes) {
    const std::size_t area = bytes.size() / slices.size();
    for_each_file(files, named, [&](std::size_t i) {
      const std::vector<std::size_t>& indices = slices_in.at(files[i]);
      const DicomSlice& first = slices[indices[0]];
      if (dicom_layout(first.attributes, 1).type != layout.type)
        throw InputError("one of it and {} has signed pixels, and the other not", slices[0].file.filename().string());
      Array<std::byte> frames(area * first.frames);
      read_dicom_pixels(files[i], frames);
      for (const std::size_t index : indices)
        std::memcpy(&bytes[index * area], &frames[slices[index].frame * area], area);
    });
  });
}

struct Scale {
  double slope, intercept;

  explicit Scale(const DicomSlice& slice)
      : slope(slice.attributes.number("DoseGridScaling", slice.attributes.number("RescaleSlope", 1))),
        intercept(slice.attributes.number("RescaleIntercept")) {}
  double operator()(double stored) const { return intercept + slope * stored; }
  bool operator==(const Scale&) const = default;
};

std::optional<Range> padding(const DicomSlice& slice) {
  if (!slice.attributes.has("PixelPaddingValue")) return std::nullopt;
  const double value = slice.attributes.number("PixelPaddingValue");
  const double a = Scale(slice)(value), b = Scale(slice)(slice.attributes.number("PixelPaddingRangeLimit", value));
  return Range{std::min(a, b), std::max(a, b)};
}

/// Rounded positions stay within a tenth of a gap of their even places; one missing slice moves some by a third or
/// more.
bool are_even(const std::vector<double>& heights) {
  const double gap = (heights.back() - heights.front()) / static_cast<double>(heights.size() - 1);
  for (std::size_t i = 0; i < heights.size(); ++i) {
    if (std::abs(heights[i] - heights.front() - gap * static_cast<double>(i)) > gap / 10) return false;
  }
  return true;
}

/// Even heights over the same span, about as fine as the finest gap, with a warning.
std::vector<double> even_out(DicomStack& stack, std::vector<double> heights) {
  const std::size_t last = heights.size() - 1;
  const double low = heights.front(), whole = heights.back() - low;
  std::vector<double> gaps(last);
  for (std::size_t i = 0; i < last; ++i) gaps[i] = heights[i + 1] - heights[i];
  const std::size_t widest = std::ranges::max_element(gaps) - gaps.begin();
  std::ranges::sort(gaps);
  const double steps = std::round(whole / std::max(gaps.front(), gaps[last / 2] / 4));
  const Size3 size = dicom_layout(stack.slices[0].attributes, 1).size;
  const std::string uneven =
      fmt::format("its {} slices are unevenly spaced, {:.4g} to {:.4g} mm apart (most between {:g} and {:g} mm)",
                  last + 1, gaps.front(), gaps.back(), heights[widest], heights[widest + 1]);
  require_memory((steps + 1) * static_cast<double>(product(size)) * sizeof(float), uneven + ", and evening them out",
                 "remove the slices that lie apart");
  stack.warnings.push_back(fmt::format("{}, so some may be missing; {} even slices, {:.4g} mm apart, are interpolated",
                                       uneven, steps + 1, whole / steps));
  heights.resize(static_cast<std::size_t>(steps) + 1);
  for (std::size_t i = 0; i < heights.size(); ++i) heights[i] = low + whole * static_cast<double>(i) / steps;
  return heights;
}

/// Physical values in floats, at `heights`, linear between the stack's slices.
void resample(Volume& volume, const DicomStack& stack, const std::vector<double>& heights) {
  const std::size_t area = volume.size.x * volume.size.y;
  require_memory(static_cast<double>(area * heights.size() * sizeof(float)), "rescaling its slices one by one",
                 "use a machine with more memory");
  Array<float> values(area * heights.size());
  const auto blend = [&](const auto& stored, std::size_t z) {
    std::size_t below = 0;
    while (below + 2 < stack.slices.size() && stack.height(below + 1) <= heights[z]) ++below;
    const double t = (heights[z] - stack.height(below)) / (stack.height(below + 1) - stack.height(below));
    const Scale lower(stack.slices[below]), upper(stack.slices[below + 1]);
    const auto at = [&](std::size_t index) { return volume.intercept + volume.slope * stored[index]; };
    for (std::size_t i = 0; i < area; ++i)
      values[z * area + i] =
          static_cast<float>(std::lerp(lower(at(below * area + i)), upper(at((below + 1) * area + i)), t));
  };
  for_each_chunk(heights.size(), area, [&](std::size_t begin, std::size_t end) {
    for (std::size_t z = begin; z < end; ++z) std::visit([&](const auto& stored) { blend(stored, z); }, volume.voxels);
  });
  volume.voxels = std::move(values);
  volume.size.z = std::ssize(heights);
  volume.slope = 1;
  volume.intercept = 0;
}

}  // namespace

Volume read_dicom(const VolumeFile& file) {
  std::vector<DicomSlice> series = chosen_series(file, all_slices(file.path));
  require_volume(series, file.path);
  DicomStack stack = stack_slices(file, std::move(series));
  std::vector<double> heights(stack.slices.size());
  for (std::size_t i = 0; i < heights.size(); ++i) heights[i] = stack.height(i);
  const bool is_even = are_even(heights);
  if (!is_even) heights = even_out(stack, heights);

  Volume volume = read_stored_values(stack.slices, file.path);
  const DicomSlice& first = stack.slices.front();
  const auto all_share = [&](auto property) {
    return std::ranges::all_of(stack.slices,
                               [&](const DicomSlice& slice) { return property(slice) == property(first); });
  };
  if (is_even && all_share([](const DicomSlice& slice) { return Scale(slice); })) {
    rescale(volume, Scale(first).slope, Scale(first).intercept);
  } else {
    resample(volume, stack, heights);
  }
  // With a tilted gantry, this is not along the normal.
  const Vec3d step = (stack.slices.back().position - first.position) * (1 / static_cast<double>(volume.size.z - 1));
  set_index_map(volume, {{stack.across, stack.down, step}, first.position});
  volume.length_unit = "mm";
  volume.is_anatomical = stack.is_placed;
  volume.modality = first.attributes.text("Modality");
  if (all_share(padding)) volume.padding = padding(first);
  if (first.attributes.has("ModalityLUTSequence")) stack.warnings.emplace_back("its modality LUT is not applied");
  std::ranges::move(stack.warnings, std::back_inserter(volume.warnings));
  return volume;
}

}  // namespace diffdvr
