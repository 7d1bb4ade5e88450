#include "cli/output_folder.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

#include "cli/session.hpp"
#include "core/error.hpp"
#include "io/stream/file.hpp"
#include "scene/frames.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

bool is_same_folder(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  return fs::equivalent(fs::weakly_canonical(fs::absolute(a / "."), missing), fs::absolute(b / "."), missing);
}

/// The numbered images that a metrics.json records.
std::set<std::string> numbered_images(const Json& metrics) {
  const auto count = [&](const char* key) -> std::int64_t {
    return metrics.value(key, Json()).is_number_integer()
               ? std::min(metrics[key].get<std::uint64_t>(), std::uint64_t{10'000'000})
               : 0;
  };
  std::set<std::string> names;
  for (const Json& name : metrics.value("formats", Json())) {
    const auto format = image_format(name.is_string() ? name.get<std::string>() : "");
    for (const Json& frame : metrics.value("frames", Json::array({nullptr}))) {
      const auto number = frame.is_number_integer() ? std::optional(frame.get<int>()) : std::nullopt;
      for (std::int64_t view = 0; format && view < count("views"); ++view)
        names.insert(view_name(number, view, *format));
    }
  }
  const std::int64_t every = count("snapshot_every");
  for (std::int64_t done = every; every > 0 && done <= count("iterations"); done += every)
    names.insert(snapshot_name(done));
  return names;
}

}  // namespace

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

Json image_record(const Scene& scene, std::size_t views, const std::vector<ImageFormat>& formats) {
  Json record{{"views", views}};
  for (const ImageFormat format : formats) record["formats"].push_back(extension(format));
  if (scene.frames) record["frames"] = frame_numbers(*scene.frames);
  return record;
}

std::string snapshot_name(std::int64_t updates) { return fmt::format("snapshot_{:04}.png", updates); }

OutputFolder::OutputFolder(fs::path folder, const std::vector<fs::path>& inputs, bool writes)
    : folder_(std::move(folder)), writes_(writes) {
  std::error_code ignored;
  for (fs::path part = folder_; part.has_relative_path(); part = part.parent_path()) {
    if (fs::exists(part, ignored) && !fs::is_directory(part, ignored)) {
      throw InputError("--output: {} is a file; name a folder", part.string());
    }
  }
  for (const fs::path& input : inputs) {
    for (const fs::path& alias : {input, fs::weakly_canonical(input, ignored)}) {  // a link, and what it leads to
      if (fs::exists(alias, ignored) && is_same_folder(folder_, alias.parent_path()))
        inputs_.insert(alias.filename().string());
    }
  }
}

void OutputFolder::claim(const std::string& name) const {
  if (inputs_.contains(name)) {
    throw InputError("{} is an input, and would be overwritten; name another place with -o", (folder_ / name).string());
  }
}

void OutputFolder::write(const std::string& name, std::string_view bytes) const {
  write_with(name, [&](const fs::path& path) { write_file(path, bytes); });
}

void OutputFolder::write_with(const std::string& name, const std::function<void(const fs::path&)>& writer) const {
  claim(name);
  if (writes_) writer(folder_ / name);
}

void OutputFolder::finish(const Options& options, const Json& metrics) const {
  if (writes_ && !options.shard && !metrics.contains("failed_frames")) remove_stale_images(metrics);
  write(shard_name(options, "metrics.json"), json_text(metrics));
}

void OutputFolder::remove_stale_images(const Json& metrics) const {
  const Json last = Json::parse(std::ifstream(folder_ / "metrics.json"), nullptr, false);
  if (!last.is_object() || last.value("command", Json()) != metrics["command"]) return;
  const std::set<std::string> written = numbered_images(metrics);
  for (const std::string& name : numbered_images(last)) {
    std::error_code ignored;
    if (!written.contains(name) && !inputs_.contains(name)) fs::remove(folder_ / name, ignored);
  }
}

}  // namespace diffdvr
