// Watching an optimization from within the same process, as the editor does.
#pragma once

#include "config/scene_file.hpp"
#include "optimize/loop.hpp"

namespace diffdvr {

/// It is called on the optimization's own thread.
class Observer {
 public:
  virtual ~Observer() = default;

  /// False ends the optimization here, with the best that it has found.
  virtual bool after_update(const History& history) = 0;

  /// Is asked after each update, since the scene so far may be costly to make.
  virtual bool wants_picture() = 0;
  virtual void show(Device& device, const Scene& so_far, const View& view) = 0;

  /// Both are resolved, and have what the command added to the scene.
  virtual void conclude(const SceneFile& start, const SceneFile& found) = 0;
};

}  // namespace diffdvr
