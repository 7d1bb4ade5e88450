#pragma once

#include "optimize/archive.hpp"
#include "render/adjoint.hpp"

namespace diffdvr {

/// One grid of floats that is being optimized. Its values and Adam's moments stay on the device.
class VolumeLevel {
 public:
  /// Per voxel and channel, on the device: the values twice, and once more as the renderer holds them; two moments; the
  /// derivative as a float and as an integer.
  static constexpr double bytes_a_value = 32;

  VolumeLevel(Device& device, const LoadedScene& start, const CheckedObjective& objective);

  const LoadedScene& start() const { return renderer_.loaded(); }

  /// Returns the image terms of the loss.
  double differentiate(std::span<const View> views) { return adjoint_.run(views, {.volume = true}).losses.mean(); }
  double prior_value(const Prior& prior);
  /// Follows the last derivative.
  void step(const ValueRule& color, const ValueRule& absorption, const Adam<float>& adam);

  PlacedVolume download() const;
  void exchange(Archive& archive);

 private:
  Device& device_;
  Renderer renderer_;
  Adjoint adjoint_;
  Buffer<float> values_{device_}, moved_{device_}, means_{device_}, squares_{device_};
  Buffer<double> sum_{device_};
};

}  // namespace diffdvr
