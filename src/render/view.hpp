#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/image.hpp"
#include "kernels/arrays/image_pair.hpp"
#include "scene/scene.hpp"

namespace diffdvr {

class Device;

/// A camera with its image: the size, and what it should look like.
struct View {
  View() = default;
  View(const Camera& seen_from, int whole_width, int whole_height)
      : camera(seen_from), width(whole_width), height(whole_height), crop{.columns = width, .rows = height} {}

  Camera camera;
  int width = 0, height = 0;  ///< of the whole image
  Crop crop;
  ReferenceView reference{};  ///< on the device, cropped and binned
  std::shared_ptr<const void> reference_owner;

  int columns() const { return crop.columns; }
  int rows() const { return crop.rows; }
  std::int64_t area() const { return std::int64_t{columns()} * rows(); }
};

/// The views of a resolved scene, without references.
std::vector<View> scene_views(const Scene& scene);
/// Its own camera alone.
View camera_view(const Scene& scene);

/// Runs of views of one size, each with at most `pixels` pixels unless it is a single view.
std::vector<std::span<const View>> batches(std::span<const View> views, std::int64_t pixels);

/// Stores `image` as the view's reference. Pixels that hold NaN are left out of the loss.
void set_reference(Device& device, View& view, const Image& image);
Image reference_image(Device& device, const View& view);

/// The view with `factor` times fewer pixels a side, and their mean as its reference. Pixels left over drop out.
View binned(Device& device, const View& view, int factor);

}  // namespace diffdvr
