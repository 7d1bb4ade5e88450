#include "workflows/editing/scene_document.hpp"

#include "core/error.hpp"
#include "io/json/json_edit.hpp"
#include "io/stream/checksum.hpp"
#include "io/stream/file.hpp"
#include "workflows/editing/scene_changes.hpp"
#include "workflows/init.hpp"
#include "workflows/run/session.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

struct ChangedMeanwhile {};

bool is_taken(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

/// head.json, or else head-2.json, and so on.
fs::path free_name(const fs::path& wanted) {
  fs::path path = wanted;
  for (int number = 2; is_taken(path); ++number)
    path.replace_filename(fmt::format("{}-{}.json", wanted.stem().string(), number));
  return path;
}

std::string revision_of(const std::optional<std::string>& text) {
  return text ? fmt::format("{:08x}-{}", checksum(*text), text->size()) : "";
}

}  // namespace

SceneDocument::SceneDocument(const Options& options, const Context& context) : path_(options.inputs[0]) {
  const auto note_path = [&](const fs::path& path) { named_.push_back(path); };
  if (!is_scene_input(options)) {
    const fs::path wanted = scene_name(path_);
    path_ = free_name(wanted);
    Options reading = options;
    std::vector<std::string> edits = options.overrides;
    const auto is_of_volume = [](const std::string& assignment) { return assignment.starts_with("volume."); };
    std::erase_if(reading.overrides, std::not_fn(is_of_volume));
    std::erase_if(edits, is_of_volume);
    first_text_ = initial_scene(reading, context, {}).text;
    if (path_ != wanted) context.log(Level::note, "{} exists; to go on with it, serve that file", wanted.string());
    first_changes_ =
        changed_sections(parse_json(first_text_, path_.string()), parse_scene(first_text_, path_, {}, note_path),
                         parse_scene(first_text_, path_, edits, note_path));
  } else {
    if (options.inputs.size() > 1) throw InputError("serve takes one scene, or volumes to make one of");
    const SceneFile plain = read_scene(path_, {}, note_path), changed = read_scene(path_, options.overrides, note_path);
    first_text_ = read_file(path_);
    if (const Json written = parse_json(first_text_, path_.string()); written.contains("tfEditor")) {
      path_ = free_name(path_);
      first_text_ = edit_json_text("{}\n", scene_to_json(changed, path_.parent_path())).text;
    } else {
      first_changes_ = changed_sections(written, plain, changed);
    }
  }
  real_path_ = real_path(path_);
  first_revision_ = revision();
  if (first_revision_.empty()) context.log(Level::note, "Save will write {}", path_.string());
}

std::optional<std::string> SceneDocument::text_on_disk() const {
  return is_taken(real_path_) ? std::optional(read_settings_text(real_path_, "a scene")) : std::nullopt;
}

std::string SceneDocument::revision() const {
  try {
    return revision_of(text_on_disk());
  } catch (const InputError&) {  // as while another program writes it
    return "unreadable";
  }
}

SceneDocument::Content SceneDocument::read() const {
  const std::optional<std::string> text = text_on_disk();
  const std::string revision = revision_of(text);
  return {parse_json(text.value_or(first_text_), path_.string()), revision,
          revision == first_revision_ ? first_changes_ : Json::object()};
}

SaveOutcome SceneDocument::save(const Json& scene, const std::string& revision, bool may_lose_comments) {
  using enum SaveOutcome::Kind;
  const std::scoped_lock lock(saving_);
  if (const std::string now = this->revision(); now != revision) return {changed_on_disk, now};
  const std::optional<std::string> old = text_on_disk();
  EditedText edited = within(path_.string(), [&] { return edit_json_text(old.value_or(first_text_), scene); });
  if (old && !edited.lost_comments.empty() && !may_lose_comments)
    return {would_lose_comments, revision, std::move(edited.lost_comments)};
  require_settings_size(path_, edited.text.size(), "a scene");

  std::error_code ignored;
  const fs::perms permissions = fs::status(real_path_, ignored).permissions();
  if (old && (permissions & fs::perms::owner_write) == fs::perms::none)
    throw InputError("{} is read-only; allow writing to it, and save again", path_.string());
  try {
    const auto write = [&](const ByteSink& sink) {
      sink(edited.text);
      if (this->revision() != revision) throw ChangedMeanwhile();
    };
    write_streamed(real_path_, write, Durability::on_disk);
  } catch (const ChangedMeanwhile&) {
    return {changed_on_disk, this->revision()};
  }
  if (old) fs::permissions(real_path_, permissions, ignored);
  return {saved, revision_of(edited.text)};
}

}  // namespace diffdvr
