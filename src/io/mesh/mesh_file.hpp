// Reading a mesh in any known format, and writing one as OBJ.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "io/mesh/mesh.hpp"

namespace diffdvr {

/// Whether `read_mesh` knows the ending.
bool is_mesh_name(const std::filesystem::path& path);

/// With `ignored` the mesh is white, and no material or texture is opened.
enum class MeshColors : std::uint8_t { read, ignored };

/// Vertices and triangles keep the file's order; of equal ones, the first stays. Every error names the file.
Mesh read_mesh(const std::filesystem::path& path, MeshColors colors = MeshColors::read);

/// Vertices as floats, their colours unless all are white, and triangles. Materials are left out.
std::string encode_obj(const Mesh& mesh);

}  // namespace diffdvr
