// PLY, as text or binary. It is read here because Assimp 5.2 misreads valid files in silence: a binary one whose first
// value begins with the byte of a newline, and any with an element that it does not know.
#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "core/number.hpp"
#include "io/mesh/formats.hpp"
#include "io/mesh/words.hpp"
#include "io/stream/byte_source.hpp"
#include "io/stream/scalar_type.hpp"

namespace diffdvr {
namespace {

struct Property {
  std::string_view name;
  ScalarType type = ScalarType::f32;
  std::optional<ScalarType> count_type;  ///< of a list
};

struct Element {
  std::string_view name;
  std::uint64_t count = 0;
  std::vector<Property> properties;

  using Three = std::array<std::size_t, 3>;

  /// The places of the properties that have these names.
  std::optional<Three> find(const std::array<std::string_view, 3>& names) const {
    Three places{};
    for (int i = 0; i < 3; ++i) {
      places[i] = std::ranges::find(properties, names[i], &Property::name) - properties.begin();
      if (places[i] == properties.size()) return std::nullopt;
    }
    return places;
  }

  std::optional<Three> find_color() const {
    if (const auto places = find({"red", "green", "blue"})) return places;
    return find({"diffuse_red", "diffuse_green", "diffuse_blue"});
  }
};

struct Header {
  std::optional<std::endian> endian;  ///< none for text
  std::vector<Element> elements;
};

ScalarType type_named(std::string_view name) {
  constexpr ForEachType<std::string_view> plain{"uchar", "char",   "ushort", "short", "uint",
                                                "int",   "uint64", "int64",  "float", "double"};
  constexpr ForEachType<std::string_view> sized{"uint8", "int8",   "uint16", "int16",   "uint32",
                                                "int32", "uint64", "int64",  "float32", "float64"};
  for (std::size_t i = 0; i < plain.size(); ++i) {
    if (name == plain[i] || name == sized[i]) return static_cast<ScalarType>(i);
  }
  throw InputError("its header has the unknown type \"{:.40}\"", name);
}

Property parse_property(std::string_view line) {
  Property property;
  std::string_view type = take_word(line);
  if (type == "list") {
    property.count_type = type_named(take_word(line));
    type = take_word(line);
  }
  property.type = type_named(type);
  property.name = take_word(line);
  return property;
}

Element parse_element(std::string_view line) {
  const std::string_view name = take_word(line);
  const auto count = to_number<std::uint64_t>(take_word(line));
  if (!count) throw InputError("its header has no count for the element \"{:.40}\"", name);
  return {name, *count};
}

std::optional<std::endian> parse_format(std::string_view format) {
  if (format == "binary_little_endian") return std::endian::little;
  if (format == "binary_big_endian") return std::endian::big;
  if (format != "ascii") throw InputError("its header has the unknown format \"{:.40}\"", format);
  return std::nullopt;
}

Header take_header(std::string_view& bytes) {
  if (!std::string_view("ply").starts_with(bytes.substr(0, 3))) throw InputError("it does not begin with \"ply\"");
  Header header;
  while (true) {
    std::string_view line = take_line(bytes);
    if (bytes.empty()) throw InputError("truncated: it ends in its header");
    const std::string_view keyword = take_word(line);
    if (keyword == "end_header") return header;
    if (keyword == "format") header.endian = parse_format(take_word(line));
    if (keyword == "element") header.elements.push_back(parse_element(line));
    if (keyword == "property" && !header.elements.empty())
      header.elements.back().properties.push_back(parse_property(line));
  }
}

/// -1 unless it is a whole number that an `int` holds.
int to_index(double value) {
  const bool fits = value >= 0 && value <= std::numeric_limits<int>::max() && value == std::floor(value);
  return fits ? static_cast<int>(value) : -1;
}

/// The rows after the header. Each takes some bytes, so no count in the header can ask for much time or memory.
class Rows {
 public:
  Rows(std::string_view bytes, std::optional<std::endian> endian) : bytes_(bytes), endian_(endian) {}

