#include "cli/output_folder.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

#include "cli/session.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "io/file.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

bool is_same_folder(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  return fs::equivalent(fs::weakly_canonical(fs::absolute(a / "."), missing), fs::absolute(b / "."), missing);
}

/// The numbered images that a metrics.json records.
struct ImageRecord {
  std::int64_t views = 0;
  std::set<ImageFormat> formats;

  explicit ImageRecord(const Json& metrics) {
    if (!metrics.contains("formats") || !metrics.value("views", Json()).is_number_integer()) return;
    views = std::min(metrics["views"].get<std::int64_t>(), std::int64_t{1'000'000});
    for (const Json& name : metrics["formats"]) {
      if (const auto format = image_format(name.is_string() ? name.get<std::string>() : "")) formats.insert(*format);
    }
  }
};

}  // namespace

fs::path mirrored_path(const fs::path& scene) {
  fs::path mirrored = fs::absolute(scene).lexically_normal().lexically_relative(fs::current_path());
  if (mirrored.empty() || *mirrored.begin() == "..") mirrored = scene.filename();
  return lower(mirrored.extension().string()) == ".json" ? mirrored.replace_extension() : mirrored;
}

fs::path output_path(const Options& options, const fs::path& scene) {
  return options.output.empty() ? "out" / mirrored_path(scene) / options.command : options.output;
}

std::string view_name(std::int64_t view, ImageFormat format) {
  return fmt::format("view_{:04}.{}", view, extension(format));
}

OutputFolder::OutputFolder(fs::path folder, const std::vector<fs::path>& inputs) : folder_(std::move(folder)) {
  std::error_code ignored;
  for (fs::path part = folder_; part.has_relative_path(); part = part.parent_path()) {
    if (fs::exists(part, ignored) && !fs::is_directory(part, ignored)) {
      throw InputError("--output: {} is a file; name a folder", part.string());
    }
  }
  for (const fs::path& input : inputs) {
    for (const fs::path& alias : {input, fs::weakly_canonical(input, ignored)}) {  // a link, and what it leads to
      if (is_same_folder(folder_, alias.parent_path())) inputs_.insert(alias.filename().string());
    }
  }
}

void OutputFolder::claim(const std::string& name) const {
  if (inputs_.contains(name)) {
    throw InputError("{} is an input, and would be overwritten; name another place with -o", (folder_ / name).string());
  }
}

void OutputFolder::write(const std::string& name, std::string_view bytes) const {
  claim(name);
  write_file(folder_ / name, bytes);
}

void OutputFolder::finish(const Json& metrics) const {
  remove_stale_images(metrics);
  write("metrics.json", json_text(metrics));
}

void OutputFolder::remove_stale_images(const Json& metrics) const {
  const Json last = Json::parse(std::ifstream(folder_ / "metrics.json"), nullptr, false);
  if (!last.is_object() || last.value("command", Json()) != metrics["command"]) return;
  const ImageRecord before(last), now(metrics);
  for (const ImageFormat format : before.formats) {
    for (std::int64_t view = now.formats.contains(format) ? now.views : 0; view < before.views; ++view) {
      std::error_code ignored;
      if (!inputs_.contains(view_name(view, format))) fs::remove(folder_ / view_name(view, format), ignored);
    }
  }
}

}  // namespace diffdvr
