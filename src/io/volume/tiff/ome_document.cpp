#include "io/volume/tiff/ome_document.hpp"

#include <algorithm>

#include "io/stream/file.hpp"
#include "io/stream/header_values.hpp"
#include "io/volume/tiff/tiff_handle.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

class PrefixRemover final : public pugi::xml_tree_walker {
 public:
  bool for_each(pugi::xml_node& node) override {
    const std::string_view name = node.name();
    if (const std::size_t colon = name.find(':'); colon != std::string_view::npos)
      node.set_name(std::string(name.substr(colon + 1)).c_str());
    return true;
  }
};

/// The text is taken as UTF-8, whatever it declares: the specification demands that, and writers declare otherwise.
void load(pugi::xml_document& xml, std::string_view text) {
  const pugi::xml_parse_result result =
      xml.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  PrefixRemover remover;
  xml.traverse(remover);
  if (!result || !xml.child("OME")) {
    throw InputError("its OME description is damaged ({}); save it anew, or from ImageJ",
                     result ? "it has no OME element" : result.description());
  }
}

std::string description_in(const fs::path& path) {
  require_file(path);
  return is_tiff_name(path) ? TiffHandle(path).description() : read_file(path);
}

/// Finds the files that a description means, where they have been renamed too.
class Folder {
 public:
  explicit Folder(fs::path path) : path_(std::move(path)) {}

  /// The file of that name, else the one with that UUID, else a path that leads nowhere.
  fs::path find(const std::string& uuid, std::string name) {
    std::ranges::replace(name, '\\', '/');
    fs::path named = path_ / (name.empty() ? uuid : name);
    if (std::error_code error; fs::exists(named, error)) return named;
    if (!by_uuid_) by_uuid_ = scan();
    const auto found = by_uuid_->find(uuid);
    return uuid.empty() || found == by_uuid_->end() ? named : found->second;
  }

 private:
  std::map<std::string, fs::path> scan() const {
    std::map<std::string, fs::path> files;
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(path_ / ".", error)) {
      const fs::path path = path_ / entry.path().filename();
      if (!is_tiff_name(path) && ending_of(path) != ".ome") continue;
      try {
        fs::path& kept = files[ome_uuid(description_in(path))];
        if (kept.empty() || path < kept) kept = path;  // of two copies, the same one on every run
      } catch (const InputError&) {                    // NOLINT(bugprone-empty-catch): it is not the one that is sought
      }
    }
    return files;
  }

  fs::path path_;
  std::optional<std::map<std::string, fs::path>> by_uuid_;
};

std::pair<std::string, std::string> reference_of(pugi::xml_node tiff_data) {
  const pugi::xml_node uuid = tiff_data.child("UUID");
  return {std::string(trimmed(uuid.child_value())), uuid.attribute("FileName").value()};
}

}  // namespace

bool is_ome_description(std::string_view text) {
  return text.find("<OME") != std::string_view::npos ||
         (trimmed(text).starts_with('<') && text.find(":OME ") != std::string_view::npos);
}

std::string ome_uuid(std::string_view description) {
  // The root's attributes come first, and pugixml keeps what it has read when the text breaks off.
  description = description.substr(0, 4096);
  pugi::xml_document xml;
  xml.load_buffer(description.data(), description.size(), pugi::parse_default, pugi::encoding_utf8);
  return std::string(trimmed(xml.document_element().attribute("UUID").value()));
}

OmeDocument::OmeDocument(const fs::path& path, std::string_view description) : source_(path) {
  load(xml_, description);
  if (const pugi::xml_node link = root().child("BinaryOnly")) {
    source_ = Folder(path.parent_path()).find(link.attribute("UUID").value(), link.attribute("MetadataFile").value());
    within("its OME description lies in another file", [&] { load(xml_, description_in(source_)); });
  }
  for (const pugi::xml_node image : root().children("Image")) {
    for (const pugi::xml_node data : image.child("Pixels").children("TiffData")) references_[reference_of(data)];
  }
  find_files(path);
}

void OmeDocument::find_files(const fs::path& tiff) {
  const fs::path& own = is_tiff_name(source_) ? source_ : tiff;
  const std::string own_uuid(trimmed(root().attribute("UUID").value()));
  // Some writers give all files one UUID, which then tells nothing.
  const bool uuid_is_unique =
      std::ranges::count_if(references_, [&](const auto& each) { return each.first.first == own_uuid; }) == 1;
  Folder folder(source_.parent_path());
  for (auto& [reference, index] : references_) {
    const auto& [uuid, name] = reference;
    const bool is_own = uuid.empty() ? name.empty() : uuid == own_uuid && uuid_is_unique;
    index = files_.size();
    files_.push_back(is_own ? MemberFile{own} : MemberFile{folder.find(uuid, name), uuid});
    // A set of one file is the file at hand, by whatever name it was first saved, unless the UUIDs point to another.
    std::error_code error;
    if (references_.size() == 1 && (uuid.empty() || own_uuid.empty() || !fs::exists(files_[0].path, error)))
      files_[0] = {own};
  }
}

std::size_t OmeDocument::file_of(pugi::xml_node tiff_data) const { return references_.at(reference_of(tiff_data)); }

}  // namespace diffdvr
