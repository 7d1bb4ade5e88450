// Wavefront OBJ and its materials. tinyobjloader reads 0 for a number that is missing or damaged, and ends a material's
// name at a space, so it is given only lines that were checked and respelled.
#include <cmath>
#include <limits>
#include <span>

#include "core/error.hpp"
#include "core/number.hpp"
#include "core/text.hpp"
#include "io/mesh/formats.hpp"
#include "io/mesh/module_reader.hpp"
#include "io/mesh/words.hpp"
#include "io/modules/records.hpp"
#include "io/stream/file.hpp"
#include "io/stream/header_values.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

using Words = std::vector<std::string_view>;

/// The statements of an OBJ or MTL file: a keyword, and the rest of its line.
class Statements {
 public:
  explicit Statements(std::string_view text) : text_(without_bom(text)), is_cut_(!text.ends_with('\n')) {}

  bool next() {
    if (text_.empty()) return false;
    line_ = take_line(text_);
    ++number_;
    keyword_ = take_word(line_);
    return true;
  }
  std::string_view keyword() const { return keyword_; }
  std::string_view rest() const { return trimmed(line_); }

  /// Up to a comment. A backslash continues the line.
  const Words& words() {
    words_.clear();
    for (bool goes_on = true; goes_on;) {
      std::string_view part = trimmed(line_.substr(0, line_.find('#')));
      goes_on = part.ends_with('\\');
      if (goes_on) {
        part.remove_suffix(1);
        if (text_.empty()) refuse("it goes on beyond the end");
        line_ = take_line(text_);
        ++number_;
      }
      for (std::string_view word; !(word = take_word(part)).empty();) words_.push_back(word);
    }
    return words_;
  }

  const Words& numbers() {
    for (const std::string_view word : words()) {
      const std::optional<double> number = to_number<double>(word);
      if (!number) refuse(fmt::format("\"{:.40}\" is not a number", word));
      if (!(std::abs(*number) <= std::numeric_limits<float>::max())) refuse(fmt::format("{:.40} is not finite", word));
    }
    return words_;
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError("{}line {}: {}", is_cut_ && text_.empty() ? "truncated or damaged at " : "", number_, cause);
  }

 private:
  std::string_view text_, line_, keyword_;
  bool is_cut_;
  std::int64_t number_ = 0;
  Words words_;
};

void add_line(std::string& text, std::string_view keyword, std::span<const std::string_view> words) {
  text += keyword;
  for (const std::string_view word : words) text.append(1, ' ').append(word);
  text += '\n';
}

/// As one word, which is never empty.
std::string material_name(std::string_view name) {
  std::string word = '_' + std::string(name);
  std::ranges::replace_if(word, [](unsigned char c) { return c <= ' '; }, '#');
  return word;
}

/// A fourth number is a weight, and a seventh is alpha.
void add_vertex(Statements& line, PlainObj& obj) {
  const Words& numbers = line.numbers();
  if (numbers.size() < 3 || numbers.size() == 5) line.refuse("a vertex has three numbers, or six with its colour");
  add_line(obj.text, "v", std::span(numbers).first(numbers.size() < 6 ? 3 : 6));
}

void add_uv(Statements& line, PlainObj& obj) {
  const Words& numbers = line.numbers();
  if (numbers.empty()) line.refuse("a texture coordinate has no numbers");
  add_line(obj.text, "vt", numbers);
}

/// Of "vertex/uv/normal", without the normal. Some exporters write 0 for no uv.
std::string_view plain_corner(std::string_view corner, const Statements& line) {
  const std::string_view vertex = corner.substr(0, corner.find('/'));
  std::string_view uv = corner.substr(std::min(vertex.size() + 1, corner.size()));
  uv = uv.substr(0, uv.find('/'));
  if (to_number<int>(vertex).value_or(0) == 0 || (!uv.empty() && !to_number<int>(uv)))
    line.refuse(fmt::format("the index \"{:.40}\" is out of range, or not a number; they count from 1", corner));
  return uv.empty() || uv == "0" ? vertex : corner.substr(0, vertex.size() + 1 + uv.size());
}

void add_face(Statements& line, PlainObj& obj) {
  const Words& corners = line.words();
  if (corners.size() < 3) line.refuse("a face has three corners or more");
  if (std::ranges::count(corners.front(), '/') > std::ranges::count(corners.back(), '/'))
    line.refuse("the face's last corner lacks an index that its first has");
  obj.text += 'f';
  for (const std::string_view corner : corners) obj.text.append(1, ' ').append(plain_corner(corner, line));
  obj.text += '\n';
  obj.sizes.push_back(static_cast<int>(corners.size()));
}

