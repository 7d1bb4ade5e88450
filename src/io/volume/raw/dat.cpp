#include "io/volume/raw/dat.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/stream/file.hpp"
#include "io/stream/header_values.hpp"
#include "io/stream/scalar_type.hpp"
#include "io/volume/reading/reading.hpp"
#include "io/volume/reading/voxels.hpp"
#include "io/volume/volume_geometry.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

std::string header_text(const fs::path& path) {
  constexpr std::uint64_t longest = 1 << 20;
  FileSource source(path);
  std::string text = source.read_text(std::min(source.left(), longest));
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    throw InputError("it is saved as UTF-16; save it as UTF-8");
  if (source.left() > 0 || text.find('\0') != std::string::npos) {
    throw InputError(
        "it is not a text header of Voreen or Inviwo; if it holds the voxels themselves, give volume.size, "
        "volume.type and volume.offset");
  }
  return text;
}

std::string required(const HeaderLines& header, std::string_view key, std::string_view example) {
  if (header.text(key).empty()) throw InputError(R"(it has no {0}; expected a line such as "{0}: {1}")", key, example);
  return header.text(key);
}

ScalarType voxel_type(const HeaderLines& header) {
  constexpr ForEachType<std::string_view> names{"|uchar|uint8|byte|", "|char|int8|",   "|ushort|ushort_12|uint16|",
                                                "|short|int16|",      "|uint|uint32|", "|int|int32|",
                                                "|ulong|uint64|",     "|long|int64|",  "|float|float32|",
                                                "|double|float64|"};
  const std::string format = required(header, "Format", "UCHAR"), model = header.text("ObjectModel", "I");
  if (lower(model) != "i" && lower(model) != "density")
    throw InputError("ObjectModel: found {:?}; expected I, as RGB colours and vectors are not read", model);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i].find('|' + lower(format) + '|') != std::string_view::npos) return static_cast<ScalarType>(i);
  }
  throw InputError(
      "Format: found {:?}; expected one number a voxel: UCHAR, CHAR, USHORT, SHORT, UINT, INT, FLOAT or DOUBLE, or "
      "UINT8 to FLOAT64",
      format);
}

VoxelLayout voxel_layout(const HeaderLines& header) {
  const std::vector<std::int64_t> sides = parse_integers("Resolution", required(header, "Resolution", "64 64 32"), 3);
  const std::string order = lower(header.text("ByteOrder", "little"));
  if (!order.starts_with("little") && !order.starts_with("big"))
    throw InputError("ByteOrder: found {:?}; expected LittleEndian or BigEndian", header.text("ByteOrder"));
  if (const std::string grid = header.text("GridType", "equidistant");
      !lower(grid).starts_with("equi") && lower(grid) != "cartesian")
    throw InputError("GridType: found {:?}; expected EQUIDISTANT", grid);
  return {.size = {sides[0], sides[1], sides[2]},
          .type = voxel_type(header),
          .endian = order.starts_with("big") ? std::endian::big : std::endian::little};
}

/// A header that was moved with its data may still name the folder that both came from, and one from Windows
/// may use another letter case.
fs::path raw_path(const HeaderLines& header, const fs::path& folder) {
  std::string name = required(header, header.has("RawFile") ? "RawFile" : "ObjectFileName", "scan.raw");
  std::erase(name, '"');
  std::ranges::replace(name, '\\', '/');
  fs::path named = folder / name;
  std::error_code ignored;
  if (fs::exists(named, ignored)) return named;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder / ".", ignored)) {
    const fs::path beside = entry.path().filename();
    if (lower(beside.string()) == lower(named.filename().string())) return folder / beside;
  }
  throw InputError("the data file that it names is not found: {}", named.string());
}

Volume read_step(const fs::path& path, const VoxelLayout& layout, std::int64_t offset, std::int64_t step,
                 std::int64_t steps) {
  FileSource source(path);
  const auto bytes_before = [&](std::int64_t i) {
    return static_cast<double>(offset) + static_cast<double>(i) * layout.bytes();
  };
  const std::string what = steps == 1 ? layout.description() : fmt::format("{} times {}", steps, layout.description());
  source.require(bytes_before(steps), what);
  if (static_cast<double>(source.left()) != bytes_before(steps)) {
    throw InputError(
        "inconsistent: it has {} bytes, where the header has {:.16g} for {}; check Resolution, Format and ByteOffset",
        source.left(), bytes_before(steps), what);
  }
  source.skip(static_cast<std::uint64_t>(bytes_before(step)));
  return read_voxels(source, layout);
}

