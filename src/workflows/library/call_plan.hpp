// One call on an open scene: what it asks for, and the views and shapes that follow from that.
#pragma once

#include "device/cancellation.hpp"
#include "workflows/library/staging.hpp"

namespace diffdvr {

struct Call {
  ArrayViews parameters;
  std::optional<std::vector<std::int64_t>> views;  ///< a negative one counts from the end
  void* stream = nullptr;                          ///< see Device::on_stream
  bool waits = false;                              ///< for the device to finish
  Cancellation* cancellation = nullptr;

  /// Does the work on its stream.
  void on(Device& device, const std::function<void()>& work) const;
};

/// The names of the parameters that the scene has.
std::vector<std::string> parameter_names(const Scene& scene);

/// It checks the call's names and shapes, and reads no array.
class CallPlan {
 public:
  CallPlan(const Scene& scene, ViewSpan own_views, const Call& call);

  /// For the renderer. Their pixels are the images', in order.
  ViewSpan views() const { return views_; }
  Shape image_shape() const { return pixel_shape({4}); }
  /// That of the values given, or else of the scene's own for the chosen views. Throws if the call has no such
  /// parameter.
  Shape shape(const std::string& name) const;
  /// A parameter with a row for each view may be given for the chosen views, or for all. These rows then count.
  Rows rows(const std::string& name) const;

 private:
  void choose_views(ViewSpan own_views);
  void lay_out_rays(const Shape& rays);
  void require_given_shape(const std::string& name, const Shape& found) const;
  void require_rows(const Shape& found, const Shape& chosen, std::string_view meaning) const;
  Shape own_shape(const std::string& name) const;
  Shape pixel_shape(const Shape& each) const;
  bool is_given(const std::string& name) const { return call_.parameters.contains(name); }

  const Scene& scene_;
  const Call& call_;
  std::int64_t view_count_ = 0, rows_ = 0, columns_ = 0;  ///< the count is of all views, chosen or not
  std::vector<std::int64_t> chosen_;
  std::vector<View> views_;
};

}  // namespace diffdvr
