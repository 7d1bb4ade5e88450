#include <zlib.h>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "io/volume/encoding.hpp"
#include "io/volume/vtk/vti_data.hpp"

namespace diffdvr {
namespace {

std::string image_attributes(const Volume& volume) {
  const auto three = [](const Vec3d& v) { return fmt::format("{} {} {}", v.x + 0, v.y + 0, v.z + 0); };
  const auto row = [&](int i) {
    return three({volume.directions[0][i], volume.directions[1][i], volume.directions[2][i]});
  };
  std::string text = fmt::format(R"(Origin="{}" Spacing="{}" Direction="{} {} {}")", three(volume.origin),
                                 three(volume.spacing), row(0), row(1), row(2));
  if (!volume.length_unit.empty()) text += fmt::format(R"( LengthUnit="{}")", volume.length_unit);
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
  sink(fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="ImageData" version="1.0" byte_order="LittleEndian" header_type="UInt64"{0}>
  <ImageData WholeExtent="{1}" {2}>
    <Piece Extent="{1}">
      <PointData Scalars="{3}">
        <DataArray type="{4}" Name="{3}" NumberOfComponents="{5}" format="appended" offset="0"/>
      </PointData>
    </Piece>
  </ImageData>
  <AppendedData encoding="raw">
   _)",
                   writing.compress ? R"( compressor="vtkZLibDataCompressor")" : "",
                   fmt::format("0 {} 0 {} 0 {}", volume.size.x - 1, volume.size.y - 1, volume.size.z - 1),
                   image_attributes(volume), volume.channels == 1 ? "values" : vti::colors_name,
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
