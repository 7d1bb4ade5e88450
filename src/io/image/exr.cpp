#include "io/image/exr.hpp"

#include <Iex.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>
#include <ImfVersion.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <vector>

#include "core/error.hpp"
#include "io/image/blank_image.hpp"
#include "io/stream/byte_source.hpp"

namespace diffdvr {
namespace {

using ChannelNames = std::array<const char*, 4>;
constexpr ChannelNames rgba_names{"R", "G", "B", "A"};
constexpr ChannelNames grey_names{"Y", nullptr, nullptr, "A"};
constexpr int no_threads = 0;

/// Lays `image` over `window`. On reading, a channel that the file lacks (it can only be alpha) is filled with 1.
Imf::FrameBuffer frame_buffer(const Image& image, const Imath::Box2i& window, const ChannelNames& names) {
  constexpr std::size_t pixel_bytes = 4 * sizeof(float);
  Imf::FrameBuffer buffer;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] == nullptr) continue;
    buffer.insert(names[i], Imf::Slice::Make(Imf::FLOAT, &image.pixels[i], window, pixel_bytes,
                                             pixel_bytes * image.width, 1, 1, 1.0));
  }
  return buffer;
}

bool is_grey(const Imf::ChannelList& channels) {
  const auto has = [&](const char* name) { return channels.findChannel(name) != nullptr; };
  if (has("R") && has("G") && has("B")) return false;
  if (has("Y") && !has("RY") && !has("BY")) return true;
  std::vector<std::string> names;
  for (auto channel = channels.begin(); channel != channels.end(); ++channel) names.emplace_back(channel.name());
  throw InputError("its channels are {}; an image has R, G and B, or Y alone, with or without A",
                   fmt::join(names, ", "));
}

Image image_for(const Imath::Box2i& window) {
  return blank_image(std::int64_t{window.max.x} - window.min.x + 1, std::int64_t{window.max.y} - window.min.y + 1);
}

/// A file may store more or less than it shows. What it leaves out is black, and clear if it has alpha.
Image displayed(const ImageFile& stored, const Imath::Box2i& data, const Imath::Box2i& display) {
  Image image = image_for(display);
  const std::array<float, 4> outside{0, 0, 0, stored.has_alpha ? 0.0F : 1.0F};
  for (int row = 0; row < image.height; ++row) {
    for (int column = 0; column < image.width; ++column) {
      const Imath::V2i place = display.min + Imath::V2i(column, row);
      const float* from =
          data.intersects(place) ? stored.image.at(place.x - data.min.x, place.y - data.min.y) : outside.data();
      std::copy_n(from, 4, image.at(column, row));
    }
  }
  return image;
}

ImageFile decode(const std::filesystem::path& path) {
  Imf::InputFile input(path.string().c_str(), no_threads);
  const Imf::Header& header = input.header();
  const Imath::Box2i data = header.dataWindow();
  const bool grey = is_grey(header.channels());
  ImageFile file{image_for(data), header.channels().findChannel("A") != nullptr};
  input.setFrameBuffer(frame_buffer(file.image, data, grey ? grey_names : rgba_names));
  input.readPixels(data.min.y, data.max.y);
  Array<float>& pixels = file.image.pixels;
  for (std::size_t i = 0; grey && i < pixels.size(); i += 4) pixels[i + 1] = pixels[i + 2] = pixels[i];
  if (header.displayWindow() != data) file.image = displayed(file, data, header.displayWindow());
  return file;
}

}  // namespace

std::string encode_exr(const Image& image) {
  Imf::Header header(image.width, image.height);
  header.compression() = Imf::ZIP_COMPRESSION;
  header.zipCompressionLevel() = 1;
  for (const char* name : rgba_names) header.channels().insert(name, Imf::Channel(Imf::FLOAT));
  Imf::StdOSStream stream;
  {
    // The table of offsets is written as the file closes.
    Imf::OutputFile output(stream, header, no_threads);
    output.setFrameBuffer(frame_buffer(image, header.dataWindow(), rgba_names));
    output.writePixels(image.height);
  }
  return stream.str();
}

ImageFile read_exr(const std::filesystem::path& path) {
  if (const std::string start = FileSource(path).read_text(4); !Imf::isImfMagic(start.data())) {
    throw InputError("not an OpenEXR image: it starts with {:?}", start);
  }
  try {
    return decode(path);
  } catch (const Iex::BaseExc& error) {
    throw InputError("truncated or damaged: {}", error.what());
  }
}

}  // namespace diffdvr
