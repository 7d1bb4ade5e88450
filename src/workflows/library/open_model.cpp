#include "workflows/library/open_model.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "neural/config/network_config.hpp"
#include "neural/initial_weights.hpp"

namespace diffdvr {
namespace {

Architecture architecture_of(const ModelOptions& options, const Context& context) {
  NetworkConfig config = read_network_config(parse_json(options.config, "config"), options.inputs, options.outputs);
  for (const std::string& warning : config.warnings) context.log(Level::warning, "{}", warning);
  if (options.leaves_network_out) config.architecture.network.reset();
  return std::move(config.architecture);
}

}  // namespace

OpenModel::OpenModel(const ModelOptions& options, const Context& context)
    : device_(open_device(options.device).device),
      model_(*device_, architecture_of(options, context), options.precision) {}

void OpenModel::initial_weights(std::uint64_t seed, const ArrayView& result, const Call& call) {
  staging_.require_result("params", result, {architecture().weight_count()});
  if (result.size() == 0) return;
  call.on(*device_, [&] {
    staging_.write(block_on_device(*device_, result.shape, diffdvr::initial_weights(architecture(), seed)), result);
  });
}

void OpenModel::require_shapes(const ModelViews& arrays) const {
  const Shape& found = arrays.points.shape;
  if (found.size() != 2 || found[1] != architecture().inputs)
    throw InputError("points: found the shape {}; expected [point, {}]", found, architecture().inputs);
  const Shape weights{architecture().weight_count()}, outputs{found[0], architecture().outputs()};
  staging_.require_array("params", arrays.weights, weights);
  staging_.require_array("points", arrays.points, found);
  if (arrays.outputs) staging_.require_result("outputs", *arrays.outputs, outputs);
  if (arrays.d_weights) staging_.require_result("d_params", *arrays.d_weights, weights);
  if (arrays.d_points) staging_.require_result("d_points", *arrays.d_points, found);
  if (arrays.d_outputs) staging_.require_array("d_outputs", *arrays.d_outputs, outputs);
  if (arrays.tangents) staging_.require_array("tangents", *arrays.tangents, found);
  if ((arrays.d_weights || arrays.d_points) && !arrays.d_outputs)
    throw InputError("d_outputs: missing; a gradient needs the derivative by the outputs");
  if (arrays.tangents && architecture().network)
    throw InputError("tangents: they are for an encoding alone, and this model has a network");
}

void OpenModel::evaluate(const ModelViews& arrays, const Call& call) {
  require_shapes(arrays);
  call.on(*device_, [&] {
    const auto input = [&](const std::string& name, const std::optional<ArrayView>& array) -> const float* {
      return array && array->size() > 0 ? staging_.on_device(name, *array).on_device->data() : nullptr;
    };
    std::vector<std::pair<Block, ArrayView>> results;
    const auto result = [&](const std::string& name, const std::optional<ArrayView>& array) -> float* {
      if (!array || array->size() == 0) return nullptr;
      return results.emplace_back(staging_.room_for(name, *array), *array).first.on_device->data();
    };
    model_.use(input("params", arrays.weights));
    const ModelArrays on_device{input("points", arrays.points),       arrays.points.shape[0],
                                result("outputs", arrays.outputs),    input("d_outputs", arrays.d_outputs),
                                result("d_params", arrays.d_weights), result("d_points", arrays.d_points),
                                input("tangents", arrays.tangents)};
    model_.evaluate(on_device, [&] {
      if (call.cancellation != nullptr && call.cancellation->is_requested()) throw Stopped();
    });
    for (const auto& [block, array] : results) staging_.write(block, array);
  });
}

}  // namespace diffdvr
