// An optimizer's state as bytes.
#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "device/device.hpp"

namespace diffdvr {

/// One list of `exchange` calls both saves and restores it.
class Archive {
 public:
  /// For saving.
  Archive() = default;
  /// For restoring.
  explicit Archive(std::string_view saved) : restores_(true), unread_(saved) {}

  bool restores() const { return restores_; }
  bool is_used_up() const { return unread_.empty(); }
  std::string bytes() && { return std::move(written_); }

  template <class T>
  void exchange(T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    if (restores_) {
      std::memcpy(&value, take(sizeof value), sizeof value);
    } else {
      written_.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
  }

  template <class T>
  void exchange(std::vector<T>& values) {
    std::uint64_t count = values.size();
    exchange(count);
    require(!restores_ || count <= unread_.size());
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

  void exchange_fixed(Device& device, Buffer<float>& buffer) {
    const std::size_t bytes = buffer.size() * sizeof(float);
    if (restores_) return device.upload(buffer.data(), take(bytes), bytes);
    written_.resize(written_.size() + bytes);
    device.download(&written_[written_.size() - bytes], buffer.data(), bytes);
  }

  static void require(bool fits) {
    if (!fits) throw InputError("it is damaged: its contents do not fit the scene; remove it to start again");
  }

 private:
  const char* take(std::size_t bytes) {
    require(bytes <= unread_.size());
    return std::exchange(unread_, unread_.substr(bytes)).data();
  }

  bool restores_ = false;
  std::string written_;
  std::string_view unread_;
};

}  // namespace diffdvr
