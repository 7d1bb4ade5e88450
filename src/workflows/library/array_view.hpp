// An array that a caller of the library owns.
#pragma once

#include <optional>
#include <string_view>

#include "io/volume/volume.hpp"
#include "render/block.hpp"

namespace diffdvr {

struct ArrayView {
  void* data = nullptr;
  NumberType type = NumberType::f32;
  Shape shape, strides;    ///< in numbers; no strides for C order
  std::optional<int> gpu;  ///< the one that it lies on

  std::int64_t size() const { return Block{shape}.size(); }
  bool is_in_c_order() const;
  bool is_plain_floats() const { return type == NumberType::f32 && is_in_c_order(); }
  float* floats() const { return static_cast<float*>(data); }

  /// The task that writes it to `result` as plain floats.
  ToFloats conversion(float* result) const;
  /// It must lie on the host.
  Array<float> host_floats() const;
};

using ArrayViews = std::map<std::string, ArrayView>;

/// Throws unless it lies on the host.
void require_on_host(const ArrayView& array);

/// The nodes and channels of [z, y, x] or [z, y, x, 4]. Throws for any other shape.
std::pair<Size3, int> grid_of(const Shape& shape);

/// A copy, as a file with these values would give it.
Volume volume_of(const ArrayView& values);

}  // namespace diffdvr
