// The blocks that have numbers for each pixel: rays in place of the cameras, and a step for each ray.
#pragma once

#include "render/block.hpp"
#include "render/camera_rays.hpp"

namespace diffdvr {

class PixelRays {
 public:
  PixelRays(Device& device, const GridFrame& box) : device_(device), box_(box) {}

  /// Either may be empty. Throws unless they can be marched, for which it waits for the device.
  void use(Block rays, Block steps);

  const Block& rays() const { return rays_; }
  const Block& steps() const { return steps_; }
  /// The shortest and the longest, if there are `steps`.
  const Range& step_range() const { return step_range_; }

  /// Gives the job's pixels their own lines, in `memory`, if they have rays or steps. The tangents may be empty.
  template <class Number>
  void add_lines(RenderJob<Number>& job, const ViewBatch& batch, Buffer<Rgba<Number>>& memory,
                 const Block& ray_tangents = {}, const Block& step_tangents = {}) const {
    if (!rays_.on_device && !steps_.on_device) return;
    Rgba<Number>* rows = memory.resize(2 * batch.pixel_count());
    job.lines = {rows, rows + batch.pixel_count()};
    const std::size_t first = batch.first_pixel;
    device_.run(MakeLines<Number>{job,
                                  {from(rays_, 6 * first), from(ray_tangents, 6 * first)},
                                  {from(steps_, first), from(step_tangents, first)},
                                  as_triple<double>(box_.center),
                                  as_triple<double>(last_node(box_.size) / 2),
                                  box_.spacing});
  }

 private:
  static const float* from(const Block& block, std::size_t first) {
    return block.on_device ? block.on_device->data() + first : nullptr;
  }

  Device& device_;
  const GridFrame& box_;
  Block rays_, steps_;
  Range step_range_;
  Buffer<LineLimits> limits_{device_};
};

}  // namespace diffdvr
