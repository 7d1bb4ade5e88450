// A field as the host sees it: on one device, with the march compiled for it. kernels/fields/field.hpp is the other
// half. Its box, and what its values mean, are those of the scene's volume.
#pragma once

#include <functional>
#include <vector>

#include "core/geometry.hpp"
#include "render/block.hpp"

namespace diffdvr {

/// The points between two nodes of the box.
struct Region {
  Size3 first, last;
};

/// How many blocks of `cells` cells a side cover a box.
inline Size3 blocks_of(const Size3& nodes, int cells) {
  return {(nodes.x - 2) / cells + 1, (nodes.y - 2) / cells + 1, (nodes.z - 2) / cells + 1};
}

/// Bounds on the values, or on a colour field's absorption, in each block of a row along x. Any thread may ask.
using RowBounds = std::function<std::vector<Range>(const Region& row)>;

class StoredField : Pinned {
 public:
  virtual ~StoredField() = default;

  virtual const FieldKernels& kernels() const = 0;
  /// A sample's value, for each unit that the scene's volume stores. A texture scales integers to [0, 1].
  virtual double sampled_per_stored() const { return 1; }

  /// For skipping, in blocks of `cells` cells a side. It is asked while the field has its own parameters.
  virtual RowBounds bounds(int cells) = 0;
  /// Bounds on all values, or on all colours, under the parameters in use.
  virtual Range value_range() = 0;

  virtual Shape shape() const = 0;
  /// Its own, as floats on the device.
  virtual Block parameters() const = 0;
  /// Makes it take these, which must not change while they are in use; or its own again, if null.
  virtual void use(const Buffer<float>* parameters) = 0;
  /// Sets the scale at which the derivative by them is summed.
  virtual FieldSupport support() const = 0;
};

}  // namespace diffdvr
