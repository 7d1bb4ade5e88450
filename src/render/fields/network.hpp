// The field of a scene's network. Its parameters are the weights.
#pragma once

#include <memory>

#include "render/field.hpp"
#include "scene/scene.hpp"

namespace diffdvr {

/// Its bounds are sampled, and not proved.
std::unique_ptr<StoredField> store_network(Device& device, const Scene& scene);

}  // namespace diffdvr
