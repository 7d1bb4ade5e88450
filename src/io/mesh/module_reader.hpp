// The program's side of io/modules/meshes/meshes_module.h.
#pragma once

#include <functional>

#include "io/mesh/polygons.hpp"
#include "io/modules/meshes/meshes_module.h"

namespace diffdvr {

/// What `call` has the module read, but for the polygons' sizes. Textures are named as the file names them.
Polygons ask_polygons(const std::function<void(const DiffdvrPolygonSink*, const DiffdvrAnswer*)>& call);

/// Where a file lies that a mesh in `folder` names. The name may be from Windows, or a path on its author's machine.
std::filesystem::path companion_path(const std::filesystem::path& folder, std::string name);

}  // namespace diffdvr
