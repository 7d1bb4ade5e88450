// A byte source over memory.
#pragma once

#include "io/stream/byte_source.hpp"

namespace diffdvr {

class ViewSource final : public ByteSource {
 public:
  explicit ViewSource(std::string_view bytes) : left_(bytes) {}

  void read(std::span<std::byte> bytes) override {
    require(static_cast<double>(bytes.size()), "its numbers");
    left_.remove_prefix(left_.copy(reinterpret_cast<char*>(bytes.data()), bytes.size()));
  }
  void require(double bytes, std::string_view what) const override { require_expansion(bytes, what, left_.size(), 1); }

 private:
  std::string_view left_;
};

}  // namespace diffdvr
