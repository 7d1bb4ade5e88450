// Iterative reconstruction of a scan. A few views at a time correct the grid, as in the SART of Andersen and Kak,
// Ultrasonic Imaging 6 (1984), and a step against the total variation follows each, as in Sidky and Pan, Phys. Med.
// Biol. 53 (2008).
#pragma once

#include "tomography/projector.hpp"
#include "tomography/support.hpp"

namespace diffdvr {

class Sart {
 public:
  static constexpr double bytes_per_voxel = 4 * sizeof(float);

  struct Settings {
    ReconstructSettings::Filter filter;  ///< of the direct reconstruction that it starts from, if there is one
    double prior;                        ///< times the strength that the data suggests
    bool is_poisson;
    std::uint32_t seed;
  };

  /// All that a pass changes but the values.
  struct State {
    double relaxation = 1;
    double rms = 0;  ///< of the residuals in the last pass; before the first, of the noise
    double best_rms = 1e300;
    float least = 0;                ///< of the values
    std::int32_t has_compared = 0;  ///< itself with the direct result
  };

  /// The views' references are line integrals, all of one size.
  Sart(Device& device, const NodeGrid& wanted, ViewSpan views, const Settings& settings);

  bool is_truncated() const { return is_truncated_; }

  /// Goes through all views once, and returns their mean squared residual. If marching throws, nothing has changed.
  double pass(int number);
  bool has_converged() const;

  /// The attenuation coefficients of the wanted grid.
  Array<float> result() const;

  const State& state() const { return state_; }
  /// After it, `values` has the size that goes with the state.
  void restore(const State& state);
  Buffer<float>& values() { return values_; }

 private:
  class Residuals;

  /// Finds the support and the start.
  void start();
  /// Nothing if the views cannot be inverted.
  std::unique_ptr<FilteredBackProjection> direct() const;
  /// Makes room for the values of a support, from `state_.least` on.
  void solve_in(Support support);
  /// Beam hardening and scatter can leave no volume without negative values that explains the views. If the direct
  /// result explains them clearly better, the passes start again from that, in all of the field.
  void compare_with_direct();
  SlabView slab(float* values) const;
  /// The longest way of a view's rays through the support's box.
  double longest_chord(const Beam& beam) const;

  Device& device_;
  NodeGrid wanted_;
  std::vector<View> views_;
  std::vector<Beam> beams_;
  Support support_;
  bool is_truncated_ = false;
  Settings settings_;
  float trusted_depth_ = 1e30F;
  double noise_ = 0, high_ = 0;  ///< of the line integrals
  std::optional<Projector> projector_;
  Buffer<NodeSpan> spans_{device_};
  Buffer<float> values_{device_}, work_{device_}, pairs_{device_}, lacking_{device_};
  State state_;
};

}  // namespace diffdvr
