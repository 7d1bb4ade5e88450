#include "neural/initial_weights.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/memory.hpp"

namespace diffdvr {
namespace {

/// O'Neill, "PCG: A Family of Simple Fast Space-Efficient Statistically Good Algorithms for Random Number Generation",
/// 2014: XSH-RR of 64 bits, on stream 1.
class Pcg32 {
 public:
  explicit Pcg32(std::uint64_t seed) : state_(increment + seed) { advance(); }

  /// Uniform in [-radius, radius).
  float draw(float radius) {
    const auto mixed = static_cast<std::uint32_t>((state_ >> 18U ^ state_) >> 27U);
    const std::uint32_t bits = std::rotr(mixed, static_cast<int>(state_ >> 59U));
    advance();
    return radius * (static_cast<float>(bits >> 9U) * 0x1p-22F - 1);
  }

  void advance() { state_ = state_ * 6'364'136'223'846'793'005U + increment; }

 private:
  static constexpr std::uint64_t increment = 3;
  std::uint64_t state_;
};

/// Glorot and Bengio, 2010; or for sines, Sitzmann and others, 2020.
float matrix_radius(const Mlp& mlp, int layer) {
  const auto columns = static_cast<float>(mlp.columns(layer));
  if (mlp.activation == Activation::sine) return layer == 0 ? 30 / columns : std::sqrt(6 / columns);
  return std::sqrt(6 / (columns + static_cast<float>(mlp.stored_rows(layer))));
}

}  // namespace

Array<float> initial_weights(const Architecture& architecture, std::uint64_t seed) {
  require_memory(4.0 * static_cast<double>(architecture.weight_count()), "the weights", "use fewer or smaller levels");
  Array<float> weights(architecture.weight_count());
  Pcg32 random(seed);
  for (int layer = 0; architecture.network && layer <= architecture.network->hidden_layers; ++layer) {
    const Mlp& mlp = *architecture.network;
    std::generate_n(&weights[mlp.first_weight(layer)], mlp.stored_rows(layer) * mlp.columns(layer),
                    [&, radius = matrix_radius(mlp, layer)] { return random.draw(radius); });
  }
  for (const EncodingPart& part : architecture.parts) {
    // Each of that library's threads draws four numbers, and stores them a whole launch's threads apart.
    const std::int64_t count = part.weight_count, threads = rounded_up(count, 512) / 4;
    Pcg32 own = random;
    for (std::int64_t draw = 0; draw < 4 * threads; ++draw) {
      const float value = own.draw(1e-4F);
      if (const std::int64_t place = draw / 4 + draw % 4 * threads; place < count)
        weights[architecture.matrix_weights() + part.first_weight + place] = value;
      if (draw < count) random.advance();
    }
  }
  return weights;
}

}  // namespace diffdvr
