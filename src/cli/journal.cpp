#include "cli/journal.hpp"

#include <nlohmann/json.hpp>
#include <sstream>

#include "cli/build_info.hpp"
#include "cli/session.hpp"
#include "io/stream/checksum.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = ".finished", line_end = ";";

}  // namespace

std::string fingerprint(const LoadedScene& loaded, const OutputFolder& folder) {
  const PlacedVolume& volume = *loaded.volume;
  Json described = scene_to_json(loaded.scene, folder.path());
  for (const char* key : {"frames", "reference", "optimize"}) described.erase(key);
  described["version"] = version();
  described["values"] = {volume.scale, volume.offset, array_shape(volume)};
  for (const Vec3d& v : {volume.index_to_world.origin, volume.index_to_world.axes[0], volume.index_to_world.axes[1],
                         volume.index_to_world.axes[2]}) {
    described["place"].push_back({v.x, v.y, v.z});
  }
  return fmt::format("{:08x}{:08x}", checksum(json_text(described)), voxel_checksum(volume));
}

Journal::Journal(const OutputFolder& folder, const Options& options)
    : folder_(folder.path()), resumes_(options.resume) {
  std::string name(prefix);
  if (options.shard) name += fmt::format(".{}-of-{}", options.shard->index, options.shard->count);
  if (!options.team.leads()) name += fmt::format(".rank{}", options.team.rank());
  own_path_ = folder_ / name;

  std::error_code missing;
  for (fs::directory_iterator entry(folder_, missing); resumes_ && !missing && entry != fs::directory_iterator();
       entry.increment(missing)) {
    if (!entry->path().filename().string().starts_with(prefix)) continue;
    std::ifstream file(entry->path());
    for (std::string line; std::getline(file, line);) {
      std::string scene, key, value, end;  // a line that a kill cut short lacks its end
      if (std::istringstream(line) >> scene >> key >> value >> end && end == line_end) entries_[{scene, key}] = value;
    }
  }
}

const std::string* Journal::find(const std::string& scene, const std::string& name) const {
  const auto found = entries_.find({scene, name});
  return found == entries_.end() ? nullptr : &found->second;
}

/// A failure here only costs work that is done again.
void Journal::record(const std::string& scene, const std::string& name, const std::string& value) {
  const std::lock_guard lock(mutex_);
  if (!own_.is_open()) {
    std::error_code ignored;
    fs::create_directories(folder_, ignored);
    own_.open(own_path_, resumes_ ? std::ios::app : std::ios::trunc);
  }
  own_ << fmt::format("\n{} {} {} {}", scene, name, value, line_end) << std::flush;
}

bool Journal::holds_file(const std::string& scene, const std::string& name) const {
  const std::string* recorded = find(scene, name);
  return recorded != nullptr && *recorded == std::to_string(file_checksum(folder_ / name));
}

void Journal::record_file(const std::string& scene, const std::string& name, std::string_view bytes) {
  record(scene, name, std::to_string(checksum(bytes)));
}

}  // namespace diffdvr