/// All the materials that a mesh names.
struct PlainMtl {
  std::string text;
  std::vector<fs::path> folders;  ///< of each material's file
  std::vector<fs::path> files;
  std::vector<std::string> warnings;
};

void add_materials(std::string_view text, const fs::path& folder, PlainMtl& mtl) {
  for (Statements line(text); line.next();) {
    const std::string keyword = lower(line.keyword());
    if (keyword == "newmtl") {
      mtl.text += "newmtl " + material_name(line.rest()) + "\nKd 1 1 1\n";  // the library's default is dark
      mtl.folders.push_back(folder);
    } else if (keyword == "kd") {
      const Words& color = line.numbers();
      if (color.size() != 1 && color.size() < 3) line.refuse("a colour has three numbers, or one");
      add_line(mtl.text, "Kd", color.size() == 1 ? Words(3, color[0]) : color);
    } else if (keyword == "map_kd") {
      add_line(mtl.text, "map_Kd", {{line.rest()}});
    }
  }
}

/// `mtllib` has a list of names, but exporters also write one name with spaces.
std::vector<fs::path> library_paths(const PlainObj& obj, const fs::path& folder) {
  std::vector<fs::path> paths;
  for (std::string_view names : obj.libraries) {
    while (!names.empty()) {
      const std::size_t ending = lower(names).find(".mtl ");
      const std::string_view name = names.substr(0, ending == std::string::npos ? ending : ending + 4);
      const fs::path path = companion_path(folder, std::string(name));
      if (std::ranges::find(paths, path) == paths.end()) paths.push_back(path);
      names = trimmed(names.substr(name.size()));
    }
  }
  return paths;
}

PlainMtl read_libraries(const PlainObj& obj, const fs::path& mesh) {
  PlainMtl libraries;
  for (const fs::path& path : library_paths(obj, mesh.parent_path())) {
    std::string text;
    try {
      text = read_file(path);
    } catch (const InputError& error) {
      libraries.warnings.push_back(fmt::format("{}: its materials are left white: {}", mesh.string(), error.what()));
      continue;
    }
    libraries.files.push_back(path);
    within(path.string(), [&] { add_materials(text, path.parent_path(), libraries); });
  }
  return libraries;
}

}  // namespace

PlainObj plain_obj(std::string_view text) {
  PlainObj obj{"mtllib all\n"};
  for (Statements line(text); line.next();) {
    if (line.keyword() == "v") add_vertex(line, obj);
    if (line.keyword() == "f") add_face(line, obj);
    if (line.keyword() == "vt") add_uv(line, obj);
    if (line.keyword() == "usemtl") obj.text += "usemtl " + material_name(line.rest()) + '\n';
    if (line.keyword() == "mtllib") obj.libraries.emplace_back(line.rest());
  }
  return obj;
}

Polygons read_obj(const MeshSource& source) {
  if (source.bytes.substr(0, 128).find('\0') != std::string_view::npos)
    throw InputError("it is UTF-16, or binary; save an OBJ as UTF-8, and name any other mesh as its format");
  PlainObj obj = plain_obj(source.bytes);
  PlainMtl mtl = source.colors == MeshColors::read ? read_libraries(obj, source.path) : PlainMtl();
  Polygons polygons = ask_polygons([&](const DiffdvrPolygonSink* sink, const DiffdvrAnswer* answer) {
    DIFFDVR_FUNCTION(meshes_module(), diffdvr_meshes_read_obj)(obj.text.c_str(), mtl.text.c_str(), sink, answer);
  });
  polygons.sizes = std::move(obj.sizes);
  polygons.files = std::move(mtl.files);
  polygons.warnings = std::move(mtl.warnings);
  polygons.palette.resize(mtl.folders.size());  // given none, the library makes one up
  for (std::size_t i = 0; i < mtl.folders.size(); ++i) {
    FileMaterial& material = polygons.palette[i];
    if (material.texture.empty()) continue;
    material.texture = companion_path(mtl.folders[i], material.texture.string());
    if (material.color == Vec3<float>{}) material.color = {1, 1, 1};  // as Maya writes one that has a texture
  }
  return polygons;
}

}  // namespace diffdvr
