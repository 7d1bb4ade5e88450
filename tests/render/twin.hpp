// A plain renderer in double precision that shares no code with the kernels. It follows docs/conventions.md.
#pragma once

#include <array>
#include <vector>

#include "core/image.hpp"
#include "scene/scene.hpp"

namespace diffdvr::test {

struct Twin {
  using Color = std::array<double, 4>;

  explicit Twin(const Scene& loaded);

  /// [row, column], of the scene's own camera.
  std::vector<Color> pixels() const;
  Image image() const;

  Scene scene;
  Size3 size;
  Affine index_to_world;
  std::vector<double> values;  ///< densities, or four numbers a node
};

}  // namespace diffdvr::test
