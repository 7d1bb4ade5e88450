#include "io/volume/hdf5/hdf5.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.hpp"
#include "io/modules/hdf5_module.h"
#include "io/modules/records.hpp"
#include "io/volume/hdf5/conventions.hpp"
#include "io/volume/reading/arrays.hpp"
#include "io/volume/reading/channels.hpp"
#include "io/volume/reading/reading.hpp"
#include "io/volume/reading/time_steps.hpp"

namespace diffdvr {
namespace {

/// The functions of the module that reads a file.
struct Library {
  decltype(&diffdvr_hdf5_describe) describe;
  decltype(&diffdvr_hdf5_read) read;
};

Library library_for(const std::filesystem::path& path) {
  FileSource file(path);
  if (file.left() >= 3 && file.read_text(3) == "CDF") {
    const Module netcdf = netcdf_module();
    return {DIFFDVR_FUNCTION(netcdf, diffdvr_netcdf_describe), DIFFDVR_FUNCTION(netcdf, diffdvr_netcdf_read)};
  }
  const Module hdf5 = hdf5_module();
  return {DIFFDVR_FUNCTION(hdf5, diffdvr_hdf5_describe), DIFFDVR_FUNCTION(hdf5, diffdvr_hdf5_read)};
}

/// A data set, with what one of its time steps leaves for the next.
struct OpenSet {
  std::string asked_for;
  Library library{};
  Record set;
  StepBatch batch;
  std::vector<std::string> warnings;  ///< about the batch
};

/// The axes that count: those of length 1 are dropped, from the first on, while more than three are left.
std::vector<std::size_t> long_axes(const std::vector<double>& shape) {
  std::vector<std::size_t> axes;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 1 || axes.size() + shape.size() - axis <= 3) axes.push_back(axis);
  }
  return axes;
}

Record chosen_set(const Library& library, const VolumeFile& file) {
  const auto describe = [&](const std::string& name) {
    return ask(
        [&](const DiffdvrAnswer* answer) { library.describe(file.path.string().c_str(), name.c_str(), answer); });
  };
  std::vector<Record> sets = describe(file.array);
  if (sets.size() == 1) return sets.front();
  if (!file.array.empty()) sets = describe("");
  const std::size_t all = sets.size();
  std::erase_if(sets, [](const Record& set) {
    // One that cannot be opened may be the volume.
    return set.has("is_open") && (!set.has("type") || set.numbers("shape").size() < 3);
  });
  if (sets.empty()) {
    throw InputError("{}none of its {} data sets holds real numbers on three axes",
                     file.array.empty() ? "" : fmt::format("it has no array {:?}, and ", file.array), all);
  }
  std::vector<std::string> names(sets.size());
  std::ranges::transform(sets, names.begin(), [](const Record& set) { return set.text("name"); });
  return sets[chosen_array(file, names)];
}

/// `axis` is time's, if the set has one.
void read_steps(const VolumeFile& file, OpenSet& open, std::optional<std::size_t> axis, std::int64_t first,
                std::int64_t count, std::span<std::byte> bytes) {
  const std::vector<double> shape = open.set.numbers("shape");
  std::vector<std::uint64_t> starts(shape.size()), counts(shape.begin(), shape.end());
  if (axis) {
    starts[*axis] = first;
    counts[*axis] = count;
  }
  const std::vector<Record> notes = ask([&](const DiffdvrAnswer* answer) {
    open.library.read(file.path.string().c_str(), open.set.text("name").c_str(), starts.data(), counts.data(),
                      bytes.data(), bytes.size(), answer);
  });
  open.warnings = notes.empty() ? std::vector<std::string>() : notes[0].texts("warning");
}

/// The time step after the last that shares its compressed chunks with `frame`.
std::int64_t end_of_chunk(const Record& set, std::size_t axis, std::int64_t frame, std::int64_t frames) {
  const std::vector<double> chunk = set.numbers("chunk");
  const std::int64_t length = axis < chunk.size() && chunk[axis] >= 1 ? static_cast<std::int64_t>(chunk[axis]) : 1;
  return std::min(frame - frame % length + length, frames);
}

