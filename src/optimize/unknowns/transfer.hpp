// The transfer function as an unknown.
#pragma once

#include "optimize/unknowns/variable.hpp"

namespace diffdvr {

class TransferUnknown final : public Unknown {
 public:
  /// The scene's own function, in its own form.
  TransferUnknown(const Scene& scene, const Objective& weights);
  /// A texture of one grey texel, to `resample`. `pull` is a factor on how much its texels follow their neighbours.
  TransferUnknown(const Scene& scene, const Objective& weights, double pull);

  /// Of a texture.
  void resample(int texels);

  std::string name() const override { return "tf"; }
  void apply(Update& update) const override { update.parameters[name()] = block(); }
  double add_prior(Block& gradient) override;
  void descend(const Update& update, const Gradients& gradients, double loss, const Tick& tick) override;
  void exchange(Archive& archive) override;
  void write_to(Scene& scene, std::span<View> views) const override;

 private:
  Block block() const;
  bool is_logarithmic(std::size_t variable) const;
  void keep_points_in_order();

  TransferFunction form_;
  Objective weights_;
  std::optional<double> pull_;
  std::vector<Variable> variables_;  ///< as `transfer_parameters`, or the logarithm of one
};

}  // namespace diffdvr
