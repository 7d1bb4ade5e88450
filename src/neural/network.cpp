#include "neural/network.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "neural/config/network_config.hpp"

namespace diffdvr {

Network volume_network(const std::string& config, std::vector<std::string>& warnings) {
  const Json json = parse_json(config, "config");
  NetworkConfig read = read_network_config(json, 3, std::nullopt);
  if (!read.architecture.network && read.architecture.outputs() != 1 && read.architecture.outputs() != 4)
    throw InputError(R"(it has no "network", and its encoding alone has {} outputs)", read.architecture.outputs());
  if (const int outputs = read.architecture.outputs(); outputs != 1 && outputs != 4)
    throw InputError("it has {} outputs; a volume needs 1, or 4 for red, green, blue and absorption", outputs);
  if (read.architecture.weight_count() == 0) throw InputError(R"(it has no weights; add a "network")");
  std::ranges::move(read.warnings, std::back_inserter(warnings));
  return {json.dump(), std::move(read.architecture)};
}

void set_weights(Network& network, Array<float> weights) {
  if (const std::int64_t expected = network.architecture.weight_count(); std::ssize(weights) != expected)
    throw InputError("it has {} weights, and the config needs {}", weights.size(), expected);
  const auto fault = std::ranges::find_if(weights, [](float weight) { return !std::isfinite(weight); });
  if (fault != weights.end())
    throw InputError("weight {} is {}; expected finite ones", fault - weights.begin(), *fault);
  network.weights = std::move(weights);
}

}  // namespace diffdvr
