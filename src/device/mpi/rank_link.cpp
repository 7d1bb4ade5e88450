#include "device/mpi/rank_link.hpp"

namespace diffdvr {

void RankLink::sum(std::int64_t* values, std::size_t count) {
  const std::size_t bytes = count * sizeof(std::int64_t);
  bytes_summed_ += static_cast<std::int64_t>(bytes);
  if (direct_) return direct_->sum(values, count);
  if (!device_.traits().gpu) return ranks_.sum({values, count});
  on_host_.resize(count);
  device_.download(on_host_.data(), values, bytes);
  ranks_.sum(on_host_);
  device_.upload(values, on_host_.data(), bytes);
}

void RankLink::exchange(const Messages& messages) {
  for (const DiffdvrMessage& message : messages.out) bytes_sent_ += message.rank == ranks_.rank() ? 0 : message.bytes;
  if (direct_) return direct_->exchange(messages);
  if (!device_.traits().gpu) return ranks_.exchange(messages);
  Messages staged = messages;
  std::vector<Array<std::byte>> copies;
  const auto stage = [&](DiffdvrMessage& message) {
    return std::exchange(message.place, copies.emplace_back(message.bytes).data());
  };
  for (DiffdvrMessage& message : staged.in) stage(message);
  for (DiffdvrMessage& message : staged.out) {
    const void* on_device = stage(message);
    device_.download(message.place, on_device, message.bytes);
  }
  ranks_.exchange(staged);
  for (std::size_t i = 0; i < staged.in.size(); ++i)
    device_.upload(messages.in[i].place, staged.in[i].place, staged.in[i].bytes);
}

}  // namespace diffdvr
