// The parsers in the DICOM module that need none of its libraries.
#pragma once

#include "fuzz/samples.hpp"

namespace diffdvr::test {

Samples jpeg_samples(const std::filesystem::path& file);
Samples rle_samples(const std::filesystem::path& file);
Samples csa_samples(const std::filesystem::path& file);

void use_jpeg(const std::filesystem::path& file);
void use_rle(const std::filesystem::path& file);
void use_csa(const std::filesystem::path& file);

}  // namespace diffdvr::test
