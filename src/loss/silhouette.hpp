// The shape that a reference shows: where its alpha, or without one its brightness, is above half its greatest.
#pragma once

#include "render/view.hpp"

namespace diffdvr {

class Device;

class Silhouette {
 public:
  /// Throws if the view shows no outline.
  Silhouette(Device& device, const View& view);

  /// In pixels of the view, as a column and a row.
  std::array<double, 2> centroid() const { return centroid_; }
  double area() const { return area_; }
  /// The least rectangle of the view's pixels that holds it.
  const Crop& bounds() const { return bounds_; }
  bool has_colors() const { return has_colors_; }

  /// Of it, and of where the image's alpha is above 0. Pixels that are left out do not count.
  std::array<double, 2> intersection_and_union(const Image& image) const;

  /// A part of the view, whose reference has the alpha that `RasterAlpha::outline` gives this shape. As the render and
  /// the reference then spread alike, a blur does not bias the fit. The crop and the blur are in the view's pixels.
  View softened(const Crop& crop, double blur) const;

  /// The view, with all pixels left out but those well inside it.
  View inside() const;

 private:
  float smooth(int column, int row) const;
  void trace_outline();

  Device* device_;
  View view_;
  std::vector<float> shares_;  ///< from 0 to 1; NaN where a pixel is left out
  std::vector<std::array<float, 2>> outline_;
  std::array<double, 2> centroid_{};
  double area_ = 0;
  Crop bounds_;
  bool has_colors_ = false;
};

}  // namespace diffdvr
