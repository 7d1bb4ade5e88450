// What ImageJ, OME and tifffile say of a stack, in the description of its first page.
#pragma once

#include <string>
#include <vector>

#include "io/volume/tiff/tiff.hpp"

namespace diffdvr {

/// The line in an ImageJ description which says that its four channels are a pre-shaded volume.
inline constexpr std::string_view imagej_colors_line = "preshaded=true";

struct StackDescription {
  struct Axis {
    char name;  ///< 'Z', 'C' (channel) or 'T' (time)
    std::int64_t count;
  };

  std::vector<Axis> axes;                  ///< of the pages, slowest first; empty if the file does not say
  std::vector<std::string> channel_names;  ///< may be empty
  bool holds_colors = false;
  Vec3d spacing{1, 1, 1}, origin;
  bool has_depth = false;  ///< whether `spacing.z` is the file's
  std::string length_unit;
  double slope = 1, intercept = 0;
  std::vector<std::string> warnings;

  /// Gives the volume its geometry and its physical values, and passes the warnings on.
  void apply(Volume& volume) const;
};

StackDescription describe_stack(const TiffFile& file);

}  // namespace diffdvr
