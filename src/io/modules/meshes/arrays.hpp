// What the readers of the module gather, and hand over as `DiffdvrPolygons`.
#pragma once

#include <limits>
#include <vector>

#include "io/modules/meshes/meshes_module.h"

namespace diffdvr::meshes {

struct Arrays {
  std::vector<double> vertices;
  std::vector<float> colors, uv;
  std::vector<int> corners, materials;
  std::vector<const char*> images;
  std::vector<std::size_t> image_bytes;

  /// Both libraries count v from the bottom.
  void add_uv(float u, float v) { uv.insert(uv.end(), {u, 1 - v}); }
  void add_no_uv() { uv.insert(uv.end(), 2, std::numeric_limits<float>::quiet_NaN()); }

  void hand_to(const DiffdvrPolygonSink* sink) const {
    const auto start = [](const auto& all) { return all.empty() ? nullptr : all.data(); };
    const DiffdvrPolygons polygons{vertices.size() / 3, corners.size(), materials.size(),  images.size(),
                                   start(vertices),     start(colors),  start(corners),    start(uv),
                                   start(materials),    start(images),  start(image_bytes)};
    sink->take(sink->owner, &polygons);
  }
};

}  // namespace diffdvr::meshes
