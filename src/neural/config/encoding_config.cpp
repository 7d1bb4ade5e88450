#include "neural/config/encoding_config.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/error.hpp"

namespace diffdvr {
namespace {

using Kind = EncodingPart::Kind;

constexpr int max_columns = 4096, max_depth = 8;
constexpr double max_table_weights = 0x1p31;

/// An encoding before its columns have their places. A concatenation has no part of its own.
struct Node {
  std::optional<EncodingPart> part;
  std::vector<Node> nested;
  int alignment = 1;  ///< of its first column
  int width = 0;      ///< without the padding that its parent adds
};

/// The scale is worked out in floats step by step, as that decides a size where it is nearly whole.
GridLevel grid_level(int level, int axes, int base, float growth, bool can_hash, double max_rows) {
  constexpr std::array<std::uint32_t, max_grid_axes> primes{1, 2'654'435'761, 805'459'861, 3'674'653'429};
  const float doublings = static_cast<float>(level) * std::log2(growth);
  const float cells = std::exp2(doublings) * static_cast<float>(base);
  GridLevel result{.scale = cells - 1};
  const double side = std::ceil(double{result.scale}) + 1, vertices = std::pow(side, axes);
  result.rows = static_cast<std::uint32_t>(std::min({std::ceil(vertices / 8) * 8, max_rows, max_table_weights}));
  result.is_hashed = can_hash && vertices > result.rows;
  const bool overflows = vertices >= 0x1p32;  // tiny-cuda-nn then reads the first row everywhere
  for (int axis = 0; axis < axes; ++axis)
    result.factors[axis] = result.is_hashed ? primes.at(axis)
                           : overflows      ? 0
                                            : static_cast<std::uint32_t>(std::pow(side, axis));
  return result;
}

class Reader {
 public:
  Architecture read(ConfigSection& section, int inputs, int alignment) {
    const Node root = read_node(section, 0, inputs, alignment, 0);
    if (root.width == 0) section.refuse("", "it has no columns; give it an encoding other than Empty");
    result_.inputs = inputs;
    result_.columns = result_.features = rounded_up(root.width, alignment);
    lay_out(root, 0, result_.features);
    if (result_.columns > max_columns)
      section.refuse("", fmt::format("it has {} columns, and the limit is {}", result_.columns, max_columns));
    return std::move(result_);
  }

 private:
  enum Type : std::uint8_t {
    grid,
    hash_grid,
    dense_grid,
    tiled_grid,
    frequency,
    triangle_wave,
    one_blob,
    harmonics,
    identity,
    empty,
    composite,
    nrc,
    nrc_alias
  };

  /// `padded_to` is what the parent will pad it to a multiple of.
  Node read_node(ConfigSection& section, int first_input, int inputs, int padded_to, int depth) {
    constexpr std::array<std::string_view, 13> names{
        "Grid",         "HashGrid", "DenseGrid",          "TiledGrid", "Frequency",
        "TriangleWave", "OneBlob",  "SphericalHarmonics", "Identity",  "Empty",
        "Composite",    "NRC",      "OneBlobFrequency"};
    const auto type = static_cast<Type>(section.choice("otype", names, one_blob));
    Node node = type <= tiled_grid  ? read_grid(section, type, first_input, inputs)
                : type == composite ? read_composite(section, first_input, inputs, padded_to, depth)
                : type >= nrc       ? read_nrc(section, first_input, inputs)
                                    : read_fixed(section, type, first_input, inputs);
    if (node.width > max_columns)
      section.refuse("", fmt::format("it has {} columns, and the limit is {}", node.width, max_columns));
    section.finish();
    return node;
  }

  static Node leaf(Kind kind, int first_input, int inputs, int count, int columns) {
    return {.part = EncodingPart{kind, first_input, inputs, 0, columns, 0, count, 1, 0}, .width = columns};
  }

  static int read_bins(ConfigSection& section, int fallback) {
    const int bins = section.whole("n_bins", fallback, 1, 1024);
    if (!std::has_single_bit(static_cast<unsigned>(bins)))
      section.refuse("n_bins", fmt::format("found {}; expected a power of two", bins));
    return bins;
  }

