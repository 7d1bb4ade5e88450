#pragma once

#include "optimize/variables.hpp"
#include "render/adjoint.hpp"

namespace diffdvr {

/// The transfer function under which the volume looks like the references: a texture from nothing, coarse to fine, or
/// the scene's own function in its own form.
class TransferProblem final : public Problem {
 public:
  TransferProblem(Device& device, const LoadedScene& loaded, std::vector<View> views,
                  const CheckedObjective& objective);

  std::vector<Stage> stages() const override;
  void begin(std::size_t stage) override;
  double update(const Tick& tick) override;
  void exchange(Archive& archive) override;
  LoadedScene result() override;

 private:
  bool from_nothing() const { return settings_.start == OptimizeSettings::Start::nothing; }
  bool is_logarithmic(std::size_t variable) const;
  void start_from_scene();
  void resample(int texels);
  void keep_points_in_order();
  TransferFunction function() const;

  LoadedScene loaded_;
  OptimizeSettings settings_;
  std::vector<View> views_;
  Objective weights_;
  Renderer renderer_;
  Adjoint adjoint_;
  std::vector<int> texel_counts_;
  TransferFunction form_;
  std::vector<Variable> variables_;  ///< as `transfer_parameters`, or the logarithm of one
};

}  // namespace diffdvr
