// What the commands that move meshes write and show.
#pragma once

#include <nlohmann/json.hpp>

#include "workflows/fitting/matching.hpp"

namespace diffdvr {

/// "mesh.obj"; or for several, "mesh_0.obj" and so on.
std::string mesh_file_name(std::size_t index, std::size_t count);

/// The file, with its meshes as new OBJ files. `write(name, text)` stores one, and returns its path. Textures become
/// the vertices' colours.
using MeshWriter = std::function<std::filesystem::path(const std::string& name, std::string_view text)>;
SceneFile with_mesh_files(SceneFile file, const Scene& found, const MeshWriter& write);

/// The same in the session's folder.
void claim_mesh_files(const Session& session);
SceneFile write_meshes(Session& session, SceneFile file, const Scene& found);

/// Shows the meshes' outlines on the references, and warns if they match badly. Returns the figures.
Json judge_outlines(const Session& session, const Matching& matching, Page& page, const Scene& start,
                    const Scene& found, std::vector<Figure> more);

/// In a hard composite image a pixel jumps as an outline passes, and no derivative sees that.
void warn_of_hard_outlines(const Session& session, const Wrt& wrt);

}  // namespace diffdvr
