// The transfer function in use, as a table on a device.
#pragma once

#include "render/block.hpp"
#include "render/transfer/table.hpp"

namespace diffdvr {

class StoredTransfer {
 public:
  StoredTransfer(Device& device, const TransferFunction& own, const ValueMap& map);

  /// `numbers` take the place of the function's own, unless the block is empty. Texels that lie on the device stay
  /// there, and the host then knows only how many they are. `opaque` is that of `transfer_bounds`.
  void use(const Block& numbers, float opaque);

  const TransferFunction& function() const { return function_; }
  const ValueMap& value_map() const { return map_; }
  const TransferTable<double>& table() const { return table_; }
  const TransferView<float>& view() const { return view_; }
  bool may_have_color() const { return texels_.on_device || has_color_; }

  /// In use: [entry, column].
  Block parameters() const;
  /// On the device.
  const TransferBounds* bounds();
  /// The derivative by `parameters`, given the sums of the slots. It lies where they do.
  Block gradient(const std::shared_ptr<Buffer<float>>& slots) const;

 private:
  void store(TransferFunction function);

  Device& device_;
  const TransferFunction& own_;
  ValueMap map_;
  TransferFunction function_;
  Block texels_;  ///< in use, if they lie on the device
  bool is_own_ = false, has_color_ = false, has_bounds_ = false;
  float opaque_ = 0;
  TransferTable<double> table_;
  TransferView<float> view_{};
  Buffer<Rgba<float>> rows_{device_};
  Buffer<int> bins_{device_};
  Buffer<TransferBounds> bounds_{device_};
};

/// A function's numbers as a block on the host.
Block transfer_block(TransferFunction::Type type, std::vector<double> numbers);

}  // namespace diffdvr
