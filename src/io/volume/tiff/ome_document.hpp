// The OME-XML that describes an OME-TIFF, from the file itself or from the one that it refers to, and the files that
// hold its planes. See "Multi-file OME-TIFF" in OME's specification.
#pragma once

#include <map>
#include <pugixml.hpp>

#include "io/volume/tiff/tiff_description.hpp"

namespace diffdvr {

bool is_ome_description(std::string_view text);

/// By which a description names its own file; empty if it does not.
std::string ome_uuid(std::string_view description);

class OmeDocument {
 public:
  /// `description` is that of the TIFF at `path`.
  OmeDocument(const std::filesystem::path& path, std::string_view description);

  /// Its elements' names are without a namespace's prefix.
  pugi::xml_node root() const { return xml_.child("OME"); }
  /// The file that holds the XML.
  const std::filesystem::path& source() const { return source_; }
  /// Some may be missing.
  const std::vector<MemberFile>& files() const { return files_; }
  /// The index in `files` of a TiffData element's.
  std::size_t file_of(pugi::xml_node tiff_data) const;

 private:
  using Reference = std::pair<std::string, std::string>;  ///< a UUID and a file's name; either may be empty

  void find_files(const std::filesystem::path& tiff);

  pugi::xml_document xml_;
  std::filesystem::path source_;
  std::map<Reference, std::size_t> references_;
  std::vector<MemberFile> files_;
};

}  // namespace diffdvr
