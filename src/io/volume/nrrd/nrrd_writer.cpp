#include "core/error.hpp"
#include "io/stream/scalar_type.hpp"
#include "io/volume/encoding.hpp"
#include "io/volume/volume_geometry.hpp"

namespace diffdvr {

void write_nrrd(const Writing& writing, const ByteSink& sink) {
  constexpr ForEachType<std::string_view> types{"uint8", "int8",   "uint16", "int16", "uint32",
                                                "int32", "uint64", "int64",  "float", "double"};
  const Volume& volume = writing.volume;
  const bool colors = volume.channels > 1;
  const auto [axes, origin] = index_map(volume);
  const auto vector = [](const Vec3d& v) { return fmt::format("({},{},{})", v.x + 0, v.y + 0, v.z + 0); };
  sink(fmt::format("NRRD0004\ntype: {}\ndimension: {}\n", entry_for(writing.encoding.type, types), colors ? 4 : 3));
  sink(volume.is_anatomical ? "space: left-posterior-superior\n" : "space dimension: 3\n");
  sink(fmt::format("sizes: {}{} {} {}\n", colors ? "4 " : "", volume.size.x, volume.size.y, volume.size.z));
  sink(fmt::format("space directions: {}{} {} {}\n", colors ? "none " : "", vector(axes[0]), vector(axes[1]),
                   vector(axes[2])));
  sink(fmt::format("kinds: {}domain domain domain\nspace origin: {}\n", colors ? "RGBA-color " : "", vector(origin)));
  if (!volume.length_unit.empty()) sink(fmt::format("space units: {0:?} {0:?} {0:?}\n", volume.length_unit));
  sink(fmt::format("endian: little\nencoding: {}\n\n", writing.compress ? "gzip" : "raw"));
  if (!writing.compress) return writing.send_values(sink);
  send_gzipped(sink, [&](const ByteSink& inner) { writing.send_values(inner); });
}

}  // namespace diffdvr
