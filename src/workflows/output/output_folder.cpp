#include "workflows/output/output_folder.hpp"

#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "io/stream/file.hpp"
#include "io/volume/volume_sources.hpp"
#include "workflows/output/earlier_runs.hpp"
#include "workflows/result.hpp"

namespace diffdvr {

namespace fs = std::filesystem;

fs::path mirrored_path(const fs::path& scene) {
  fs::path mirrored = fs::absolute(scene).lexically_normal().lexically_relative(fs::current_path());
  if (mirrored.empty() || *mirrored.begin() == "..") mirrored = scene.filename();
  return ending_of(mirrored) == ".json" ? mirrored.replace_extension() : mirrored;
}

fs::path output_path(const Options& options, const fs::path& scene) {
  return options.output.empty() ? "out" / mirrored_path(scene) / options.command : options.output;
}

std::string view_name(std::optional<int> frame, std::int64_t view, ImageFormat format) {
  return fmt::format("{}view_{:04}.{}", frame ? fmt::format("frame_{:04}_", *frame) : "", view, extension(format));
}

std::string shard_name(const Options& options, const std::string& name) {
  return options.shard ? options.shard->marked(name) : name;
}

std::string snapshot_name(std::int64_t updates) { return fmt::format("snapshot_{:04}.png", updates); }

OutputFolder::OutputFolder(fs::path folder, const std::vector<fs::path>& inputs, bool writes)
    : folder_(std::move(folder)), real_folder_(real_path(folder_)), writes_(writes) {
  if (writes_) require_writable(folder_);
  FileSet itself;
  itself.insert(real_folder_);
  for (const fs::path& input : inputs) {
    inputs_.insert(input);
    if (!itself.contains(input)) continue;
    for (const fs::path& slice : volume_sources(input)) inputs_.insert(slice);
  }
}

void OutputFolder::claim(const std::string& name) const {
  const fs::path real = real_folder_ / name;
  std::error_code ignored;
  const fs::file_status status = fs::status(real, ignored);
  if (!fs::exists(status)) return;
  const std::string shown = (folder_ / name).string();
  if (inputs_.contains(real))
    throw InputError("{} is an input, and would be overwritten; name another place with -o", shown);
  if (fs::is_directory(status)) throw InputError("cannot write {}: it is a folder", shown);
}

void OutputFolder::write(const std::string& name, std::string_view bytes) const {
  write_with(name, [&](const fs::path& path) { write_file(path, bytes); });
}

void OutputFolder::write_with(const std::string& name, const std::function<void(const fs::path&)>& writer) const {
  claim(name);
  if (writes_) writer(folder_ / name);
}

void OutputFolder::remove(const std::string& name) const {
  std::error_code ignored;
  if (writes_ && !inputs_.contains(real_folder_ / name)) fs::remove(real_folder_ / name, ignored);
}

void OutputFolder::finish(const Options& options, const Json& metrics) const {
  const bool has_succeeded = !metrics.contains("failed_frames") && !metrics.contains("not_finite_results");
  if (writes_ && !options.shard && has_succeeded) remove_stale_results(*this, metrics);
  write(shard_name(options, "metrics.json"), json_text(metrics));
}

}  // namespace diffdvr
