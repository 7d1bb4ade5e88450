// A DICOM file as GDCM parses it, and access to its elements that trips none of GDCM's assertions.
#pragma once

#include <gdcmReader.h>

#include <cstdint>
#include <string_view>
#include <vector>

namespace diffdvr {

inline constexpr std::uint32_t pixel_data = 0x7fe00010, float_pixel_data = 0x7fe00008, double_pixel_data = 0x7fe00009;

/// False for a file that is no image, such as a DICOMDIR or a report. Throws a Refusal if it is cut short.
bool read_through_pixels(gdcm::Reader& reader, const char* path);

/// Empty if the element is absent, or is a sequence. Binary numbers are in this machine's byte order.
std::string_view bytes_of(const gdcm::DataElement& element);
std::string_view bytes_of(const gdcm::DataSet& set, std::uint32_t tag);

/// Of a sequence; none if it is absent.
std::vector<gdcm::DataSet> items(const gdcm::DataSet& set, std::uint32_t tag);

}  // namespace diffdvr
