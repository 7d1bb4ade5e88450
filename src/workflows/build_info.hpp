// What this program was built with.
#pragma once

#include <string>

namespace diffdvr {

const char* version();
/// Name and version.
const char* compiler();
/// "75-virtual 90-real", say; empty in a build without CUDA.
const char* cuda_architectures();
/// Names and versions, with commas between them.
const char* libraries();
/// The one that it runs on: name, release and processor.
std::string operating_system();

}  // namespace diffdvr
