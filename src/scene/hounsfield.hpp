// CT scans, whose values are -1000 in air and 0 in water.
#pragma once

#include "io/volume/volume.hpp"

namespace diffdvr {

inline constexpr double hounsfield_air = -1000;
/// Water's linear attenuation at 60 to 70 keV, the mean energy of a clinical scanner's beam.
inline constexpr double water_per_millimetre = 0.02;

/// Goes by the file's modality or, without one, by the values.
bool is_hounsfield(const Volume& volume);

/// Whether a CT scan's value only fills the space outside the scanner's field of view.
bool is_padding(const Volume& volume, double value);

/// The least and greatest finite value of a CT scan that is not padding; 0 and 0 if there is none.
Range measured_range(const Volume& volume);

/// Makes air of padding that the file puts above every material, where it would hide the scan.
void clear_dense_padding(Volume& volume);

}  // namespace diffdvr
