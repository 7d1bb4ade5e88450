// CT scans, whose values are -1000 in air and 0 in water.
#pragma once

#include <string_view>

#include "io/volume/volume.hpp"

namespace diffdvr {

inline constexpr double hounsfield_air = -1000;
/// Noise in air stays above this. Scanners pad with -1500, -2000, -2048, -3024 or -32768.
inline constexpr double min_hounsfield = -1400;
/// Water's linear attenuation at 60 to 70 keV, the mean energy of a clinical scanner's beam.
inline constexpr double water_per_millimetre = 0.02;

/// In one of a `Volume::length_unit`. A scan that names none counts in millimetres.
double millimetres_per(std::string_view length_unit);

/// Goes by the file's modality or, without one, by a sample of so many values a side.
inline constexpr int hounsfield_side = 32;
bool is_hounsfield(const Volume& volume);

/// Makes air of padding that the file puts above every material, where it would hide the scan.
void clear_dense_padding(Volume& volume);

}  // namespace diffdvr