  static Node read_fixed(ConfigSection& section, Type type, int first_input, int inputs) {
    if (type == harmonics) {
      if (inputs != 3) section.refuse("", fmt::format("SphericalHarmonics takes 3 inputs, and has {}", inputs));
      const int bands = section.whole("degree", 4, 1, 8);
      return leaf(Kind::harmonics, first_input, inputs, bands, bands * bands);
    }
    if (type == empty) return leaf(Kind::identity, first_input, inputs, 0, 0);
    if (type == identity) {
      Node node = leaf(Kind::identity, first_input, inputs, 1, inputs);
      node.part->scale = section.number("scale", 1, -1e30, 1e30);
      node.part->offset = section.number("offset", 0, -1e30, 1e30);
      return node;
    }
    const int count = type == one_blob ? read_bins(section, 16) : section.whole("n_frequencies", 12, 1, 64);
    const Kind kind = type == one_blob ? Kind::one_blob : type == frequency ? Kind::frequency : Kind::triangle_wave;
    return leaf(kind, first_input, inputs, count, inputs * count * (type == frequency ? 2 : 1));
  }

  static Node read_nrc(ConfigSection& section, int first_input, int inputs) {
    if (inputs < 8) section.refuse("", fmt::format("NRC takes 8 inputs or more, and has {}", inputs));
    const int waves = section.whole("n_frequencies", 12, 1, 64), bins = read_bins(section, 4), rest = inputs - 8;
    std::vector nested{leaf(Kind::triangle_wave, first_input, 3, waves, 3 * waves),
                       leaf(Kind::one_blob, first_input + 3, 5, bins, 5 * bins)};
    if (rest > 0) nested.push_back(leaf(Kind::identity, first_input + 8, rest, 1, rest));
    return concatenation(std::move(nested));
  }

  static int read_level_count(ConfigSection& section, int features) {
    constexpr int max_levels = 128;
    for (const char* key : {"n_features", "n_grid_features"}) {
      if (!section.has(key)) continue;
      if (section.has("n_levels")) section.refuse(key, "it stands for n_levels, which is given too; keep one");
      const int total = section.whole(key, 0, features, max_levels * features);
      if (total % features != 0)
        section.refuse(key, fmt::format("found {}; expected a multiple of {}", total, features));
      return total / features;
    }
    return section.whole("n_levels", 16, 1, max_levels);
  }

  Node read_grid(ConfigSection& section, Type named, int first_input, int inputs) {
    if (inputs < 2 || inputs > max_grid_axes)
      section.refuse("", fmt::format("a grid takes 2 to 4 inputs, and has {}", inputs));
    constexpr std::array<std::string_view, 3> types{"Hash", "Dense", "Tiled"},
        blends{"Linear", "Smoothstep", "Nearest"};
    const auto type =
        static_cast<Type>(hash_grid + section.choice("type", types, named == grid ? 0 : named - hash_grid));
    const int features = section.whole("n_features_per_level", 2, 1, 8), levels = read_level_count(section, features);
    if (!std::has_single_bit(static_cast<unsigned>(features)))
      section.refuse("n_features_per_level", fmt::format("found {}; expected 1, 2, 4 or 8", features));
    const int base = section.whole("base_resolution", 16, 1, 1 << 20);
    const float to_256 =
        std::exp(std::log(256.0F / static_cast<float>(base)) / static_cast<float>(std::max(levels - 1, 1)));
    const float growth = section.number("per_level_scale", type == dense_grid ? to_256 : 2, 1e-3, 1e6);
    const double hashed_rows = std::exp2(section.whole("log2_hashmap_size", 19, 1, 30));
    section.choice("hash", std::array<std::string_view, 1>{"CoherentPrime"}, 0);
    if (section.flag("stochastic_interpolation", false))
      section.warn("stochastic_interpolation", "it has no effect; every corner gets its exact share of the gradient");

    Node node = leaf(Kind::grid, first_input, inputs, features, levels * features);
    node.alignment = features;
    EncodingPart& part = *node.part;
    part.interpolation = static_cast<Interpolation>(section.choice("interpolation", blends, 0));
    part.first_level = static_cast<int>(result_.levels.size());
    part.levels = levels;
    part.first_weight = result_.table_weights;
    const double max_rows = type == hash_grid ? hashed_rows : type == tiled_grid ? std::pow(base, inputs) : HUGE_VAL;
    for (int index = 0; index < levels; ++index) {
      GridLevel& level =
          result_.levels.emplace_back(grid_level(index, inputs, base, growth, type == hash_grid, max_rows));
      if (level.scale <= -1 || level.scale >= 0x1p60F)
        section.refuse("per_level_scale",
                       fmt::format("level {} would have {:g} cells; bring it nearer 1", index, level.scale + 1));
      level.first_weight = static_cast<std::uint32_t>(part.weight_count);
      part.weight_count += std::int64_t{level.rows} * features;
      if (static_cast<double>(part.first_weight + part.weight_count) >= max_table_weights)
        section.refuse("", "its tables have over 2^31 weights, which is the limit; use fewer or smaller levels");
    }
    result_.table_weights += part.weight_count;
    return node;
  }

