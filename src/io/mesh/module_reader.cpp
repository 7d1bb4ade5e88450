#include "io/mesh/module_reader.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "io/modules/records.hpp"

namespace diffdvr {
namespace {

/// Of a table with a row for each `Row`; none if it is null.
template <class Row, class Number>
std::vector<Row> rows(const Number* numbers, std::size_t count) {
  std::vector<Row> all(numbers == nullptr ? 0 : count);
  for (Row& row : all) {
    for (std::size_t i = 0; i < sizeof(Row) / sizeof(Number); ++i) row[i] = *numbers++;
  }
  return all;
}

Polygons copied(const DiffdvrPolygons& given) {
  Polygons polygons{.vertices = rows<Vec3d>(given.vertices, given.vertex_count),
                    .colors = rows<Vec3<float>>(given.colors, given.vertex_count),
                    .corners = {given.corners, given.corners + given.corner_count},
                    .uv = rows<std::array<float, 2>>(given.uv, given.corner_count),
                    .materials = {given.materials, given.materials + given.polygon_count}};
  for (std::size_t i = 0; i < given.image_count; ++i)
    polygons.images.emplace_back(given.images[i], given.image_bytes[i]);
  return polygons;
}

FileMaterial to_material(const Record& record) {
  const std::vector<double> color = record.numbers("color");
  FileMaterial material{vec3<float>(Vec3d{color.at(0), color.at(1), color.at(2)}), record.text("texture"),
                        static_cast<int>(record.number("image", -1))};
  if (const std::vector<double> map = record.numbers("uv_map"); !map.empty()) {
    material.scale = {static_cast<float>(map[0]), static_cast<float>(map[1])};
    material.offset = {static_cast<float>(map[2]), static_cast<float>(1 - map[1] - map[3])};  // its v runs upward
  }
  return material;
}

}  // namespace

Polygons ask_polygons(const std::function<void(const DiffdvrPolygonSink*, const DiffdvrAnswer*)>& call) {
  std::optional<Polygons> taken;
  const auto take = [](void* owner, const DiffdvrPolygons* given) noexcept {
    auto& polygons = *static_cast<std::optional<Polygons>*>(owner);
    try {
      polygons = copied(*given);
    } catch (const std::exception&) {
      polygons.reset();
    }
  };
  const DiffdvrPolygonSink sink{&taken, take};
  const std::vector<Record> records = ask([&](const DiffdvrAnswer* answer) { call(&sink, answer); });
  if (!taken) throw MachineError("out of memory");
  for (const Record& record : records) {
    if (record.has("color")) taken->palette.push_back(to_material(record));
    for (const std::string& file : record.texts("file")) taken->files.emplace_back(file);
  }
  return std::move(*taken);
}

std::filesystem::path companion_path(const std::filesystem::path& folder, std::string name) {
  std::ranges::replace(name, '\\', '/');
  const std::filesystem::path named = folder / name, beside = folder / named.filename();
  std::error_code ignored;
  return !exists(named, ignored) && is_regular_file(beside, ignored) ? beside : named;
}

}  // namespace diffdvr
