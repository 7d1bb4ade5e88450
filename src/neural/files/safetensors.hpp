// The safetensors format: the length of a JSON header, that header, and the bytes of named arrays.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/array.hpp"

namespace diffdvr {

struct Tensor {
  std::string type;  ///< such as "F32" or "U8"
  std::vector<std::int64_t> shape;
  std::string_view bytes;  ///< little-endian

  /// Throws unless it holds F16, F32 or F64.
  Array<float> floats() const;
};

struct Safetensors {
  std::map<std::string, std::string> metadata;
  std::map<std::string, Tensor> tensors;
};

/// The result points into `content`.
Safetensors parse_safetensors(std::string_view content);

/// What goes before the tensors' bytes, which follow in the order of their names.
std::string safetensors_header(const Safetensors& file);

}  // namespace diffdvr