/// `axes` are those of time, if any, and space. The set's `channels` lie along a further one.
Volume read_step(const VolumeFile& file, OpenSet& open, const std::vector<std::size_t>& axes, int channels) {
  const Record& set = open.set;
  const std::vector<double> shape = set.numbers("shape");
  const auto length = [&](std::size_t from_last) {
    return static_cast<std::int64_t>(std::min(shape[axes.rbegin()[from_last]], 0x1p62));
  };
  const VoxelLayout layout{.size = {length(0), length(1), length(2)},
                           .channels = channels,
                           .type = cf::stored_type(set),
                           .endian = std::endian::native,
                           .missing = cf::missing_values(set),
                           .channel = file.channel};
  const bool has_time = axes.size() == 4;
  const std::int64_t frame = chosen_frame(file, has_time ? length(3) : 1);
  const std::int64_t end = has_time && file.cache ? end_of_chunk(set, axes[0], frame, length(3)) : frame + 1;
  const auto load = [&](std::int64_t first, std::int64_t count, std::span<std::byte> steps) {
    read_steps(file, open, has_time ? std::optional(axes[0]) : std::nullopt, first, count, steps);
  };
  Volume volume =
      fill_voxels(layout, [&](std::span<std::byte> bytes) { open.batch.read(bytes, frame, end, bytes.size(), load); });
  std::ranges::copy(open.warnings, std::back_inserter(volume.warnings));
  cf::apply_attributes(volume, set);
  cf::set_geometry(volume, set, {axes.rbegin()[0], axes.rbegin()[1], axes.rbegin()[2]});
  return volume;
}

Volume read_set(const VolumeFile& file, OpenSet& open) {
  if (!open.set.has("type")) throw InputError("{}", open.set.text("problem"));
  const std::vector<double> shape = open.set.numbers("shape");
  std::vector<std::size_t> axes = long_axes(shape);
  constexpr double max_channels = 4;
  const bool may_lack_time = axes.size() == 4 && shape[axes[0]] > max_channels && !file.frame;
  Channels channels{
      .where = fmt::format("its shape is [{}]", fmt::join(shape, ", ")),
      .other_ways = may_lack_time ? "; if the first axis is time, pick a step with volume.frame or --frame" : ""};
  if ((may_lack_time || axes.size() == 5) && shape[axes.back()] <= max_channels) {
    channels.count = static_cast<std::int64_t>(shape[axes.back()]);
    channels.kind = likely_kind(channels.count, cf::stored_type(open.set));
    axes.pop_back();
  }
  if (axes.size() != 3 && axes.size() != 4) {
    throw InputError(
        "it is {}D, of shape [{}]; a volume is [z, y, x] or [time, z, y, x], and up to {} channels may follow",
        axes.size(), fmt::join(shape, ", "), max_channels);
  }
  return read_channels(file, channels, [&](const VolumeFile& one) {
    return read_step(one, open, axes, static_cast<int>(channels.count));
  });
}

}  // namespace

std::vector<std::filesystem::path> hdf5_linked_files(const std::filesystem::path& path) {
  const auto links = DIFFDVR_FUNCTION(hdf5_module(), diffdvr_hdf5_links);
  std::vector<std::filesystem::path> files;
  for (const Record& record : ask([&](const DiffdvrAnswer* answer) { links(path.string().c_str(), answer); })) {
    for (const std::string& text : record.texts("file")) {
      const std::filesystem::path name = text, folder = path.parent_path();
      const bool is_series = text.find("%b") != std::string::npos;
      for (const auto& place : {name, folder / name, name.filename(), folder / name.filename()}) {
        std::error_code ignored;
        if (std::filesystem::exists(place, ignored) || (is_series && place == folder / name)) files.push_back(place);
      }
    }
  }
  return files;
}

Volume read_hdf5(const VolumeFile& file) {
  const auto open = kept_for<OpenSet>(file);
  if (!open->set.has("name") || open->asked_for != file.array) {
    const Library library = library_for(file.path);
    *open = {file.array, library, chosen_set(library, file)};
  }
  return within(open->set.text("name"), [&] { return read_set(file, *open); });
}

}  // namespace diffdvr