  static Node concatenation(std::vector<Node> nested) {
    Node node{.nested = std::move(nested)};
    for (const Node& each : node.nested) {
      node.width = rounded_up(node.width, each.alignment) + each.width;
      node.alignment = std::lcm(node.alignment, each.alignment);
    }
    return node;
  }

  struct Inputs {
    int first, count;
  };

  /// Each entry takes the next inputs. One may leave its count out, and gets those that are left.
  static std::vector<Inputs> share_out(std::vector<ConfigSection>& entries, int inputs) {
    const auto has = [](const char* key) { return [key](const ConfigSection& entry) { return entry.has(key); }; };
    const bool any_moved = std::ranges::any_of(entries, has("dims_to_encode_begin"));
    int left = inputs, next = 0;
    for (ConfigSection& entry : entries) left -= entry.whole("n_dims_to_encode", 0, 0, inputs);
    bool may_omit = !any_moved;
    std::vector<Inputs> shares;
    for (ConfigSection& entry : entries) {
      if (!entry.has("n_dims_to_encode") && !std::exchange(may_omit, false))
        entry.refuse("n_dims_to_encode",
                     "missing; only one entry may leave it out, and none beside dims_to_encode_begin");
      const int first = entry.whole("dims_to_encode_begin", next, 0, inputs);
      next = first + entry.whole("n_dims_to_encode", std::max(left, 0), 0, inputs);
      if (next > inputs)
        entry.refuse("", fmt::format("it takes inputs {} to {}, and there are {}", first, next - 1, inputs));
      shares.push_back({first, next - first});
    }
    return shares;
  }

  Node read_composite(ConfigSection& section, int first_input, int inputs, int padded_to, int depth) {
    if (depth == max_depth)
      section.refuse("", fmt::format("composites nest over {} deep, which is the limit", max_depth));
    const std::size_t reduction =
        section.choice("reduction", std::array<std::string_view, 3>{"Concatenation", "Sum", "Product"}, 0);
    std::vector<ConfigSection> entries = section.sections("nested", 64);
    const std::vector<Inputs> shares = share_out(entries, inputs);
    std::vector<Node> nested;
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (shares[i].count > 0)
        nested.push_back(read_node(entries[i], first_input + shares[i].first, shares[i].count, 1, depth + 1));
    }
    if (nested.empty()) section.refuse("nested", "no entry takes an input; give one n_dims_to_encode");
    Node node = concatenation(std::move(nested));
    if (reduction == 0) return node;
    const int multiple = std::lcm(node.alignment, padded_to);
    node.width = rounded_up(node.nested.front().width, multiple);
    for (const Node& each : node.nested) {
      if (const int width = rounded_up(each.width, multiple); width != node.width)
        section.refuse("reduction", fmt::format("it needs entries of one width, and has {} and {}", node.width, width));
    }
    node.part =
        EncodingPart{.kind = reduction == 1 ? Kind::sum : Kind::product, .count = static_cast<int>(node.nested.size())};
    return node;
  }

  /// It fills `width` columns.
  void lay_out(const Node& node, int first_column, int width) {
    if (!node.part) {
      for (int i = 0, start = 0; i < std::ssize(node.nested); ++i) {
        const bool is_last = i + 1 == std::ssize(node.nested);
        const int end = is_last ? width : rounded_up(start + node.nested[i].width, node.nested[i + 1].alignment);
        lay_out(node.nested[i], first_column + start, end - start);
        start = end;
      }
      return;
    }
    EncodingPart part = *node.part;
    part.first_column = first_column;
    if (!node.nested.empty()) {
      part.columns = width;
      part.first_operand =
          std::exchange(result_.columns, std::min(result_.columns + width * part.count, 2 * max_columns));
      for (int i = 0; i < part.count; ++i) lay_out(node.nested[i], part.first_operand + i * width, width);
    }
    part.padding = width - part.columns;
    result_.parts.push_back(part);
  }

  Architecture result_;
};

}  // namespace

Architecture read_encoding(ConfigSection section, int inputs, int alignment) {
  return Reader().read(section, inputs, alignment);
}

}  // namespace diffdvr
