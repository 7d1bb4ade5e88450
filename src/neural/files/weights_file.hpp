// A model's weights as other programs save them: one flat vector.
#pragma once

#include <filesystem>

#include "core/array.hpp"

namespace diffdvr {

/// From a .npy, a .safetensors, or a .msgpack snapshot of tiny-cuda-nn's Trainer. Its errors do not name the file.
Array<float> read_weights(const std::filesystem::path& path);

}  // namespace diffdvr
