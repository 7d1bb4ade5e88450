#include "core/error.hpp"
#include "io/stream/scalar_type.hpp"
#include "io/volume/meaning.hpp"
#include "io/volume/volume_geometry.hpp"
#include "io/volume/writing/encoding.hpp"

namespace diffdvr {
namespace {

/// A header's field ends with its line.
std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](char letter) { return static_cast<unsigned char>(letter) < ' '; }, ' ');
  return text;
}

}  // namespace

void write_nrrd(const Writing& writing, const ByteSink& sink) {
  constexpr ForEachType<std::string_view> types{"uint8", "int8",   "uint16", "int16", "uint32",
                                                "int32", "uint64", "int64",  "float", "double"};
  const Volume& volume = writing.volume;
  const bool colors = volume.has_colors();
  const auto [axes, origin] = index_map(volume);
  const auto vector = [](const Vec3d& v) { return fmt::format("({},{},{})", v.x + 0, v.y + 0, v.z + 0); };
  sink(fmt::format("NRRD0004\ntype: {}\ndimension: {}\n", entry_for(writing.encoding.type, types), colors ? 4 : 3));
  sink(volume.is_anatomical ? "space: left-posterior-superior\n" : "space dimension: 3\n");
  sink(fmt::format("sizes: {}{} {} {}\n", colors ? "4 " : "", volume.size.x, volume.size.y, volume.size.z));
  sink(fmt::format("space directions: {}{} {} {}\n", colors ? "none " : "", vector(axes[0]), vector(axes[1]),
                   vector(axes[2])));
  sink(fmt::format("kinds: {}domain domain domain\nspace origin: {}\n", colors ? "RGBA-color " : "", vector(origin)));
  if (!volume.length_unit.empty()) sink(fmt::format("space units: {0:?} {0:?} {0:?}\n", volume.length_unit));
  if (!volume.name.empty()) sink(fmt::format("content: {}\n", on_one_line(volume.name)));
  for (const auto& [key, text] : meaning_keys(volume, writing.encoding.type))
    sink(fmt::format("diffdvr_{}:={}\n", key, on_one_line(text)));
  sink(fmt::format("endian: little\nencoding: {}\n\n", writing.compress ? "gzip" : "raw"));
  if (!writing.compress) return writing.send_values(sink);
  send_gzipped(sink, [&](const ByteSink& inner) { writing.send_values(inner); });
}

}  // namespace diffdvr
