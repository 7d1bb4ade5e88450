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
  Camera camera;
  int width = 0, height = 0;  ///< of the whole image
  int bin = 1;                ///< pixels a side that count as one; those left over at the right and the bottom drop out
  ReferenceView reference{};  ///< on the device, binned
  std::shared_ptr<const void> reference_owner;

  int columns() const { return width / bin; }
  int rows() const { return height / bin; }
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

/// The view with `factor` times fewer pixels a side, and their mean as its reference.
View binned(Device& device, const View& view, int factor);

}  // namespace diffdvr
