// The soft rasterizer on its device, for a caller's arrays. docs/raster.md describes it.
#pragma once

#include <memory>

#include "device/devices.hpp"
#include "render/meshes/rasterizer.hpp"
#include "workflows/library/call_plan.hpp"

namespace diffdvr {

struct RasterOptions : RasterSettings {
  int rows = 0, columns = 0;
  bool has_texels = false;  ///< the colours are [face, texel, 3], and not [vertex, 3]
  double clip_depth = 0;    ///< if above 0, x and y are yet to be divided by the depth, and what is nearer is cut off
};

/// Each of the first three may have a leading axis of views. Any result may be left out.
struct RasterViews {
  ArrayView vertices, faces, colors;
  std::optional<ArrayView> images, d_images, d_vertices, d_colors;
};

/// One thread at a time may use it.
class OpenRasterizer : Pinned {
 public:
  explicit OpenRasterizer(const DeviceChoice& device) : device_(open_device(device).device) {}

  const Device::Traits& traits() const { return device_->traits(); }
  void run(const RasterOptions& options, const RasterViews& arrays, const Call& call);

 private:
  struct Sizes;

  Sizes checked_sizes(const RasterOptions& options, const RasterViews& arrays) const;
  RasterInput<float> stage(const RasterOptions& options, const RasterViews& arrays, const Sizes& sizes);
  void draw(const RasterOptions& options, const RasterViews& arrays, const Sizes& sizes, const Call& call);

  std::unique_ptr<Device> device_;
  Rasterizer rasterizer_{*device_};
  Staging staging_{*device_};
  Buffer<int> faces_{*device_}, divides_{*device_};
  Buffer<float> faults_{*device_};
  Buffer<Rgba<float>> pixels_{*device_};
};

}  // namespace diffdvr
