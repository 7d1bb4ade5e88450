// The parser of PLY, with all that follows the reading of any mesh, and the checks of OBJ and STL.
#pragma once

#include "fuzz/samples.hpp"

namespace diffdvr::test {

Samples ply_samples(const std::filesystem::path& file);
void use_ply(const std::filesystem::path& file);

Samples obj_samples(const std::filesystem::path& file);
void use_obj(const std::filesystem::path& file);

Samples stl_samples(const std::filesystem::path& file);
void use_stl(const std::filesystem::path& file);

}  // namespace diffdvr::test
