// The renderer as a function of named blocks, and its adjoint with a caller's own derivative by the images.
#include <gmock/gmock.h>

#include "render/image_stream.hpp"
#include "render/with_gradients.hpp"
#include "support/scratch.hpp"

namespace diffdvr::test {
namespace {

using testing::HasSubstr;

class Backward : public WithGradients {
 protected:
  static Scene with_densities(unsigned seed) {
    Scene scene = random_scene(seed);
    scene.preshade = false;
    return scene;
  }

  /// The scene's own values, each a little changed.
  Block changed(Renderer& renderer, ViewSpan views, const std::string& name) {
    Block block = renderer.parameter(name, views);
    std::vector<float> floats = block.floats();
    for (float& number : floats) number *= 0.9F;
    if (block.on_device) return block_on_device(device(), block.shape, floats);
    for (double& number : block.numbers) number = 0.9 * number + 0.01;
    return block;
  }
};
DIFFDVR_ON_EACH_DEVICE(Backward);

double inner_product(const Image& a, const Image& b) {
  return std::inner_product(a.pixels.begin(), a.pixels.end(), b.pixels.begin(), 0.0, std::plus(),
                            [](double x, double y) { return x * y; });
}

TEST_P(Backward, GivenTheDerivativeOfALossItGivesThatLosssGradients) {
  for (const unsigned seed : {1, 2, 3, 4}) {
    Scene scene = with_densities(seed);
    if (seed % 2 == 0) scene.render.background = Vec3d{0.2, 0.7, 0.4};
    const std::vector<View> views = views_of(scene);
    Renderer renderer(device(), scene, everything);
    const Image reference = reference_image(device(), views[0]);
    Image d_image = renderer.render(views[0]);
    const Rgba<float> back = renderer.background();
    for (std::size_t i = 0; i < d_image.pixels.size(); ++i) {
      const float under = (1 - reference.pixels[i | 3]) * std::array{back.r, back.g, back.b, back.a}[i % 4];
      d_image.pixels[i] = 2 * (d_image.pixels[i] - reference.pixels[i] - under) / std::ssize(d_image.pixels);
    }
    const Blocks found = renderer.backward(views, {}, {{d_image.pixels}}, everything).blocks;
    for (const auto& [name, expected] : gradient_of(scene, everything).blocks)
      EXPECT_LE(distance(found.at(name).floats(), expected.floats()), 1e-4 * length(expected.floats())) << name;
  }
}

TEST_P(Backward, ABlockHoldsForOneCallAndHasItsOwnGradient) {
  Scene scene = with_densities(2);
  scene.camera = {.type = Camera::Type::pinhole,
                  .intrinsics = {{{30, 0, 10}, {0, 30, 10}, {0, 0, 1}}},
                  .rotation = Affine().axes,
                  .translation = {0.02, 0.03, 1.7}};
  const std::vector<View> views{camera_view(scene)};
  Renderer renderer(device(), scene, everything);
  const Image own = renderer.render(views[0]);
  for (const std::string name : {"camera", "tf", "volume"}) {
    const Block block = changed(renderer, views, name);
    EXPECT_GT(largest_difference(renderer.render(views, {{name, block}})[0], own), 1e-3) << name;
    EXPECT_EQ(largest_difference(renderer.render(views[0]), own), 0) << name;

    const std::vector<double> gradient =
        renderer.backward(views, {{name, block}}, {{own.pixels}}, {name}).blocks.at(name).doubles();
    const std::vector<double> start = block.doubles();
    const auto value_at = [&](double factor) {
      Block moved{block.shape, start};
      for (double& number : moved.numbers) number *= factor;
      if (block.on_device) moved = block_on_device(device(), moved.shape, moved.floats());
      return inner_product(renderer.render(views, {{name, moved}})[0], own);
    };
    const double h = name == "camera" ? 0.1 : 0.002, difference = (value_at(1 + h) - value_at(1 - h)) / (2 * h);
    EXPECT_NEAR(std::inner_product(start.begin(), start.end(), gradient.begin(), 0.0), difference,
                0.02 * std::abs(difference))
        << name;
  }
}

TEST_P(Backward, SumsKeepTheirPrecisionWhateverTheValuesAtHand) {
  Scene scene = with_densities(2);
  scene.render.mode = Mode::xray;
  scene.transfer_function = {.type = TransferFunction::Type::attenuation};
  const std::vector<View> views{camera_view(scene)};
  Renderer renderer(device(), scene, everything);
  Image d_image = renderer.render(views[0]);
  const double usual = renderer.backward(views, {}, {{d_image.pixels}}, {"tf"}).blocks.at("tf").numbers[0];

  const Block own = renderer.parameter("volume", views);
  std::vector<float> voxels = own.floats();
  for (float& voxel : voxels) voxel *= 0x1p12F;
  for (float& value : d_image.pixels) value *= 0x1p-60F;
  const Blocks denser{{"volume", block_on_device(device(), own.shape, voxels)}};
  EXPECT_NEAR(renderer.backward(views, denser, {{d_image.pixels}}, {"tf"}).blocks.at("tf").numbers[0] * 0x1p48 / usual,
              1, 1e-4);
}

TEST_P(Backward, TexelsOnTheDeviceActAsOnTheHost) {
  Scene scene = with_densities(2);
  scene.transfer_function = {.type = TransferFunction::Type::texture, .entries = {{}}};
  const std::vector<View> views{camera_view(scene)};
  Renderer renderer(device(), scene, everything);
  for (const std::int64_t count : {1, 7, 3000, 7}) {
    std::vector<float> texels(4 * count);
    for (std::size_t i = 0; i < texels.size(); ++i)
      texels[i] = static_cast<float>(i % 4 == 3 ? 1 + i % 5 : i % 7 * 0.3);
    const Blocks on_host{{"tf", {{count, 4}, {texels.begin(), texels.end()}}}};
    const Blocks on_device{{"tf", block_on_device(device(), {count, 4}, texels)}};
    const Image image = renderer.render(views, on_host)[0];
    EXPECT_EQ(largest_difference(renderer.render(views, on_device)[0], image), 0);
    const Blocks found = renderer.backward(views, on_device, {{image.pixels}}, everything).blocks;
    EXPECT_NE(found.at("tf").on_device, nullptr);
    for (const auto& [name, expected] : renderer.backward(views, on_host, {{image.pixels}}, everything).blocks)
      EXPECT_LE(distance(found.at(name).floats(), expected.floats()), 1e-4 * length(expected.floats())) << name;
  }
}

TEST_P(Backward, WrongBlocksAreRefusedByName) {
  const Scene scene = with_densities(2);
  const std::vector<View> views{camera_view(scene)};
  Renderer renderer(device(), scene, everything);
  const auto refusal_of = [&](const std::string& name, const Block& block) {
    return refusal([&] { renderer.render(views, {{name, block}}); });
  };
  EXPECT_THAT(refusal_of("light", {}), HasSubstr("camera, step, tf, volume"));
  EXPECT_THAT(refusal_of("camera", {{1, 3}, {1, 2, 3}}),
              HasSubstr("camera: found 3 numbers in the shape [1, 3]; expected the shape [1, 7]"));
  EXPECT_THAT(refusal_of("step", {{1}, {std::nan("")}}), HasSubstr("not finite"));
  EXPECT_THAT(refusal_of("step", {{1}, {-1}}), HasSubstr("step"));
  EXPECT_THAT(refusal_of("tf", {{2, 5}, {0, 0, 0, 0, 1, 0, 0, 0, 0, 0}}), HasSubstr("rising density"));
  EXPECT_THAT(refusal_of("volume", {{2}, {0, 0}}), HasSubstr("volume: found"));
  const Image small(2, 2);
  EXPECT_THAT(refusal([&] { renderer.backward(views, {}, {{small.pixels}}, {"tf"}); }), HasSubstr("d_images"));
}

}  // namespace
}  // namespace diffdvr::test
