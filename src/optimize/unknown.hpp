// A named block of parameters while it is being optimized: its values, how far each moves in an update, and the
// constraints that they keep to. The loop and the checkpoint go over a list of these, so any can be optimized together.
#pragma once

#include <string>
#include <vector>

#include "optimize/archive.hpp"
#include "render/renderer.hpp"

namespace diffdvr {

struct Tick {
  int update;    ///< from 0, over all stages
  int in_stage;  ///< from 0
  double rate;
};

/// What one update renders.
struct Update {
  std::vector<View> views;
  std::vector<std::size_t> rows;  ///< which each view is, for an unknown that has numbers for each
  Blocks parameters;
};

class Unknown : Pinned {
 public:
  virtual ~Unknown() = default;

  /// One of render/parameters.hpp.
  virtual std::string name() const = 0;
  /// Puts its values among the parameters, or moves the views.
  virtual void apply(Update& update) const = 0;
  /// Returns its priors' part of the loss. It may add their derivative to `gradient`.
  virtual double add_prior(Block& /*gradient*/) { return 0; }
  /// Makes one step, and keeps its constraints.
  virtual void descend(const Update& update, const Gradients& gradients, double loss, const Tick& tick) = 0;

  /// Saves or restores all that `descend` changes.
  virtual void exchange(Archive& archive) = 0;
  /// Makes its values the scene's own, or those of the recipe's views.
  virtual void write_to(Scene& scene, std::span<View> views) const = 0;

  double rate_share = 1;  ///< of the learning rate
};

}  // namespace diffdvr
