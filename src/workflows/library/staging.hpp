// Between a caller's arrays and a device's blocks. An array that the kernels can take as it is, is not copied.
#pragma once

#include "render/image_sink.hpp"
#include "workflows/library/array_view.hpp"

namespace diffdvr {

/// Which rows of an array with a row for each view a call takes, in order. None means all.
using Rows = std::span<const std::int64_t>;

/// A `place` names an argument. A copy made for it holds until that place is used again.
class Staging {
 public:
  explicit Staging(Device& device) : device_(device) {}

  Block on_device(const std::string& place, const ArrayView& array, Rows rows = {});
  Block on_host(const std::string& place, const ArrayView& array, Rows rows = {});
  /// Images on the host stay there, and go to a GPU batch by batch.
  Pixels<const float> pixels(const std::string& place, const ArrayView& images);
  /// Where images are rendered to. `write` then copies them, if the array is on a GPU and not aligned.
  Pixels<float> result_pixels(const ArrayView& images);
  void write(const Pixels<float>& pixels, const ArrayView& result);

  /// With `rows`, adds each row of the block to its row of a result that is otherwise zero.
  void write(const Block& block, const ArrayView& result, Rows rows = {});

  /// Where the device writes a result: in the array itself if it can, and otherwise in memory that `write` copies.
  /// An array without data stands for a result that nobody wants.
  Block room_for(const std::string& place, const ArrayView& result);

  /// Throws unless it has this shape, and the device can reach it.
  void require_array(std::string_view place, const ArrayView& array, const Shape& shape) const;
  /// Such an array, of plain floats.
  void require_result(std::string_view place, const ArrayView& array, const Shape& shape) const;

 private:
  void require_reachable(const ArrayView& array) const;
  bool is_on_device(const ArrayView& array) const { return array.gpu == device_.traits().gpu; }
  bool suits_kernels(const ArrayView& array) const;
  Buffer<float>& memory(const std::string& place) { return memory_.try_emplace(place, device_).first->second; }
  float* floats_on_device(const std::string& place, const ArrayView& array);

  Device& device_;
  std::map<std::string, Buffer<float>> memory_;
};

}  // namespace diffdvr
