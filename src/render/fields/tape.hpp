// The march through a network. For a share of the tiles at a time, it records the network's values at the samples that
// may show, and marches through those. kernels/tape/view.hpp has the layout.
#pragma once

#include "core/geometry.hpp"
#include "neural/model.hpp"

namespace diffdvr {

class Tape : Pinned {
 public:
  /// The model's input spans a box of `size` nodes.
  Tape(Model& model, const Size3& size);

  void march(const RayTask& task);

 private:
  /// What a job needs beside the values.
  struct Needs {
    bool gradient, slopes, d_values;
  };

  template <class Job>
  void march_all(Job job);
  template <class Job>
  void march_share(Job job);

  int channels() const { return view_.has_colors || needs_.gradient ? 4 : 1; }
  /// Returns how many tiles are likely to fit.
  int lay_out(std::int64_t tiles, float max_steps, const SkipMapView& skip_map);
  /// False if the rays want more pages than there are.
  bool record(WantPages round);
  /// Calls `action` for each probe of each batch of the pages from `first` on, once the model has its points.
  void each_probe(int first, const std::function<void(const Probe&)>& action);
  void record_probe(const Probe& probe);
  void backward(const FieldAdjointJob& job);

  Model& model_;
  Device& device_;
  Triple<float> last_;
  std::int64_t affordable_floats_;
  Needs needs_{};
  TapeView view_{};
  int pages_per_ray_ = 0, capacity_ = 0, used_ = 0;  ///< the last two count pages
  Buffer<TapeRay> rays_{device_};
  Buffer<int> pages_{device_}, owners_{device_}, wanted_{device_}, asked_{device_}, unfinished_{device_};
  Buffer<float> numbers_{device_};
};

}  // namespace diffdvr
