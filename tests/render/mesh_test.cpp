// Meshes in each way of drawing them: against answers that are known, and derivatives against differences.
#include <fmt/format.h>

#include "loss/gradient_check.hpp"
#include "render/image_stream.hpp"
#include "render/parameters.hpp"
#include "render/with_gradients.hpp"
#include "scene/mesh/edges.hpp"
#include "scene/mesh/orientation.hpp"

namespace diffdvr::test {
namespace {

PlacedMesh placed(Mesh mesh, double opacity = 1, double absorption = 1) {
  return {std::make_shared<const Mesh>(std::move(mesh)), {}, opacity, absorption};
}

/// From -half to half, with each side cut into 2 x 4^cuts triangles.
Mesh cube(double half, int cuts = 0) {
  Mesh mesh;
  for (int i = 0; i < 8; ++i)
    mesh.vertices.push_back(vec3<double>(Vec3<int>{i % 2, i / 2 % 2, i / 4}) * (2 * half) - Vec3d{half, half, half});
  for (const auto [a, b, c, d] :
       {std::array{0, 1, 3, 2}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 3, 7, 6}, {0, 2, 6, 4}, {1, 3, 7, 5}})
    mesh.triangles.insert(mesh.triangles.end(), {{a, b, c}, {a, c, d}});
  mesh.colors.assign(8, {1, 1, 1});
  for (int cut = 0; cut < cuts; ++cut) mesh = subdivided(mesh);
  orient_outward(mesh);
  return mesh;
}

Scene alone(std::vector<PlacedMesh> meshes, Camera camera, const RenderSettings& render) {
  camera.center = camera.center.value_or(Vec3d{});
  return {.volume = std::make_shared<const PlacedVolume>(box_about(meshes)),
          .camera = camera,
          .render = render,
          .meshes = std::move(meshes)};
}

class MeshImages : public OnDevice {};
DIFFDVR_ON_EACH_INSTRUCTION_SET(MeshImages);

TEST_P(MeshImages, RaysThroughEdgesAndVerticesCountOnce) {
  // Pixels lie 1/16 apart, so every ray in the cube runs through a vertex or an edge, and some along its sides.
  for (const double roll : {0.0, 45.0, 90.0}) {
    const Camera camera{.distance = 3, .orthographic_height = 33.0 / 16, .roll = roll};
    const Image image = render_image(
        device(), alone({placed(cube(0.5, 3), 1, 0.75)}, camera, {.width = 33, .height = 33, .mode = Mode::xray}));
    for (int i = 0; i < 33 * 33; ++i) {
      const int row = i / 33;
      const Vec3d at = turned(Vec3d{i % 33 - 16.0, row - 16.0, 0}, {0, 0, 1}, roll * radians_per_degree);
      const double beyond = std::max(std::abs(at.x), std::abs(at.y)) - 8, found = image.pixels[std::size_t{4} * i];
      if (std::abs(beyond) > 1e-3) {
        ASSERT_NEAR(found, beyond < 0 ? 0.75 : 0, 1e-5) << "pixel " << i << " at a roll of " << roll;
      }
      ASSERT_TRUE(found > -1e-5 && found < 0.75 + 1e-5) << found;
    }
  }
}

TEST_P(MeshImages, NestedShellsAddUpOverSeveralRoundsAndAroundTheEye) {
  std::vector<PlacedMesh> shells;
  for (int i = 1; i <= 11; ++i) shells.push_back(placed(cube(0.1 * i), 0.25, i));
  const RenderSettings xray{.width = 1, .height = 1, .mode = Mode::xray};
  const double squares = 506;  // of 1 to 11
  EXPECT_NEAR(render_image(device(), alone(shells, {.distance = 5}, xray)).pixels[0], 0.2 * squares, 1e-4);
  const double cut_off = 10 * (1.0 - 0.95) + 11 * (1.1 - 0.95);
  EXPECT_NEAR(render_image(device(), alone(shells, {.distance = 0.95}, xray)).pixels[0], 0.2 * squares - cut_off, 1e-4);
  EXPECT_NEAR(render_image(device(), alone(shells, {.distance = 5}, {.width = 1, .height = 1})).pixels[3],
              1 - std::pow(0.75, 22), 1e-6);
}

TEST_P(MeshImages, AFineSphereHasNoCracksAndNoStreaks) {
  const Camera camera{.yaw = 17, .pitch = 29, .distance = 40, .orthographic_height = 2.2};
  const Image image = render_image(
      device(), alone({placed(sphere_mesh({}, 1, 6))}, camera, {.width = 201, .height = 201, .mode = Mode::xray}));
  for (int i = 0; i < 201 * 201; ++i) {
    const int row = i / 201;
    const double offset = std::hypot(i % 201 - 100, row - 100) * 2.2 / 201;
    ASSERT_NEAR(std::pow(image.pixels[std::size_t{4} * i] / 2, 2), std::max(1 - offset * offset, 0.0), 3e-4)
        << "pixel " << i;
  }
}

TEST_P(MeshImages, SurfacesBlendWithTheVolumeInDepthOrder) {
  SceneFile file{.transfer_function = {{.type = TransferFunction::Type::texture, .entries = {{{0, 1, 0}, 2}}}},
                 .camera = {.distance = 3},
                 .render = {.width = 1, .height = 1, .background = Vec3d{0, 0, 1}}};
  Scene scene = load(file, make_volume({9, 9, 9}, VoxelType::f32, [](const Vec3d& /*node*/) { return 0.5; }));
  Mesh red = cube(0.2);
  std::ranges::fill(red.colors, Vec3<float>{1, 0, 0});
  scene.meshes = {placed(red, 0.5)};
  const double outer = std::exp(-2 * 0.3), inner = std::exp(-2 * 0.4), through = outer * inner * outer / 4;
  const double of_surfaces = outer / 2 + outer * inner / 4;
  const Image image = render_image(device(), scene);
  EXPECT_NEAR(image.pixels[0], of_surfaces, 1e-5);
  EXPECT_NEAR(image.pixels[1], 1 - of_surfaces - through, 1e-5);
  EXPECT_NEAR(image.pixels[2], through, 1e-5);
}

TEST_P(MeshImages, ASoftFloorThatRunsBehindTheEyeIsClipped) {
  Mesh floor{.vertices = {{-50, -50, -1}, {50, -50, -1}, {0, 80, -1}},
             .triangles = {{0, 1, 2}},
             .colors = {{1, 1, 1}, {1, 1, 1}, {1, 1, 1}}};
  for (const double yaw : {0.0, 90.0, 270.0}) {
    Scene scene = alone({placed(floor)}, {.yaw = yaw, .distance = 1}, {.width = 40, .height = 40});
    const Image hard = render_image(device(), scene);
    scene.render.soft = {.sigma = 1e-10};
    const Image soft = render_image(device(), scene);
    ASSERT_EQ(hard.at(20, 39)[3], 1);
    ASSERT_EQ(hard.at(20, 5)[3], 0);
    for (std::size_t i = 0; i < hard.pixels.size(); ++i) ASSERT_NEAR(soft.pixels[i], hard.pixels[i], 1e-3) << i / 4;
  }
}

class MeshGradients : public WithGradients {
 protected:
  /// Lumpy, of many colours, and the first with a texture.
  static std::vector<PlacedMesh> two_lumps(const Vec3d& middle, double size, double opacity) {
    std::vector<PlacedMesh> meshes;
    for (const double side : {-1.0, 1.0}) {
      Mesh mesh = sphere_mesh({}, 1, 1);
      for (std::size_t i = 0; i < mesh.vertices.size(); ++i) {
        const Vec3d v = mesh.vertices[i];
        mesh.colors[i] = vec3<float>(Vec3d{0.5, 0.5, 0.5} + v * (0.4 * side));
        mesh.vertices[i] =
            middle + (v * (1 + 0.2 * std::sin(5 * v.x + 3 * v.y * side)) + Vec3d{0.3, 0.6, 0.2} * side) * size;
      }
      if (side < 0) {
        Image& texture = mesh.textures.emplace_back(3, 2);
        for (std::size_t i = 0; i < texture.pixels.size(); ++i) texture.pixels[i] = static_cast<float>(i % 5 + 2) / 6;
        mesh.materials.assign(mesh.triangles.size(),
                              {{0.9F, 1, 0.8F}, 0, {{{0.1F, 0.2F}, {1.3F, 0.1F}, {0.4F, 0.9F}}}});
      }
      meshes.push_back(placed(std::move(mesh), opacity, 0.4 / size));
    }
    return meshes;
  }

