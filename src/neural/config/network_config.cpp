#include "neural/config/network_config.hpp"

#include <array>

#include "core/error.hpp"
#include "neural/config/encoding_config.hpp"

namespace diffdvr {
namespace {

constexpr int max_inputs = 512, max_outputs = 512, max_neurons = 256, max_hidden_layers = 32;

/// The four kinds differ only in tiny-cuda-nn's kernels.
Mlp read_mlp(ConfigSection section, int inputs, int outputs) {
  constexpr std::array<std::string_view, 4> kinds{"MLP", "CutlassMLP", "FullyFusedMLP", "MegakernelMLP"};
  constexpr std::array<std::string_view, 10> activations{"None",    "ReLU", "LeakyReLU", "Exponential", "Sine",
                                                         "Sigmoid", "Tanh", "SiLU",      "Softplus",    "Squareplus"};
  if (inputs > max_inputs)
    section.refuse("", fmt::format("its encoding has {} columns, and the limit is {}", inputs, max_inputs));
  section.choice("otype", kinds, 0);
  const Mlp mlp{inputs,
                section.whole("n_neurons", 128, 1, max_neurons),
                section.whole("n_hidden_layers", 5, 0, max_hidden_layers),
                outputs,
                static_cast<Activation>(section.choice("activation", activations, 1)),
                static_cast<Activation>(section.choice("output_activation", activations, 0))};
  section.finish();
  return mlp;
}

/// 0 if neither gives one.
int read_count(ConfigSection& config, const std::string& key, std::optional<int> given, int most) {
  if (given && (*given < 1 || *given > most))
    throw InputError("{}: found {}; expected a whole number from 1 to {}", key, *given, most);
  const int said = config.whole(key, given.value_or(0), 1, most);
  if (given && said != *given) config.refuse(key, fmt::format("the config has {}, and {} are needed", said, *given));
  return said;
}

}  // namespace

NetworkConfig read_network_config(const Json& config, std::optional<int> inputs, std::optional<int> outputs) {
  NetworkConfig result;
  ConfigSection top(config, "", result.warnings);
  const bool has_network = top.has("network");
  if (!has_network && !top.has("encoding")) throw InputError(R"(config: it needs an "encoding", a "network", or both)");
  const int input_count = read_count(top, "n_input_dims", inputs, max_inputs);
  const int output_count = read_count(top, "n_output_dims", outputs, has_network ? max_outputs : 1 << 20);
  Architecture& architecture = result.architecture =
      read_encoding(top.section("encoding"), input_count == 0 ? 3 : input_count, has_network ? Mlp::alignment : 1);
  if (has_network)
    architecture.network = read_mlp(top.section("network"), architecture.features, std::max(output_count, 1));
  if (output_count != 0 && output_count != architecture.outputs())
    throw InputError("n_output_dims: found {}; this encoding has {}", output_count, architecture.outputs());
  top.pass_over("loss");
  top.pass_over("optimizer");
  top.finish();
  return result;
}

}  // namespace diffdvr
