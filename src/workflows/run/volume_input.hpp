// For the commands that take a volume in place of a scene.
#pragma once

#include "config/scene_file.hpp"
#include "workflows/context.hpp"
#include "workflows/options.hpp"

namespace diffdvr {

/// The first input as a scene's `volume`, with what --array, --frame and --set say of it: which part to read, the
/// layout of a headerless file, and geometry in place of the file's. Any other key is refused.
VolumeSettings input_volume_settings(const Options& options);

/// Reads the volume that `input_volume_settings` describes. One that need not be downsampled may go to `slabs`.
Volume input_volume(const Options& options, const SlabSink* slabs = nullptr);

/// The same, and logs its warnings.
Volume read_input_volume(const Options& options, const Context& context);

/// For a look at its values: the same, but of a network only a coarser grid in its box.
Volume look_at_input_volume(const Options& options, const Context& context);

}  // namespace diffdvr
