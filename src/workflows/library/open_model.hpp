// A neural model that stays on its device, for a caller's arrays. docs/neural.md describes it.
#pragma once

#include "device/devices.hpp"
#include "neural/model.hpp"
#include "workflows/context.hpp"
#include "workflows/library/call_plan.hpp"

namespace diffdvr {

struct ModelOptions {
  std::string config;  ///< JSON
  std::optional<int> inputs, outputs;
  DeviceChoice device;
  Precision precision = Precision::half;
  bool leaves_network_out = false;  ///< it is the encoding alone, but padded as the network takes it
};

/// As `ModelArrays`. Any result may be left out.
struct ModelViews {
  ArrayView weights, points;
  std::optional<ArrayView> outputs, d_outputs, d_weights, d_points, tangents;
};

/// One thread at a time may use it.
class OpenModel : Pinned {
 public:
  OpenModel(const ModelOptions& options, const Context& context);

  const Device::Traits& traits() const { return device_->traits(); }
  const Architecture& architecture() const { return model_.architecture(); }

  void initial_weights(std::uint64_t seed, const ArrayView& result, const Call& call);
  void evaluate(const ModelViews& arrays, const Call& call);

 private:
  void require_shapes(const ModelViews& arrays) const;

  std::unique_ptr<Device> device_;
  Model model_;
  Staging staging_{*device_};
};

}  // namespace diffdvr
