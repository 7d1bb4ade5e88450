#include "fuzz/neural_targets.hpp"

#include <nlohmann/json.hpp>

#include "device/cpu_device.hpp"
#include "io/stream/file.hpp"
#include "neural/config/network_config.hpp"
#include "neural/config/training_config.hpp"
#include "neural/files/neural_file.hpp"
#include "neural/files/weights_file.hpp"
#include "neural/initial_weights.hpp"
#include "neural/nodes.hpp"

namespace diffdvr::test {
namespace {

constexpr const char* small_grid = R"({
  "encoding": {"otype": "HashGrid", "n_levels": 2, "log2_hashmap_size": 4, "base_resolution": 2, "per_level_scale": 1.5},
  "network": {"n_neurons": 2, "n_hidden_layers": 1}})";

}  // namespace

Samples neural_volume_samples(const std::filesystem::path& /*file*/) {
  std::vector<std::string> warnings;
  Network network = volume_network(small_grid, warnings);
  network.weights = initial_weights(network.architecture, 1);
  const NeuralVolume volume{{.size = {4, 3, 2}, .length_unit = "mm", .modality = "CT", .nominal_range = Range{-1, 2}},
                            std::make_shared<const Network>(std::move(network))};
  return {encode_neural_volume(volume), encode_neural_volume(volume, Levels{5, 0.1F})};
}

void use_neural_volume(const std::filesystem::path& file) { expanded(read_neural_volume({file}), {2, 2, 2}); }

Samples snapshot_samples(const std::filesystem::path& /*file*/) {
  Samples samples;
  for (const char* type : {"__half", "float"}) {
    const Json snapshot{{"n_params", 4},
                        {"params_type", type},
                        {"params_binary", Json::binary(std::vector<std::uint8_t>(16, 0x3c))},
                        {"optimizer", {{"nested", {{"current_step", 400}, {"base_learning_rate", 0.01}}}}}};
    Json::to_msgpack(snapshot, samples.emplace_back());
  }
  return samples;
}

void use_weights(const std::filesystem::path& file) { read_weights(file); }

Samples network_config_samples(const std::filesystem::path& /*file*/) {
  return {small_grid,
          R"({"n_input_dims": 8, "encoding": {"otype": "Composite", "nested": [
                {"otype": "SphericalHarmonics", "degree": 3, "n_dims_to_encode": 3},
                {"otype": "TiledGrid", "n_levels": 2, "n_features_per_level": 4, "base_resolution": 3, "n_dims_to_encode": 2},
                {"otype": "OneBlob", "n_bins": 4}]},
              "network": {"n_neurons": 24, "n_hidden_layers": 2, "activation": "Sine"}, "loss": {"otype": "SMAPE"},
              "optimizer": {"otype": "ExponentialDecay", "decay_start": 9, "nested": {"beta1": 0.5}}})",
          R"({"encoding": {"otype": "Composite", "reduction": "Product", "nested": [
                {"otype": "Frequency", "n_frequencies": 2, "n_dims_to_encode": 1},
                {"otype": "TriangleWave", "n_frequencies": 2, "dims_to_encode_begin": 0, "n_dims_to_encode": 2}]}})"};
}

/// Whatever is accepted must run, both ways, within its arrays.
void use_network_config(const std::filesystem::path& file) {
  const Json config = parse_json(read_file(file), "config");
  NetworkConfig read = read_network_config(config, std::nullopt, std::nullopt);
  read_training_config(config, read.warnings);
  if (read.architecture.weight_count() > 1 << 18) return;
  const std::unique_ptr<Device> cpu = open_cpu();
  Model model(*cpu, read.architecture, Precision::full);
  const Array<float> weights = initial_weights(read.architecture, 1);
  model.use(weights.data());
  const std::vector<float> point(read.architecture.inputs, 1);
  std::vector<float> outputs(read.architecture.outputs()), d_weights(weights.size()), d_point(point.size());
  model.evaluate({point.data(), 1, outputs.data(), outputs.data(), d_weights.data(), d_point.data()});
}

}  // namespace diffdvr::test
