// Who takes the images of a render while they are on the device, and who hands back a derivative by them.
#pragma once

#include <cstdint>
#include <span>
#include <type_traits>

#include "kernels/arrays/pixel_gradient.hpp"
#include "render/view.hpp"

namespace diffdvr {

/// A caller's array of four floats for each pixel of all its views, in order.
template <class Float>
struct Pixels {
  std::span<Float> floats;
  bool is_on_device = false;  ///< and aligned as an `Rgba` is

  auto* of(const ViewBatch& batch) const {
    using Pixel = std::conditional_t<std::is_const_v<Float>, const Rgba<float>, Rgba<float>>;
    return reinterpret_cast<Pixel*>(floats.data() + 4 * batch.first_pixel);
  }
};

class ImageSink : Pinned {
 public:
  virtual ~ImageSink() = default;

  /// How many pixels a batch should have, given how many keep the device busy.
  virtual std::int64_t batch_pixels(std::int64_t usual) const { return usual; }
  /// If it only looks at alpha, the march leaves colour out.
  virtual bool sees_color() const { return true; }

  /// `pixels` have no background, and hold until the next batch.
  virtual void take(const ViewBatch& batch, const Rgba<float>* pixels) = 0;
};

class ImageGradient : public ImageSink {
 public:
  /// The batch's pixels, if it has them from an earlier render. They are then not rendered again.
  virtual const Rgba<float>* known_pixels(const ViewBatch& /*batch*/) { return nullptr; }
  /// Stores the derivative by the pixels last taken, divided by `factor()`.
  virtual void differentiate(const PixelGradient& result) = 0;
  virtual double factor() const { return 1; }
};

}  // namespace diffdvr
