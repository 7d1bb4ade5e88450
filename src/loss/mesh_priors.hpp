// The objective's terms that keep a mesh smooth: SoftRas's two regularizers, as means.
#pragma once

#include <span>

#include "scene/mesh/edges.hpp"
#include "scene/scene.hpp"

namespace diffdvr {

/// Adds their derivative to `gradient`, if one is given. Both arrays are [vertex, 3].
double add_mesh_prior(const Objective& weights, std::span<const Edge> edges, std::span<const double> vertices,
                      std::span<double> gradient = {});

/// The same for a block of a scene; 0 unless it is `vertices`.
double add_mesh_prior(const Objective& weights, const Scene& scene, const std::string& name,
                      std::span<const double> values, std::span<double> gradient = {});

}  // namespace diffdvr
