#include "workflows/editing/linked_files.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "config/views_file.hpp"
#include "io/image/image_stack.hpp"
#include "io/json/json_text.hpp"
#include "io/scan/scan_geometry.hpp"
#include "io/stream/file.hpp"
#include "io/volume/hdf5/hdf5.hpp"
#include "io/volume/volume_sources.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

/// Whoever goes on to read the file reports what is wrong with it.
template <class Read>
auto or_nothing(const Read& read) -> decltype(read()) {
  try {
    return read();
  } catch (const std::runtime_error&) {
    return {};
  }
}

Paths links_below(const fs::path& folder) {
  Paths links;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
       !error && entry != fs::end(entry); entry.increment(error)) {
    if (entry->is_symlink()) links.push_back(entry->path());
  }
  return links;
}

/// Those whose names differ only in their endings, as the halves of a NIfTI pair do.
Paths linked_twins(const fs::path& path) {
  const std::string ending = ending_of(ending_of(path) == ".gz" ? path.stem() : path);
  if (ending != ".hdr" && ending != ".img") return {};
  const auto bare = [](const fs::path& each) { return (ending_of(each) == ".gz" ? each.stem() : each).stem(); };
  Paths links;
  for (const fs::directory_entry& entry : fs::directory_iterator(path.parent_path() / ".")) {
    if (entry.is_symlink() && bare(entry.path()) == bare(path)) links.push_back(entry.path());
  }
  return links;
}

/// Links may lead to more links, and in a circle.
void visit_links(const fs::path& path, const PathVisitor& visit, std::set<fs::path>& seen) {
  if (!seen.insert(real_path(path)).second) return;
  const auto links = [&] { return fs::is_directory(path) ? links_below(path) : hdf5_linked_files(path); };
  for (const fs::path& each : or_nothing(links)) {
    visit(each);
    visit_links(each, visit, seen);
  }
}

}  // namespace

void visit_linked_files(const fs::path& path, const PathVisitor& visit) {
  std::set<fs::path> seen;
  visit_links(path, visit, seen);
  std::ranges::for_each(or_nothing([&] { return linked_twins(path); }), visit);
  std::ranges::for_each(or_nothing([&] { return image_files(path); }), visit);
  std::ranges::for_each(volume_sources(path), visit);
  std::ranges::for_each(or_nothing([&] { return is_scan_name(path) ? open_scan({path}).files : Paths(); }), visit);
}

void visit_named_functions(const fs::path& path, const PathVisitor& visit) {
  std::set<fs::path> seen;
  for (Paths left{path}; !left.empty();) {
    const fs::path file = left.back();
    left.pop_back();
    if (!seen.insert(real_path(file.parent_path()) / file.filename()).second) continue;
    const Json json = or_nothing([&] { return parse_json(read_settings_text(file, "presets"), ""); });
    const Json& function = json.contains("transfer_function") ? json["transfer_function"] : json;
    for (const char* key : {"file", "texels"}) {
      if (!function.contains(key) || !function[key].is_string()) continue;
      visit(left.emplace_back(path_from_text(function[key], file.parent_path())));
    }
  }
}

void visit_named_images(const fs::path& path, const PathVisitor& visit) {
  for (const ImageView& view : or_nothing([&] { return read_views(path).views; })) {
    for (const auto& file : {std::optional(view.image), view.mask, view.inverse_mask}) {
      if (file) visit(*file);
    }
  }
}

}  // namespace diffdvr
