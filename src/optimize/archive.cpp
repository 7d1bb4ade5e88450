#include "optimize/archive.hpp"

#include "core/array.hpp"

namespace diffdvr {

void Archive::require(bool fits) {
  if (!fits) throw InputError("it is damaged: its contents do not fit the scene; remove it to start again");
}

void Archive::exchange_bytes(std::span<std::byte> bytes) {
  if (!restores()) return sink_({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  require(bytes.size() <= unread_);
  unread_ -= bytes.size();
  source_->read(bytes);
}

void Archive::skip(std::uint64_t bytes) {
  require(bytes <= unread_);
  unread_ -= bytes;
  source_->skip(bytes);
}

void Archive::exchange_fixed(Device& device, Buffer<float>& buffer) {
  constexpr std::size_t most = 1 << 20;
  for (std::size_t first = 0; first < buffer.size(); first += most)
    exchange_planes(device, Split(1), buffer.data() + first,
                    static_cast<std::int64_t>(std::min(most, buffer.size() - first)));
}

void Archive::exchange_planes(Device& device, const Split& split, float* own, std::int64_t floats_per_plane) {
  const Planes planes = split.own();
  Array<std::byte> bytes(floats_per_plane * sizeof(float));
  const auto place_of = [&](std::int64_t plane) { return own + (plane - planes.first) * floats_per_plane; };
  if (restores()) {
    skip(planes.first * bytes.size());
    for (auto [plane, end] = planes; plane < end; ++plane) {
      exchange_bytes(bytes);
      device.upload(place_of(plane), bytes.data(), bytes.size());
    }
    return skip((split.depth() - planes.end) * bytes.size());
  }
  const auto read_own = [&](std::int64_t plane, std::span<std::byte> result) {
    device.download(result.data(), place_of(plane), result.size());
  };
  split.gather(std::ssize(bytes), read_own, [&](const Split::PlaneReader& read) {
    for (std::int64_t plane = 0; plane < split.depth(); ++plane) {
      read(plane, bytes);
      exchange_bytes(bytes);
    }
  });
}

}  // namespace diffdvr
