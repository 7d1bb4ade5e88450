// The shape of a neural model: an encoding of its inputs, then a network without biases. It is tiny-cuda-nn's, down to
// the order of the weights: the network's matrices from first to last, then the encoding's tables.
// Mueller, Evans, Schied and Keller, "Instant Neural Graphics Primitives with a Multiresolution Hash Encoding", 2022.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/math/target.hpp"

namespace diffdvr {

enum class Activation : std::uint8_t {
  none,
  relu,
  leaky_relu,
  exponential,
  sine,
  sigmoid,
  tanh,
  silu,
  softplus,
  squareplus
};

/// Up to the next multiple.
template <class T>
DVR_INLINE constexpr T rounded_up(T count, int multiple) {
  return (count + multiple - 1) / multiple * multiple;
}

/// Matrices are [row, column], with a row for each output.
struct Mlp {
  static constexpr int alignment = 16;  ///< of the inputs, and of the last matrix's rows

  int inputs, neurons, hidden_layers, outputs;
  Activation activation, output_activation;

  DVR_INLINE int columns(int layer) const { return layer == 0 ? inputs : neurons; }
  /// Those that count. The last matrix may store more.
  DVR_INLINE int rows(int layer) const { return layer == hidden_layers ? outputs : neurons; }
  DVR_INLINE int stored_rows(int layer) const {
    return layer == hidden_layers ? rounded_up(outputs, alignment) : neurons;
  }
  DVR_INLINE int first_weight(int layer) const { return layer == 0 ? 0 : neurons * (inputs + (layer - 1) * neurons); }
  DVR_INLINE int weight_count() const {
    return first_weight(hidden_layers) + stored_rows(hidden_layers) * columns(hidden_layers);
  }
};

enum class Interpolation : std::uint8_t { linear, smoothstep, nearest };

inline constexpr int max_grid_axes = 4;

/// One resolution of a grid. A vertex's row is the sum, or if hashed the XOR, of its index times `factors`.
struct GridLevel {
  float scale;  ///< cells for each unit of input
  std::uint32_t factors[max_grid_axes];
  bool is_hashed;
  std::uint32_t rows;
  std::uint32_t first_weight;  ///< among its grid's
};

/// It fills some columns of the features, from some of the inputs, or from other columns.
struct EncodingPart {
  enum class Kind : std::uint8_t { grid, frequency, triangle_wave, one_blob, harmonics, identity, sum, product };

  Kind kind;
  int first_input, inputs;
  int first_column, columns;
  int padding;  ///< further columns: zeros after a grid, ones before harmonics, and otherwise ones after
  int count;    ///< of features a level, frequencies, bins, bands, or operands

  float scale, offset;  ///< of `identity`
  int first_operand;    ///< of a sum or product: where its operands' columns lie, one after another

  Interpolation interpolation;
  int first_level, levels;
  std::int64_t first_weight, weight_count;  ///< among all tables

  DVR_INLINE bool is_reduction() const { return kind == Kind::sum || kind == Kind::product; }
  /// A grid works on two features of a level at a time.
  DVR_INLINE int slices_per_level() const { return (count + 1) / 2; }
  /// Pieces of work that are independent, but for the derivative by the inputs.
  DVR_INLINE int slices() const { return kind == Kind::grid ? levels * slices_per_level() : 1; }
};

struct Architecture {
  int inputs = 0;
  int features = 0;                 ///< the encoding's columns
  int columns = 0;                  ///< with the operands of sums and products after those
  std::vector<EncodingPart> parts;  ///< operands come before their sum or product
  std::vector<GridLevel> levels;
  std::int64_t table_weights = 0;
  std::optional<Mlp> network;

  int outputs() const { return network ? network->outputs : features; }
  std::int64_t matrix_weights() const { return network ? network->weight_count() : 0; }
  std::int64_t weight_count() const { return matrix_weights() + table_weights; }
};

/// Under `half`, a GPU keeps weights and activations in 16 bits, and multiplies on its tensor cores. A CPU uses floats.
enum class Precision : std::uint8_t { half, full };

}  // namespace diffdvr
