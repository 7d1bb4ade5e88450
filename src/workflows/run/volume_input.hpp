// For the commands that take a volume in place of a scene.
#pragma once

#include "config/scene_file.hpp"
#include "neural/network.hpp"
#include "workflows/context.hpp"
#include "workflows/options.hpp"

namespace diffdvr {

/// For a result that is one file, and so has no `OutputFolder`.
void refuse_to_replace(const std::vector<std::filesystem::path>& inputs, const std::filesystem::path& to);

/// The first input as a scene's `volume`, with what --array, --frame and --set say of it: which part to read, the
/// layout of a headerless file, and geometry in place of the file's. Any other key is refused.
VolumeSettings input_volume_settings(const Options& options);

/// Reads the volume that `input_volume_settings` describes. One that need not be downsampled may go to `slabs`.
Volume input_volume(const Options& options, const SlabSink* slabs = nullptr);

/// The same, and logs its warnings.
Volume read_input_volume(const Options& options, const Context& context);

/// For a look at the values of an input that is a network: a coarser grid in its box. It logs the warnings.
Volume look_at(const NeuralVolume& volume, const Options& options, const Context& context);

}  // namespace diffdvr
