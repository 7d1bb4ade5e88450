#include "neural/hash_grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace diffdvr {
namespace {

Network hash_grid(const HashGridShape& shape, int log2_rows, int coarsest, int finest) {
  const double growth = std::pow(static_cast<double>(finest) / coarsest, 1.0 / (shape.levels - 1));
  std::vector<std::string> no_warnings;
  return volume_network(
      fmt::format(R"({{"encoding": {{"otype": "HashGrid", "n_levels": {}, "n_features_per_level": 2, )"
                  R"("log2_hashmap_size": {}, "base_resolution": {}, "per_level_scale": {:.5f}}}, )"
                  R"("network": {{"otype": "FullyFusedMLP", "n_neurons": {}, "n_hidden_layers": {}, )"
                  R"("activation": "ReLU", "output_activation": "{}"}}}})",
                  shape.levels, log2_rows, coarsest, growth, shape.neurons, shape.hidden_layers,
                  shape.output_activation),
      no_warnings);
}

}  // namespace

// A table's rows are a power of two. Between two such sizes, the coarsest level decides how many tables are full.
Network largest_hash_grid(const Size3& size, const HashGridShape& shape,
                          const std::function<bool(const Network&)>& fits) {
  constexpr int min_log2_rows = 3, max_log2_rows = 24;
  const auto finest = static_cast<int>(std::max({size.x, size.y, size.z}));
  Network best = hash_grid(shape, min_log2_rows, 2, finest);
  for (int log2_rows = min_log2_rows; log2_rows <= max_log2_rows; ++log2_rows) {
    // The coarsest level stays well clear of being hashed, as collisions there would spoil even a smooth volume.
    const int most = std::min(finest, static_cast<int>(0.8 * std::exp2(log2_rows / 3.0)));
    for (int coarsest = 2; coarsest <= most; coarsest += 1 + coarsest / 16) {
      Network each = hash_grid(shape, log2_rows, coarsest, finest);
      if (!fits(each)) break;
      if (each.architecture.weight_count() > best.architecture.weight_count()) best = std::move(each);
    }
  }
  return best;
}

}  // namespace diffdvr
