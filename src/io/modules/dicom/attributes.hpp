// From a DICOM file's elements to the records that itk_module.h describes.
#pragma once

#include "../answer.hpp"
#include "pixels.hpp"

namespace diffdvr {

void describe_attributes(const gdcm::DataSet& set, const Pixels& pixels, Answer& answer);

}  // namespace diffdvr
