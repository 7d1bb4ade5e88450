#include "io/volume/hdf5/hdf5.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "core/error.hpp"
#include "io/modules/hdf5_module.h"
#include "io/modules/records.hpp"
#include "io/volume/arrays.hpp"
#include "io/volume/reading.hpp"
#include "io/volume/volume_geometry.hpp"

namespace diffdvr {
namespace {

/// The axes that count: those of length 1 are dropped, from the first on, while more than three are left.
std::vector<std::size_t> long_axes(const std::vector<double>& shape) {
  std::vector<std::size_t> axes;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 1 || axes.size() + shape.size() - axis <= 3) axes.push_back(axis);
  }
  return axes;
}

Record chosen_set(const Module& hdf5, const VolumeFile& file) {
  const auto describe = [&](const std::string& name) {
    return ask([&](const DiffdvrAnswer* answer) {
      DIFFDVR_FUNCTION(hdf5, diffdvr_hdf5_describe)(file.path.string().c_str(), name.c_str(), answer);
    });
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

void apply_attributes(Volume& volume, const Record& set) {
  const double slope = set.number("scale_factor", 1), intercept = set.number("add_offset");
  rescale(volume, slope, intercept);
  const double fill = intercept + slope * set.number("_FillValue", NAN);
  if (std::isfinite(fill)) volume.padding = Range{fill, fill};
  const std::vector<double> element = set.numbers("element_size_um");
  if (element.size() != 3) return;
  set_spacing(volume, {element[2], element[1], element[0]});
  volume.length_unit = "um";
}

Volume read_set(const Module& hdf5, const VolumeFile& file, const Record& set) {
  if (!set.has("type")) throw InputError("{}", set.text("problem"));
  const std::vector<double> shape = set.numbers("shape");
  const std::vector<std::size_t> axes = long_axes(shape);
  if (axes.size() != 3 && axes.size() != 4) {
    throw InputError("it is {}D, of shape [{}]; a volume is [z, y, x] or [time, z, y, x]", axes.size(),
                     fmt::join(shape, ", "));
  }
  std::vector<std::uint64_t> starts(shape.size()), counts(shape.size());
  std::ranges::transform(shape, counts.begin(),
                         [](double n) { return static_cast<std::uint64_t>(std::min(n, 0x1p62)); });
  const auto length = [&](std::size_t from_last) {
    return static_cast<std::int64_t>(counts[axes.rbegin()[from_last]]);
  };
  const VoxelLayout layout{
      .size = {length(0), length(1), length(2)}, .type = set.type(), .endian = std::endian::native};
  const bool has_time = axes.size() == 4;
  if (has_time && layout.size.x <= 4 && length(3) > 4 && !file.frame) {
    throw InputError(
        "its shape is [{}], which looks like {} values a voxel, and a volume has one; if the first axis is time, "
        "pick a step with volume.frame or --frame",
        fmt::join(shape, ", "), layout.size.x);
  }
  const std::int64_t frame = chosen_frame(file, has_time ? length(3) : 1);
  if (has_time) {
    starts[axes[0]] = frame;
    counts[axes[0]] = 1;
  }
  Volume volume = fill_voxels(layout, [&](std::span<std::byte> bytes) {
    const auto read = DIFFDVR_FUNCTION(hdf5, diffdvr_hdf5_read);
    ask([&](const DiffdvrAnswer* answer) {
      read(file.path.string().c_str(), set.text("name").c_str(), starts.data(), counts.data(), bytes.data(),
           bytes.size(), answer);
    });
  });
  apply_attributes(volume, set);
  return volume;
}

}  // namespace

Volume read_hdf5(const VolumeFile& file) {
  const Module hdf5 = hdf5_module();
  const Record set = chosen_set(hdf5, file);
  return within(set.text("name"), [&] { return read_set(hdf5, file, set); });
}

}  // namespace diffdvr
