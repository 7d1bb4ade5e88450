// Memory for the tasks of kernels/mesh/task.hpp.
#pragma once

#include "device/device.hpp"
#include "kernels/mesh/task.hpp"

namespace diffdvr {

/// Holds one array at a time, of whichever number type is in use.
class AnyBuffer {
 public:
  explicit AnyBuffer(Device& device) : bytes_(device) {}

  template <class T>
  T* resize(std::size_t size) {
    return reinterpret_cast<T*>(bytes_.resize(size * sizeof(T)));
  }
  template <class T>
  T* assign(const std::vector<T>& values) {
    return reinterpret_cast<T*>(bytes_.assign(std::as_bytes(std::span(values))));
  }

 private:
  Buffer<std::byte> bytes_;
};

/// Three floats on the device for each of some vertices or texels; or none, if nobody wants that derivative.
struct Totals3 {
  Triple<float>* items = nullptr;
  std::int64_t size = 0;
};

/// The memory behind `ExactSums`.
class ExactAccumulator {
 public:
  explicit ExactAccumulator(Device& device) : device_(device) {}

  ExactSums start(const Totals3& totals) {
    totals_ = totals;
    return sums_ = {{totals.items == nullptr ? nullptr : counts_.zeros(totals.size), greatest_.zeros(1)}};
  }

  void collect(double factor) {
    if (sums_.is_wanted()) device_.draw(CollectExactSums{sums_, totals_.size, factor, totals_.items});
  }

 private:
  Device& device_;
  Totals3 totals_;
  ExactSums sums_{};
  Buffer<Triple<std::int64_t>> counts_{device_};
  Buffer<float> greatest_{device_};
};

/// Runs a task that has `d_vertices` and `d_colors` twice, as `ExactSums` ask.
class Scatter {
 public:
  explicit Scatter(Device& device) : device_(device) {}

  /// Adds `factor` times its sums to the totals.
  template <class Task>
  void run(Task task, const Totals3& d_vertices, const Totals3& d_colors, double factor) {
    task.d_vertices = vertices_.start(d_vertices);
    task.d_colors = colors_.start(d_colors);
    Task measuring = task;
    measuring.d_vertices.only_measures = measuring.d_colors.only_measures = true;
    if (task.d_vertices.is_wanted() || task.d_colors.is_wanted()) device_.draw(measuring);
    device_.draw(task);
    vertices_.collect(factor);
    colors_.collect(factor);
  }

 private:
  Device& device_;
  ExactAccumulator vertices_{device_}, colors_{device_};
};

}  // namespace diffdvr