  void next(const Element& element) {
    values_.clear();
    indices_.clear();
    for (const Property& property : element.properties) {
      values_.push_back(number(property.count_type.value_or(property.type)));
      if (property.count_type) read_list(property, to_index(values_.back()));
    }
  }

  Vec3d three(const Element::Three& at) const { return {values_[at[0]], values_[at[1]], values_[at[2]]}; }
  const std::vector<int>& indices() const { return indices_; }

  Vec3<float> color(const Element& element, const Element::Three& at) const {
    const ScalarType type = element.properties[at[0]].type;
    const float full = type == ScalarType::f32 || type == ScalarType::f64 ? 1 : type == ScalarType::u16 ? 65535 : 255;
    return vec3<float>(three(at)) / full;
  }

 private:
  [[noreturn]] static void ended() { throw InputError("truncated: the file is shorter than its header says"); }

  void read_list(const Property& property, int length) {
    if (length < 0) throw InputError("damaged: the length of a list is out of range");
    const bool is_kept = property.name == "vertex_indices" || property.name == "vertex_index";
    for (int i = 0; i < length; ++i) {
      const double value = number(property.type);
      if (is_kept) indices_.push_back(to_index(value));
    }
  }

  double number(ScalarType type) {
    if (!endian_) return text_number(type);
    return with_type(type, [&](auto value) {
      if (bytes_.size() < sizeof value) ended();
      bytes_.copy(reinterpret_cast<char*>(&value), sizeof value);
      bytes_.remove_prefix(sizeof value);
      return static_cast<double>(endian_ == std::endian::native ? value : swap_bytes(value));
    });
  }

  double text_number(ScalarType type) {
    const std::string_view word = take_word(bytes_);
    const std::optional<double> value = to_number<double>(word);
    if (!value && bytes_.empty()) ended();
    if (!value) throw InputError("damaged: \"{:.40}\" is not a number", word);
    return type == ScalarType::f32 ? static_cast<float>(*value) : *value;
  }

  std::string_view bytes_;
  std::optional<std::endian> endian_;
  std::vector<double> values_;  ///< of each property; of a list, its length
  std::vector<int> indices_;
};

void read_vertices(const Element& element, Rows& rows, Polygons& polygons) {
  const auto position = element.find({"x", "y", "z"}), color = element.find_color();
  if (!position) throw InputError("its vertices lack x, y or z");
  for (std::uint64_t i = 0; i < element.count; ++i) {
    rows.next(element);
    polygons.vertices.push_back(rows.three(*position));
    if (color) polygons.colors.push_back(rows.color(element, *color));
  }
}

void read_faces(const Element& element, Rows& rows, Polygons& polygons) {
  const auto color = element.find_color();
  for (std::uint64_t i = 0; i < element.count; ++i) {
    rows.next(element);
    polygons.sizes.push_back(static_cast<int>(rows.indices().size()));
    polygons.corners.insert(polygons.corners.end(), rows.indices().begin(), rows.indices().end());
    if (!color) continue;
    polygons.materials.push_back(static_cast<int>(polygons.palette.size()));
    polygons.palette.push_back({rows.color(element, *color)});
  }
}

}  // namespace

Polygons read_ply(const MeshSource& source) {
  std::string_view bytes = without_bom(source.bytes);
  const Header header = take_header(bytes);
  Rows rows(bytes, header.endian);
  Polygons polygons;
  for (const Element& element : header.elements) {
    if (element.properties.empty()) continue;
    if (element.name == "vertex" && polygons.vertices.empty()) {
      read_vertices(element, rows, polygons);
    } else if (element.name == "face" && polygons.sizes.empty()) {
      read_faces(element, rows, polygons);
    } else {
      for (std::uint64_t i = 0; i < element.count; ++i) rows.next(element);
    }
  }
  // A file with both shows the same colours twice, which must not be multiplied.
  if (!polygons.colors.empty()) polygons.palette.clear();
  return polygons;
}

}  // namespace diffdvr
