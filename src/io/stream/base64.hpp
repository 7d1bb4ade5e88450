// Base64 in both directions, by Nettle.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "io/stream/byte_source.hpp"

namespace diffdvr {

/// Padded, and on one line.
std::string to_base64(std::string_view bytes);

/// The bytes in a text of at most `length` letters, which `next_text` gives in parts, and then empty. White space and
/// padding may come anywhere. The text may go on with anything else: that is a fault only if more bytes are asked for.
std::unique_ptr<ByteSource> from_base64(std::uint64_t length, std::function<std::string()> next_text);

}  // namespace diffdvr
