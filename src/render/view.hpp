// A camera with its image, and the batches in which views are rendered.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/image.hpp"
#include "core/pinned.hpp"
#include "kernels/arrays/image_pair.hpp"
#include "scene/scene.hpp"

namespace diffdvr {

struct View {
  View() = default;
  View(const Camera& seen_from, int whole_width, int whole_height)
      : camera(seen_from), width(whole_width), height(whole_height), crop{.columns = width, .rows = height} {}

  Camera camera;
  int width = 0, height = 0;  ///< of the whole image
  Crop crop;
  ReferenceView reference{};  ///< for a loss: what it should look like, on the device, cropped and binned
  std::shared_ptr<const void> reference_owner;

  int columns() const { return crop.columns; }
  int rows() const { return crop.rows; }
  std::int64_t area() const { return std::int64_t{columns()} * rows(); }
};

/// The crop is in the view's own pixels. The reference is left as it is.
View part_of(View view, const Crop& crop);

using ViewSpan = std::span<const View>;

/// At the scene's image size, and without references.
std::vector<View> views_from(const Scene& scene, std::span<const Camera> cameras);
View camera_view(const Scene& scene);

/// A run of views of one size.
struct ViewBatch {
  ViewSpan views;
  std::size_t first = 0;        ///< its place among all views
  std::size_t first_pixel = 0;  ///< and that of its first pixel, among all theirs

  std::size_t pixel_count() const { return views.size() * views.front().area(); }
};

std::size_t pixel_count(ViewSpan views);

/// Each has at most `pixels` pixels, unless it is a single view.
std::vector<ViewBatch> batches(ViewSpan views, std::int64_t pixels);

}  // namespace diffdvr
