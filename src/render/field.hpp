// A field as the host sees it: on one device, with the march compiled for it. kernels/fields/field.hpp is the other
// half. Its box, and what its values mean, are those of the scene's volume.
#pragma once

#include <vector>

#include "core/geometry.hpp"
#include "render/block.hpp"

namespace diffdvr {

/// The points between two nodes of the box.
struct Region {
  Size3 first, last;
};

class StoredField : Pinned {
 public:
  virtual ~StoredField() = default;

  virtual const FieldKernels& kernels() const = 0;
  /// A sample's value, for each unit that the scene's volume stores. A texture scales integers to [0, 1].
  virtual double sampled_per_stored() const { return 1; }

  /// For skipping: bounds on the values, or on a colour field's absorption, in each piece of `cells` cells along x.
  /// They are for the field's own parameters, and any thread may ask.
  virtual std::vector<Range> bounds(const Region& row, int cells) const = 0;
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
