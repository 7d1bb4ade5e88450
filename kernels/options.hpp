// The choices that a scene makes and a kernel acts on.
#pragma once

#include <cstdint>

namespace diffdvr {

enum class Filter : std::uint8_t { trilinear, nearest };
enum class Blending : std::uint8_t { beer_lambert, alpha };
enum class LastStep : std::uint8_t { partial, full };

}  // namespace diffdvr
