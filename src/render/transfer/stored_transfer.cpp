#include "render/transfer/stored_transfer.hpp"

#include "render/transfer/gradient.hpp"

namespace diffdvr {

Block transfer_block(TransferFunction::Type type, std::vector<double> numbers) {
  const int columns = parameters_per_entry(type);
  return {{columns == 0 ? 0 : std::ssize(numbers) / columns, columns}, std::move(numbers)};
}

StoredTransfer::StoredTransfer(Device& device, const TransferFunction& own, const ValueMap& map)
    : device_(device), own_(own), map_(map) {
  use({}, 0);
}

void StoredTransfer::use(const Block& numbers, float opaque) {
  if (std::exchange(opaque_, opaque) != opaque) has_bounds_ = false;
  if (numbers.shape.empty() && is_own_) return;
  is_own_ = has_bounds_ = false;
  if (!numbers.on_device) {
    store(numbers.shape.empty() ? own_ : with_parameters(own_, numbers.numbers));
    is_own_ = numbers.shape.empty();
    return;
  }
  if (texels_.shape != numbers.shape) store(with_parameters(own_, std::vector<double>(numbers.size())));
  texels_ = numbers;
  const std::int64_t count = numbers.shape[0];
  TransferBounds* bounds = bounds_.zeros(1);
  device_.run(TexelTable{reinterpret_cast<const Rgba<float>*>(numbers.on_device->data()), count,
                         std::abs(view_.scale) * static_cast<float>(count - 1), opaque, rows_.data(), bounds,
                         static_cast<double*>(bounds->variation)});
  has_bounds_ = true;
}

void StoredTransfer::store(TransferFunction function) {
  texels_ = {};
  function_ = std::move(function);
  table_ = transfer_table(function_, map_);
  has_color_ = transfer_bounds(table_, 0).value.color > 0;
  view_ = table_.view(rows_.assign(table_.rows<float>()), bins_.assign(table_.bins()));
}

Block StoredTransfer::parameters() const {
  return texels_.on_device ? texels_ : transfer_block(function_.type, transfer_parameters(function_));
}

const TransferBounds* StoredTransfer::bounds() {
  if (!has_bounds_) bounds_.assign(std::array{transfer_bounds(table_, opaque_)});
  has_bounds_ = true;
  return bounds_.data();
}

Block StoredTransfer::gradient(const std::shared_ptr<Buffer<float>>& slots) const {
  if (texels_.on_device) return block_over(device_, texels_.shape, slots->data(), slots);  // a texel is a slot
  return transfer_block(function_.type, transfer_gradient(function_, table_, map_, slots->download()));
}

}  // namespace diffdvr
