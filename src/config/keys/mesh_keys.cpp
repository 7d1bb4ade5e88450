// The keys of `meshes`, and of `render.soft`.
#include <cmath>

#include "config/keys/scene_keys.hpp"
#include "core/error.hpp"

namespace diffdvr::keys {
namespace {

Value affine(Affine& map) {
  const auto part = number();
  const auto last = std::make_shared<std::array<double, 4>>(std::array<double, 4>{0, 0, 0, 1});
  std::vector<Value> rows;
  for (int i = 0; i < 4; ++i) {
    std::vector<Value> numbers(4);
    for (int k = 0; k < 4; ++k) numbers[k] = part(i == 3 ? (*last)[k] : k == 3 ? map.origin[i] : map.axes[k][i]);
    rows.push_back(row("a row of four numbers", std::move(numbers)));
  }
  return then(row("four rows of four numbers", std::move(rows)), [&map, last] {
    const auto [x, y, z, w] = *last;
    if (norm(Vec3d{x, y, z}) > 1e-9 || std::abs(w - 1) > 1e-9) {
      throw InputError("its last row is [{}, {}, {}, {}], not [0, 0, 0, 1]; {}the shift belongs in the last column", x,
                       y, z, w, map.origin == Vec3d{} ? "it seems transposed, and " : "");
    }
    if (map.determinant() == 0) throw InputError("it flattens the mesh; expected a matrix that has an inverse");
  });
}

Value mesh_keys(MeshSettings& m) {
  return {Section{{
      key("file", m.file, path, "An OBJ, STL, PLY or glTF file.").required(),
      key("matrix", m.matrix, affine,
          "From the mesh's own coordinates to those of the volume's file. Under a `volume.box`, or without a volume, "
          "to the world."),
      key("color", m.color, color, "In place of the file's colours and textures."),
      key("opacity", m.opacity, number({.least = 0, .most = 1}),
          "Of each surface that a ray meets, in `composite` mode."),
      key("absorption", m.absorption, number(),
          "In the X-ray modes, for each unit of the world's length inside the mesh. It adds to the volume's."),
  }}};
}

Value softness_section(Softness& s) {
  const auto small = number({.least = 1e-12, .most = 1e6});
  return {Section{{
      key("sigma", s.sigma, small, "The square of the blur's width, in units of half the image's height."),
      key("gamma", s.gamma, small, "Surfaces mix if their depths differ by less than about this x (`far` - `near`)."),
      key("near", s.near, number(), "It only scales `gamma`, and cuts nothing off."),
      key("far", s.far, number(), "Likewise."),
  }}};
}

void check_softness(const Softness& s) {
  if (s.far <= s.near) throw InputError("far, {}, is not above near, {}", s.far, s.near);
}

}  // namespace

Value meshes_keys(std::vector<MeshSettings>& meshes) { return list(mesh_keys, 0, 4096)(meshes); }

Value softness_keys(Softness& softness) { return checked(softness_section, check_softness)(softness); }

}  // namespace diffdvr::keys
