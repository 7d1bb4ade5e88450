// A byte source over a decoder that works in blocks.
#pragma once

#include <cstring>
#include <functional>
#include <utility>

#include "core/array.hpp"
#include "io/stream/byte_source.hpp"

namespace diffdvr {

/// Bytes that a decoder gives a block at a time.
class BlockSource final : public ByteSource {
 public:
  /// `next` throws if there is no further block. All blocks together have at most `max_bytes`.
  BlockSource(double max_bytes, std::function<Array<std::byte>()> next)
      : most_left_(static_cast<std::uint64_t>(std::min(max_bytes, 0x1p63))), next_(std::move(next)) {}

  void read(std::span<std::byte> bytes) override {
    most_left_ -= std::min<std::uint64_t>(most_left_, bytes.size());
    while (!bytes.empty()) {
      while (used_ == block_.size()) {
        block_ = next_();
        used_ = 0;
      }
      const std::size_t count = std::min(bytes.size(), block_.size() - used_);
      std::memcpy(bytes.data(), &block_[used_], count);
      used_ += count;
      bytes = bytes.subspan(count);
    }
  }

  void require(double bytes, std::string_view what) const override { require_expansion(bytes, what, most_left_, 1); }

 private:
  std::uint64_t most_left_;
  std::function<Array<std::byte>()> next_;
  Array<std::byte> block_;
  std::size_t used_ = 0;
};

}  // namespace diffdvr
