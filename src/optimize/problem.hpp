#pragma once

#include <string>
#include <vector>

#include "optimize/archive.hpp"
#include "render/loaded_scene.hpp"

namespace diffdvr {

/// A run of updates at one level of detail, over which the learning rate falls along a cosine.
struct Stage {
  std::string name;
  int iterations;
  double rate;
  double last_share = 0;  ///< of the rate, at the end
};

struct Tick {
  int update;    ///< from 0, over all stages
  int in_stage;  ///< from 0
  double rate;
};

/// What the loop of `optimize` works on.
class Problem {
 public:
  Problem() = default;
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;
  virtual ~Problem() = default;

  /// With the default lengths and rates.
  virtual std::vector<Stage> stages() const = 0;
  /// Is called for every stage in order, even one without updates.
  virtual void begin(std::size_t stage) = 0;
  /// Returns the loss from before the update. If that is not finite, or marching throws, nothing has changed.
  virtual double update(const Tick& tick) = 0;

  /// Saves or restores all that the updates have changed. It restores after the same calls of `begin`.
  virtual void exchange(Archive& archive) = 0;

  /// The scene with the best that has been found so far.
  virtual LoadedScene result() = 0;
};

}  // namespace diffdvr
