// The list of the named blocks that an image depends on. Both modes of derivatives, the check, the optimizer's loop and
// the commands go over this list, and know no block by its name.
#pragma once

#include <span>
#include <string_view>

#include "render/adjoint/adjoint.hpp"

namespace diffdvr {

struct Parameter {
  std::string name;
  /// The pass of adjoint mode that its derivative comes from.
  AdjointPass pass;
  bool has_row_per_view;
  /// A scene has so few of them that forward mode can take a pass for each.
  bool is_few;

  /// Those in use.
  Block (*values)(const DeviceScene& scene, ViewSpan views);
  /// Throws unless the kernels can take `block` in their place.
  void (*check)(const DeviceScene& scene, ViewSpan views, const Block& block);
  /// From the pass's sums to the derivative by it.
  Block (*gradient)(const DeviceScene& scene, ViewSpan views, const AdjointSums& sums);
  /// How large a change of each of `values` counts as 1. It is 0 for one that sits on a kink of the image.
  /// Null for those that only the library optimizes, which have no check either.
  std::vector<double> (*scales)(const DeviceScene& scene, ViewSpan views, const Block& values);
};

std::span<const Parameter> all_parameters();

/// Throws an error that lists the names.
const Parameter& parameter_named(const std::string& name);

/// Why a scene without a volume, meshes or a deformation lacks it; empty if that is not the matter.
std::string_view why_absent(const Scene& scene, const std::string& name);
void require_in_scene(const Scene& scene, const std::string& name);

/// Throws unless it can stand for the block `bones`.
void require_bones(const Scene& scene, const Block& block);

bool needs_pass(const Wrt& wrt, AdjointPass pass);

}  // namespace diffdvr