  void expect_true_derivatives(const Scene& scene, const Wrt& wrt, const std::string& label) {
    const std::vector<View> views = views_of(scene);
    for (const std::string& name : wrt) {
      Renderer renderer(device(), scene, Wrt{name});
      Loss loss(renderer, checked_objective(scene, views));
      const Block derivative = total_gradient(loss, views, {name}).blocks.at(name);
      const std::vector<float> numbers = derivative.floats();
      ASSERT_GT(length(numbers), 0) << label << ", " << name;
      const std::vector<DirectionCheck> checks = check_derivative(loss, views, name, derivative);
      for (const DirectionCheck& check : checks) {
        EXPECT_TRUE(check.passes()) << label << ", " << name << ", column " << check.column.value_or(-1) << ": "
                                    << check.derivative << " against " << check.difference;
      }
      EXPECT_TRUE(name == "step" || std::ranges::any_of(checks, &DirectionCheck::is_sharp)) << label << ", " << name;
      EXPECT_EQ(gradient_of(scene, wrt).blocks.at(name).floats(), gradient_of(scene, wrt).blocks.at(name).floats());
      if (!parameter_named(name).is_few) continue;
      const std::vector<float> forward = gradient_of(scene, {name}, Differentiation::forward).blocks.at(name).floats();
      EXPECT_LE(distance(numbers, forward), 5e-3 * length(forward)) << label << ", " << name;
    }
  }
};
DIFFDVR_ON_EACH_DEVICE(MeshGradients);

TEST_P(MeshGradients, WithAVolumeAllAreTrue) {
  for (unsigned i = 0; i < 6; ++i) {
    Scene scene = i % 3 == 1 ? random_lit_scene(70 + i) : random_scene(1 + i);
    scene.render.mode = i < 4 ? Mode::composite : i == 4 ? Mode::xray : Mode::transmission;
    const GridFrame box(scene.volume->index_to_world, scene.volume->size);
    scene.meshes = two_lumps(box.center, box.diameter / 7, i < 2 ? 1 : 0.4);
    Wrt wrt{"camera", "tf", "volume", "poses", "vertices"};
    if (i < 4) wrt.insert("colors");
    expect_true_derivatives(scene, wrt, fmt::format("scene {}", i));
  }
}

TEST_P(MeshGradients, AloneAllAreTrue) {
  const Wrt all{"camera", "poses", "vertices", "colors"};
  const Camera camera{.yaw = 20, .pitch = 10, .distance = 5};
  const RenderSettings lit{.width = 37, .height = 29, .shading = {.is_on = true, .shininess = 4}};
  expect_true_derivatives(alone(two_lumps({}, 1, 0.6), camera, lit), all, "lit");
  objective = {.gradient_ncc = 1, .laplacian = 0.5, .flatten = 2};
  expect_true_derivatives(alone(two_lumps({}, 1, 1), camera, {.width = 37, .height = 29, .mode = Mode::xray}),
                          {"camera", "poses", "vertices"}, "X-ray");
}

TEST_P(MeshGradients, SoftOnesAreTrue) {
  const Wrt all{"camera", "poses", "vertices", "colors"};
  const RenderSettings soft{
      .width = 37, .height = 29, .background = Vec3d{0.2, 0.1, 0.6}, .soft = {{.sigma = 2e-3, .gamma = 3e-3}}};
  objective = {.l2 = 1, .iou = 0.1};
  expect_true_derivatives(alone(two_lumps({}, 1, 1), {.yaw = 20, .distance = 5}, soft), all, "perspective");
  expect_true_derivatives(alone(two_lumps({}, 1, 1), {.yaw = 70, .distance = 5, .orthographic_height = 4}, soft), all,
                          "parallel");
  Scene outline = alone(two_lumps({}, 1, 1), {.yaw = 20, .distance = 5}, soft);
  outline.render.soft->is_outline = true;
  expect_true_derivatives(outline, {"poses", "vertices"}, "outline");
}

TEST_P(MeshGradients, TheRegularizersHaveTheirValuesOnACube) {
  Scene scene = alone({placed(cube(0.5))}, {.distance = 3}, {.width = 8, .height = 8, .soft = Softness()});
  const double plain_loss = gradient_of(scene, {"vertices"}).loss;
  objective.flatten = 3;
  EXPECT_NEAR(gradient_of(scene, {"vertices"}).loss - plain_loss, 3 * 12.0 / 18,
              1e-9);  // right angles, and flat diagonals
  scene = alone({placed(sphere_mesh({}, 2, 0))}, {.distance = 9}, scene.render);
  objective.flatten = 0;
  const double before = gradient_of(scene, {"vertices"}).loss;
  objective.laplacian = 1;  // an icosahedron's neighbours have their mean at 1 / sqrt 5 of the radius
  EXPECT_NEAR(gradient_of(scene, {"vertices"}).loss - before, std::pow(2 - 2 / std::sqrt(5.0), 2), 1e-6);
}

}  // namespace
}  // namespace diffdvr::test
