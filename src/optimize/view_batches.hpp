#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "render/renderer.hpp"

namespace diffdvr {

/// The views of one update. Each pass through all views has its own shuffled order, which follows from the seed alone.
std::vector<View> views_of_update(std::span<const View> views, int batch, std::uint32_t seed, int update);

/// Throws unless a ray of some view meets the volume's box.
void require_box_in_sight(const Renderer& renderer, std::span<const View> views);

/// Throws unless some view shows something.
void require_something_in_sight(Renderer& renderer, std::span<const View> views);

}  // namespace diffdvr