/// The numbered keys are the rows of a matrix, of which the first three columns are axes and a fourth is the origin.
Affine matrix_of(const HeaderLines& header, std::string_view name, std::size_t columns) {
  Affine map;
  for (int row = 0; row < 3; ++row) {
    const std::string key = fmt::format("{}{}", name, row + 1);
    const std::vector<double> numbers = parse_numbers(key, header.text(key), columns);
    for (int axis = 0; axis < 3; ++axis) map.axes[axis][row] = numbers[axis];
    if (columns == 4) map.origin[row] = numbers[3];
  }
  return map;
}

/// Both programs place a box of cells, with `Offset` as its first corner. Inviwo's basis spans the whole box.
void set_geometry(Volume& volume, const HeaderLines& header) {
  Affine map;
  const Vec3d sides = vec3<double>(volume.size), half{0.5, 0.5, 0.5};
  if (const auto spacing = header.triple(header.has("Spacing") ? "Spacing" : "SliceThickness")) {
    for (int axis = 0; axis < 3; ++axis) map.axes[axis][axis] = (*spacing)[axis];
  } else if (header.has("BasisVector1")) {
    map = matrix_of(header, "BasisVector", 3);
    for (int axis = 0; axis < 3; ++axis) map.axes[axis] = map.axes[axis] / sides[axis];
    map.origin = map.vector(half - sides / 2);
  }
  if (const auto corner = header.triple("Offset")) map.origin = *corner + map.vector(half);
  if (header.has("WorldVector1")) {
    const Affine world = matrix_of(header, "WorldVector", 4);
    map = {{world.vector(map.axes[0]), world.vector(map.axes[1]), world.vector(map.axes[2])}, world.point(map.origin)};
  }
  // Inviwo's Unit is that of the values.
  if (const auto unit = find_length_unit(header.text("Unit")); unit && header.has("SliceThickness")) {
    volume.length_unit = unit->name;
    for (Vec3d& axis : map.axes) axis = axis * unit->count;
    map.origin = map.origin * unit->count;
  }
  set_index_map(volume, map);
  if (header.has("TransformMatrix") || lower(header.text("SliceOrder", "+z")) != "+z") {
    volume.warnings.emplace_back(
        "its TransformMatrix or SliceOrder is not applied, so it may be turned or mirrored; volume.directions can say "
        "how it lies");
  }
}

/// Inviwo maps the stored DataRange onto the physical ValueRange.
void apply_value_range(Volume& volume, const HeaderLines& header) {
  if (!header.has("ValueRange")) return;
  const std::vector<double> to = parse_numbers("ValueRange", header.text("ValueRange"), 2);
  const std::vector<double> from = parse_numbers("DataRange", header.text("DataRange", "0 0"), 2);
  if (from == to) return;
  const double slope = (to[1] - to[0]) / (from[1] - from[0]);
  if (!std::isnormal(slope)) {
    volume.warnings.emplace_back("its DataRange or ValueRange is missing or empty, so the stored values are used");
    return;
  }
  rescale(volume, slope, to[0] - from[0] * slope);
}

}  // namespace

fs::path dat_data_file(const fs::path& header) {
  return raw_path(HeaderLines(header_text(header), ":="), header.parent_path());
}

Volume read_dat(const VolumeFile& file) {
  const HeaderLines header(header_text(file.path), ":=");
  if (header.has("DatFile"))
    throw InputError("it lists other .dat files, such as {:?}; name one of those", header.text("DatFile"));
  VoxelLayout layout = voxel_layout(header);
  layout.slabs = file.slabs;
  require_grid(layout.size);
  const std::int64_t steps = header.integer(header.has("Sequences") ? "Sequences" : "NumFrames", 1);
  const std::int64_t step = chosen_frame(file, steps), offset = header.integer("ByteOffset", 0);
  const fs::path raw = raw_path(header, file.path.parent_path());
  require_file(raw);
  Volume volume = within(raw.string(), [&] { return read_step(raw, layout, offset, step, steps); });
  set_geometry(volume, header);
  apply_value_range(volume, header);
  return volume;
}

}  // namespace diffdvr
