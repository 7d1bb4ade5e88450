// `OpenScene::unpose`: the roots of a caller's points, and their derivatives.
#include <fmt/ranges.h>

#include "core/error.hpp"
#include "render/parameters.hpp"
#include "workflows/library/open_scene.hpp"

namespace diffdvr {
namespace {

/// [point, root, 3]
Shape roots_shape(const UnposeArrays& arrays) {
  const Shape& points = arrays.points.shape;
  if (points.size() != 2 || points[1] != 3 || points[0] > std::numeric_limits<int>::max())
    throw InputError("points: found the shape {}; expected [point, 3], with fewer than 2^31 points", points);
  if (!arrays.roots && !arrays.d_roots) throw InputError("roots and d_roots are both NULL; expected one of them");
  const Shape& given = (arrays.roots ? arrays.roots : arrays.d_roots).value().shape;
  if (given.size() == 3 && given[1] >= 1 && given[1] <= PosedPoints::max_roots) return {points[0], given[1], 3};
  throw InputError("{}: found the shape {}; expected [{}, 1 to {}, 3]", arrays.roots ? "roots" : "d_roots", given,
                   points[0], PosedPoints::max_roots);
}

}  // namespace

void OpenScene::unpose(const Call& call, const UnposeArrays& arrays) {
  if (!scene().deformation) throw InputError(R"(unpose: this scene has no "deformation")");
  const CallPlan planned = plan(call);
  for (const auto& [name, array] : call.parameters) {
    if (parameter_named(name).pass != AdjointPass::pose)
      throw InputError("{}: roots depend only on bones and skinning", name);
  }
  const Shape shape = roots_shape(arrays), found_shape{shape[0], shape[1]};
  staging_.require_array("points", arrays.points, arrays.points.shape);
  if (arrays.roots) staging_.require_result("roots", *arrays.roots, shape);
  if (arrays.found) staging_.require_result("found", *arrays.found, found_shape);
  if (arrays.d_roots) staging_.require_array("d_roots", *arrays.d_roots, shape);
  Wrt wrt;
  for (const auto& [name, gradient] : arrays.gradients) {
    if (!arrays.d_roots) throw InputError("d_roots: found NULL; the gradient by {} needs it", name);
    staging_.require_result("the gradient by " + name, gradient,
                            name == "points" ? arrays.points.shape : planned.shape(name));
    wrt.insert(name);
  }

  device_.during(call, [&] {
    const Blocks given = stage(call, planned, false).blocks;
    if (given.contains("bones")) within("bones", [&] { require_bones(scene(), given.at("bones")); });
    Unposer& unposer = unposer_ ? *unposer_ : unposer_.emplace(device_, scene());
    const auto floats = [](const Block& block) { return block.on_device->data(); };
    const Block roots = staging_.room_for("roots", arrays.roots.value_or(ArrayView{.shape = shape}));
    const Block found = staging_.room_for("found", arrays.found.value_or(ArrayView{.shape = found_shape}));
    const PointArrays points{floats(staging_.on_device("points", arrays.points)), shape[0], static_cast<int>(shape[1]),
                             floats(roots), floats(found)};
    unposer.find(given, points);
    if (arrays.roots) staging_.write(roots, *arrays.roots);
    if (arrays.found) staging_.write(found, *arrays.found);
    if (wrt.empty()) return;
    const Block d_points = staging_.room_for("d_points", {.shape = arrays.points.shape});
    Blocks gradients =
        unposer.backward(points, floats(staging_.on_device("d_roots", arrays.d_roots.value())), floats(d_points), wrt);
    gradients["points"] = d_points;
    for (const auto& [name, gradient] : arrays.gradients) staging_.write(gradients.at(name), gradient);
  });
}

}  // namespace diffdvr
