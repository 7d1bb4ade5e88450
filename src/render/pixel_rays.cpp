#include "render/pixel_rays.hpp"

#include "core/error.hpp"

namespace diffdvr {

void PixelRays::use(Block rays, Block steps) {
  rays_ = std::move(rays);
  steps_ = std::move(steps);
  if (!rays_.on_device && !steps_.on_device) return;
  const std::int64_t count = rays_.on_device ? rays_.size() / 6 : steps_.size();
  device_.run(FindLineLimits{from(rays_, 0), from(steps_, 0), count, limits_.zeros(1)});
  const LineLimits limits = limits_.download()[0];
  if (limits.bad_ray != 0) {
    throw InputError(
        "rays: found one that is not finite, or whose direction is zero; expected an origin and a direction, each "
        "shorter than {0:g}, and the direction longer than 1 / {0:g}",
        FindLineLimits::max_length);
  }
  if (!is_finite(limits.step) || !is_finite(limits.per_step))
    throw InputError("step: found a number that is not finite, or not above 0");
  if (steps_.on_device) step_range_ = {1.0 / limits.per_step, limits.step};
}

}  // namespace diffdvr
