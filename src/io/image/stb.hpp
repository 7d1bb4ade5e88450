#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

/// The calls into stb, whose code is compiled in one file, private and set up for PNG and JPEG.
namespace diffdvr::stb {

/// stb counts bytes in an int.
inline constexpr double most_bytes = 2e9;

std::string encode_png(const std::uint8_t* rgba, int width, int height);

struct Picture {
  int width = 0, height = 0;
  int channels = 0;                                                        ///< in the file
  std::unique_ptr<std::uint16_t, void (*)(void*)> rgba{nullptr, nullptr};  ///< straight alpha
};

/// The width and height alone.
std::optional<Picture> picture_size(std::string_view bytes);
std::optional<Picture> decode(std::string_view bytes);

}  // namespace diffdvr::stb
