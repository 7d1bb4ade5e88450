#include <zlib.h>

#include <pugixml.hpp>
#include <sstream>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "io/volume/meaning.hpp"
#include "io/volume/vtk/vti_data.hpp"
#include "io/volume/writing/encoding.hpp"

namespace diffdvr {
namespace {

/// With its quotes, as an attribute's value.
std::string xml_value(const std::string& text) {
  pugi::xml_document document;
  document.append_child("a").append_attribute("b").set_value(text.c_str());
  std::ostringstream stream;
  document.first_child().print(stream);
  const std::string element = stream.str();
  return element.substr(element.find('"'), element.rfind('"') - element.find('"') + 1);
}

std::string image_attributes(const Volume& volume, ScalarType type) {
  const auto three = [](const Vec3d& v) { return fmt::format("{} {} {}", v.x + 0, v.y + 0, v.z + 0); };
  const auto row = [&](int i) {
    return three({volume.directions[0][i], volume.directions[1][i], volume.directions[2][i]});
  };
  std::string text = fmt::format(R"(Origin="{}" Spacing="{}" Direction="{} {} {}")", three(volume.origin),
                                 three(volume.spacing), row(0), row(1), row(2));
  if (!volume.length_unit.empty()) text += fmt::format(R"( LengthUnit="{}")", volume.length_unit);
  for (const auto& [key, value] : meaning_keys(volume, type)) text += fmt::format(" {}={}", key, xml_value(value));
  return volume.is_anatomical ? text + R"( Space="LPS")" : text;
}

/// The blocks' lengths come first, so all are kept until the last is known.
void send_blocks(const Writing& writing, const ByteSink& sink) {
  require_memory(static_cast<double>(writing.bytes()), "compressing it", "write it without compression");
  constexpr int level = 3;
  std::vector<std::string> blocks;
  std::string packed(compressBound(Writing::piece_bytes), '\0');
  writing.send_values([&](std::string_view piece) {
    uLongf length = packed.size();
    if (compress2(reinterpret_cast<Bytef*>(packed.data()), &length, reinterpret_cast<const Bytef*>(piece.data()),
                  piece.size(), level) != Z_OK)
      throw MachineError("out of memory");
    blocks.push_back(packed.substr(0, length));
  });
  sink(bytes_of<std::uint64_t>(blocks.size(), Writing::piece_bytes, writing.bytes() % Writing::piece_bytes));
  for (const std::string& block : blocks) sink(bytes_of<std::uint64_t>(block.size()));
  for (const std::string& block : blocks) sink(block);
}

}  // namespace

void write_vti(const Writing& writing, const ByteSink& sink) {
  const Volume& volume = writing.volume;
  const std::string_view unnamed = volume.has_colors() ? unnamed_colors : unnamed_values;
  sink(fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="ImageData" version="1.0" byte_order="LittleEndian" header_type="UInt64"{0}>
  <ImageData WholeExtent="{1}" {2}>
    <Piece Extent="{1}">
      <PointData Scalars={3}>
        <DataArray type="{4}" Name={3} NumberOfComponents="{5}" format="appended" offset="0"/>
      </PointData>
    </Piece>
  </ImageData>
  <AppendedData encoding="raw">
   _)",
                   writing.compress ? R"( compressor="vtkZLibDataCompressor")" : "",
                   fmt::format("0 {} 0 {} 0 {}", volume.size.x - 1, volume.size.y - 1, volume.size.z - 1),
                   image_attributes(volume, writing.encoding.type),
                   xml_value(volume.name.empty() ? std::string(unnamed) : volume.name),
                   entry_for(writing.encoding.type, vti::type_names), volume.channels));
  if (writing.compress) {
    send_blocks(writing, sink);
  } else {
    sink(bytes_of<std::uint64_t>(writing.bytes()));
    writing.send_values(sink);
  }
  sink("\n  </AppendedData>\n</VTKFile>\n");
}

}  // namespace diffdvr
