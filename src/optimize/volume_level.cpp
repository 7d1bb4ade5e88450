#include "optimize/volume_level.hpp"

namespace diffdvr {

VolumeLevel::VolumeLevel(Device& device, const LoadedScene& start, const CheckedObjective& objective)
    : device_(device), renderer_(device, start, Skipping::off), adjoint_(renderer_, objective) {
  values_.assign(std::get<Array<float>>(start.volume->voxels));
  moved_.resize(values_.size());
  means_.zeros(values_.size());
  squares_.zeros(values_.size());
}

double VolumeLevel::prior_value(const Prior& prior) {
  device_.run(PriorSum{prior, values_.data(), sum_.resize(1)});
  return sum_.download()[0];
}

void VolumeLevel::step(const ValueRule& color, const ValueRule& absorption, const Adam<float>& adam) {
  device_.run(VolumeStep{color, absorption, adam, values_.data(), adjoint_.by_voxels().data(), means_.data(),
                         squares_.data(), moved_.data()});
  std::swap(values_, moved_);
  renderer_.set_voxels(values_.data());
}

void VolumeLevel::exchange(Archive& archive) {
  for (Buffer<float>* buffer : {&values_, &means_, &squares_}) archive.exchange_fixed(device_, *buffer);
  if (archive.restores()) renderer_.set_voxels(values_.data());
}

PlacedVolume VolumeLevel::download() const {
  const PlacedVolume& first = *start().volume;
  Array<float> values(values_.size());
  device_.download(values.data(), values_.data(), values.size() * sizeof(float));
  return {.size = first.size,
          .channels = first.channels,
          .voxels = std::move(values),
          .range = first.range,
          .index_to_world = first.index_to_world,
          .index_to_file = first.index_to_file};
}

}  // namespace diffdvr
