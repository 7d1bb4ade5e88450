#include "io/volume/nrrd/nrrd_metaimage.hpp"

#include <fmt/ranges.h>

#include <sstream>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/modules/itk_module.h"
#include "io/modules/records.hpp"
#include "io/stream/file.hpp"
#include "io/volume/meaning.hpp"
#include "io/volume/nrrd/stored_voxels.hpp"
#include "io/volume/reading/reading.hpp"
#include "io/volume/volume_geometry.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

std::vector<Record> read_header(const fs::path& path, bool is_nrrd) {
  const Module itk = itk_module();
  const auto read =
      is_nrrd ? DIFFDVR_FUNCTION(itk, diffdvr_nrrd_header) : DIFFDVR_FUNCTION(itk, diffdvr_metaimage_header);
  return ask([&](const DiffdvrAnswer* answer) { read(path.string().c_str(), answer); });
}

/// For "slice.%03d 1 93 1"; none if `data` is a plain name.
std::vector<std::string> numbered_names(const std::string& data) {
  constexpr std::int64_t most = 1 << 20;
  const std::size_t gap = data.find(' ', data.find('%'));
  if (gap == std::string::npos) return {};
  const std::string pattern = data.substr(0, gap);
  std::istringstream numbers(data.substr(gap));
  int first = 0, last = 0, step = 0;
  if (!with_number(pattern, 0) || !(numbers >> first >> last)) return {};
  if (!(numbers >> step)) step = 1;
  const std::int64_t count = step == 0 ? 0 : (std::int64_t{last} - first) / step + 1;
  if (count < 1 || count > most)
    throw InputError("its data files run from {} to {} in steps of {}; there should be 1 to {}", first, last, step,
                     most);
  std::vector<std::string> names(count);
  for (std::int64_t i = 0; i < count; ++i) names[i] = *with_number(pattern, first + i * step);
  return names;
}

/// As in ITK, a data file may have been gzipped after its header was written.
fs::path or_gzipped(const fs::path& named) {
  std::error_code ignored;
  for (const char* ending : {"", ".gz", ".Z"}) {
    if (fs::path path = fs::path(named) += ending; fs::exists(path, ignored)) return path;
  }
  return named;
}

/// Then what the header says of the file holds for its unpacked bytes.
void notice_gzip(StoredVoxels& stored) {
  const auto is_gzipped = [](const fs::path& path) {
    std::error_code ignored;
    return (ending_of(path) == ".gz" || ending_of(path) == ".z") && fs::is_regular_file(path, ignored) &&
           starts_as_gzip(path);
  };
  if (stored.encoding != Coding::raw || stored.line_skip != 0 || !std::ranges::all_of(stored.files, is_gzipped)) return;
  stored.encoding = Coding::deflate;
  stored.byte_skip += std::exchange(stored.offset, 0);
}

std::vector<fs::path> data_files(const fs::path& path, const Record& header) {
  if (!header.has("data")) return {path};
  std::vector<std::string> names = header.has("listed") ? header.texts("listed") : numbered_names(header.text("data"));
  if (names.empty()) names = {header.text("data")};
  std::vector<fs::path> files;
  for (std::string& name : names) {
    std::ranges::replace(name, '\\', '/');
    files.push_back(or_gzipped(path.parent_path() / (name.starts_with("./") ? name.substr(2) : name)));
  }
  return files;
}

Coding encoding(const std::string& name) {
  constexpr std::array names{"raw", "text", "hex", "deflate", "bzip2"};
  return static_cast<Coding>(std::find(names.begin(), names.end(), name) - names.begin());
}

std::int64_t whole(const Record& record, const char* name) {
  return static_cast<std::int64_t>(std::clamp(record.number(name), -0x1p62, 0x1p62));
}

/// Sets the size and the time steps, as which a voxel's several values count too. Returns the axes of space.
std::vector<Record> sort_axes(std::span<const Record> axes, const VolumeFile& file, StoredVoxels& stored) {
  std::vector<Record> space;
  std::vector<std::int64_t> sizes;
  int others = 0;
  for (const Record& axis : axes) {
    const std::int64_t size = whole(axis, "size");
    const std::string role = axis.text("role");
    if (size < 1) throw InputError("its header gives a size of {}; a volume has at least 2 voxels a side", size);
    if (role == "space" && space.size() < 3) {
      stored.layout.size[static_cast<int>(space.size())] = size;
      space.push_back(axis);
      sizes.push_back(size);
    } else if (&axis == axes.data() && role == "RGBA-color" && stored.layout.type >= ScalarType::f32) {
      stored.layout.channels = 4;  // pre-shaded, as `write_nrrd` saves it
    } else if (size > 1) {
      if (role != "space" && role != "time" && !file.frame)
        refuse_components(size, role, "a NRRD axis of kind RGBA-color");
      stored.frames = size;
      stored.frame_axis = static_cast<int>(space.size());
      ++others;
    }
  }
  if (space.size() < 3) {
    throw InputError("it is {}D, of size {}{}; a volume has three axes of space", space.size(), fmt::join(sizes, " x "),
                     others > 0 ? ", over time" : "");
  }
  if (others > 1) throw InputError("it is {}D; a volume has three axes, and perhaps time as a fourth", 3 + others);
  return space;
}

Vec3d vector_or(const Record& record, const char* name, const Vec3d& fallback) {
  const std::vector<double> v = record.numbers(name);
  return v.size() == 3 ? Vec3d{v[0], v[1], v[2]} : fallback;
}

Volume read_described(const VolumeFile& file, const std::vector<Record>& records) {
  const Record& header = records.at(0);
  const VoxelLayout layout{.type = header.type(),
                           .endian = header.text("endian") == "big" ? std::endian::big : std::endian::little};
  StoredVoxels stored{.layout = layout,
                      .encoding = encoding(header.text("encoding")),
                      .files = data_files(file.path, header),
                      .offset = whole(header, "offset"),
                      .line_skip = whole(header, "line_skip"),
                      .byte_skip = whole(header, "byte_skip")};
  notice_gzip(stored);
  const std::vector<Record> space = sort_axes(std::span(records).subspan(1), file, stored);
  Volume volume = read_stored(file, stored);

  std::array<Vec3d, 3> steps = volume.directions;
  for (int axis = 0; axis < 3; ++axis) steps[axis] = vector_or(space[axis], "step", steps[axis]);
  std::vector<std::string> units = header.texts("unit");
  units.resize(3, header.text("unit"));
  set_index_map(volume, {steps, vector_or(header, "origin", {})}, {units[0], units[1], units[2]});
  rescale(volume, header.number("slope", 1), header.number("intercept"));
  volume.is_anatomical = header.has("anatomical");
  volume.modality = header.text("modality");
  volume.name = header.text("name");
  volume.is_labels = header.has("labels");
  apply_meaning_keys(volume, [&](const std::string& key) { return header.text("diffdvr_" + key); });
  std::ranges::copy(header.texts("warning"), std::back_inserter(volume.warnings));
  return volume;
}

}  // namespace

Volume read_nrrd(const VolumeFile& file) { return read_described(file, read_header(file.path, true)); }

Volume read_metaimage(const VolumeFile& file) { return read_described(file, read_header(file.path, false)); }

std::vector<fs::path> detached_files(const fs::path& header, bool is_nrrd) {
  const Record described = read_header(header, is_nrrd).at(0);
  return described.has("data") ? data_files(header, described) : std::vector<fs::path>();
}

}  // namespace diffdvr
