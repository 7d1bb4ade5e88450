#include "optimize/compression/plan.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "neural/hash_grid.hpp"
#include "neural/initial_weights.hpp"

namespace diffdvr {
namespace {

/// The matrices take a tenth of the file or so.
HashGridShape shape_for(double file_bytes) {
  if (file_bytes >= 100'000) return {16, 64, 2};
  return file_bytes >= 20'000 ? HashGridShape{16, 32, 2} : HashGridShape{8, 16, 1};
}

double power_of_two_below(double bytes) { return std::exp2(std::floor(std::log2(std::max(bytes, 1.0)))); }

/// A CPU takes some hundred times as long for a point, so it stops sooner.
void choose_effort(CompressionPlan& plan, std::int64_t voxels, bool is_gpu) {
  const std::int64_t weights = plan.network.architecture.weight_count();
  const std::int64_t wanted = is_gpu ? std::clamp<std::int64_t>(weights / 16, 1 << 18, 1 << 20)
                                     : std::clamp<std::int64_t>(weights / 64, 1 << 14, 1 << 18);
  // Columns whose length is a power of two compete for the same lines of a cache.
  plan.batch = rounded_up(std::min(wanted, voxels / 8 + 1), 2 * batch_alignment) - batch_alignment;
  plan.iterations = is_gpu ? 12'000 : 3000;
}

}  // namespace

CompressionPlan plan_compression(const Volume& header, const CompressionRequest& request, Device& device) {
  constexpr int usual_bits = 5;
  // Training takes about 32 bytes for each weight on the device, and 12 on the host. It gets half of the memory.
  const double memory = power_of_two_below(device.free_bytes());
  const double max_weights = std::min(memory / 32, power_of_two_below(available_memory()) / 12) / 2;
  const double file_bytes = std::floor(request.source_bytes / request.ratio);
  const auto bytes = [&](const Network& network, int bits) {
    return static_cast<double>(encoded_bytes(header, network, bits));
  };
  CompressionPlan plan{.training = request.training};
  const auto fits = [&](const Network& network) {
    if (bytes(network, usual_bits) > file_bytes) return false;
    const bool has_room = static_cast<double>(network.architecture.weight_count()) <= max_weights;
    plan.lacks_memory = plan.lacks_memory || !has_room;
    return has_room;
  };
  plan.network = request.network ? *request.network : largest_hash_grid(header.size, shape_for(file_bytes), fits);

  int bits = Levels::max_bits;
  while (bits > Levels::min_bits && bytes(plan.network, bits) > file_bytes) --bits;
  if (const double least = bytes(plan.network, bits); least > file_bytes) {
    throw InputError("--ratio: {:g} leaves {} bytes, and {} needs {}; use a ratio of {:.3g} or less", request.ratio,
                     file_bytes, request.network ? "this config" : "the smallest network", least,
                     0.99 * request.source_bytes / least);
  }
  // Finer levels also reach further, so that the greatest weights stay free.
  const double limit = 0.25 * std::exp2((bits - usual_bits) / 4.0);
  plan.levels = {bits, static_cast<float>(2 * limit / (std::exp2(bits) - 1))};
  plan.network.weights = initial_weights(plan.network.architecture, 1337);
  const std::int64_t voxels = product(header.size);
  plan.stride = static_cast<std::int64_t>(std::ceil(2 * static_cast<double>(voxels) / (memory / 4)));
  choose_effort(plan, voxels, device.traits().gpu.has_value());
  plan.iterations = request.iterations.value_or(plan.iterations);
  return plan;
}

}  // namespace diffdvr
