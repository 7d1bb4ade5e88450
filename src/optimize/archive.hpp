// An optimizer's state as bytes.
#pragma once

#include <type_traits>
#include <vector>

#include "core/error.hpp"
#include "device/device.hpp"
#include "device/mpi/split.hpp"
#include "io/stream/byte_source.hpp"
#include "io/stream/file.hpp"

namespace diffdvr {

/// One list of `exchange` calls both saves and restores it. Every rank makes them.
class Archive {
 public:
  /// For saving. Only the first rank's sink gets all of it.
  explicit Archive(ByteSink sink) : sink_(std::move(sink)) {}
  /// For restoring.
  Archive(ByteSource& source, std::uint64_t bytes) : source_(&source), unread_(bytes) {}

  bool restores() const { return source_ != nullptr; }
  bool is_used_up() const { return unread_ == 0; }

  template <class T>
  void exchange(T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    exchange_bytes(std::as_writable_bytes(std::span(&value, 1)));
  }

  template <class T>
  void exchange(std::vector<T>& values) {
    std::uint64_t count = values.size();
    exchange(count);
    require(!restores() || count <= unread_);
    values.resize(count);
    for (T& value : values) exchange(value);
  }

  /// Into a vector or a buffer whose size the recipe fixes.
  template <class T>
  void exchange_fixed(std::vector<T>& values) {
    const std::size_t count = values.size();
    exchange(values);
    require(values.size() == count);
  }
  void exchange_fixed(Device& device, Buffer<float>& buffer);

  /// A whole grid, of which `own` are this rank's planes, on the device. So any number of ranks can restore it.
  void exchange_planes(Device& device, const Split& split, float* own, std::int64_t floats_per_plane);

  static void require(bool fits);

 private:
  void exchange_bytes(std::span<std::byte> bytes);
  void skip(std::uint64_t bytes);

  ByteSink sink_;
  ByteSource* source_ = nullptr;
  std::uint64_t unread_ = 0;
};

}  // namespace diffdvr
