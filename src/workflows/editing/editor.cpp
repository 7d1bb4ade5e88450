#include "workflows/editing/editor.hpp"

#include "io/image/jpeg.hpp"
#include "io/image/png.hpp"
#include "io/stream/file.hpp"
#include "presets/looks.hpp"
#include "render/parameters.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

fs::path root_of(const Options& options, const fs::path& scene) {
  const fs::path& root = options.serve.root;
  if (root.empty()) return scene.parent_path();
  if (std::error_code ignored; !fs::is_directory(root, ignored))
    throw InputError("--root: {} is no folder", root.string());
  return root;
}

}  // namespace

template <class Action>
auto Editor::with_viewer(const Action& action) {
  const std::scoped_lock lock(viewing_);
  return arena_.execute(action);
}

Editor::Editor(const Options& options, const Context& context)
    : options_(options),
      device_(options, context),
      document_(options, context),
      output_(output_path(options, document_.path())),
      fence_(document_.path(), document_.named_files(), root_of(options, document_.path()), output_),
      viewer_(device_.get(), fence_) {
  require_folder_name(options);
  auto [scene, revision, changes] = document_.read();
  for (const auto& [name, section] : changes.items()) {
    scene.erase(name);
    if (!section.is_null()) scene[name] = section;
  }
  for (const std::string& warning : viewer_.load({scene}).warnings) context.log(Level::warning, "{}", warning);
}

Json Editor::about() {
  Json unknowns = Json::array();
  for (const Parameter& parameter : all_parameters()) {
    if (parameter.scales != nullptr) unknowns.push_back(parameter.name);
  }
  const Device::Traits& device = device_.get().traits();
  return {{"name", document_.path().filename().string()},
          {"device", device.kind},
          {"device_name", device.name},
          {"schema", scene_schema()},
          {"presets", look_names()},
          {"color_maps", color_map_names()},
          {"commands", job_commands()},
          {"unknowns", std::move(unknowns)}};
}

Json Editor::describe(const Shot& shot) {
  return with_viewer([&] { return describer_.describe(viewer_, shot); });
}

Bands Editor::frame(const Shot& shot, const std::string& client) {
  const auto cancellation = std::make_shared<Cancellation>();
  {
    const std::scoped_lock lock(mutex_);
    std::erase_if(newest_frames_, [](const auto& entry) { return entry.second.expired(); });
    if (const auto older = std::exchange(newest_frames_[client], cancellation).lock()) older->interrupt();
  }
  return with_viewer([&] {
    if (cancellation->is_interrupted()) throw Stopped();
    return encode_bands(viewer_.picture(shot, cancellation));
  });
}

std::string Editor::export_image(const Shot& shot) {
  return encode_png(with_viewer([&] { return viewer_.picture(shot, std::make_shared<Cancellation>()); }));
}

SaveOutcome Editor::save(const Shot& shot, const std::string& revision, bool may_lose_comments) {
  with_viewer([&] { viewer_.load(shot); });
  return document_.save(shot.scene, revision, may_lose_comments);
}

fs::path Editor::new_output(std::string_view start, std::string_view ending) const {
  for (int number = 1;; ++number) {
    fs::path path = output_ / fmt::format("{}-{}{}", start, number, ending);
    if (std::error_code ignored; !fs::exists(fs::symlink_status(path, ignored))) return path;
  }
}

Json Editor::store_image(std::string_view bytes) {
  const bool is_jpeg = bytes.starts_with("\xff\xd8");
  if (!is_jpeg && !bytes.starts_with("\x89PNG"))
    throw InputError("that file is no PNG or JPEG; an image of another format can be named in reference.image");
  const ImageShape shape = is_jpeg ? jpeg_shape(bytes) : png_shape(bytes);
  require_picture_size(shape.width, shape.height);
  const std::scoped_lock lock(mutex_);
  const fs::path path = new_output("dropped", is_jpeg ? ".jpg" : ".png");
  write_file(path, bytes);
  return {
      {"file", path_to_text(path, document_.path().parent_path())}, {"width", shape.width}, {"height", shape.height}};
}

void Editor::start_job(const std::string& command, const Wrt& wrt, const Shot& shot) {
  if ((command == "optimize") == wrt.empty())
    throw InputError("{} takes {} unknown to refine", command, wrt.empty() ? "at least one" : "no");
  Options options{.command = command, .inputs = {document_.path()}, .device = options_.device, .wrt = wrt};
  options.scene_text = with_viewer([&] {
    const Viewer::Shown& shown = viewer_.load(shot);
    const SceneFile& file = shown.loaded.file;
    require_picture_size(file.render.width, file.render.height);
    // A command would take the first frame of a series, and not the one that is shown.
    return (shown.frame ? scene_to_json(file, file.path.parent_path()) : shot.scene).dump();
  });
  const std::scoped_lock lock(mutex_);
  if (job_) throw InputError("there is a job already; keep or discard it first");
  options.output = new_output(command, "");
  job_ = std::make_shared<Job>(std::move(options), shot.scene, arena_.max_concurrency());
}

std::shared_ptr<Job> Editor::job() const {
  const std::scoped_lock lock(mutex_);
  return job_;
}

void Editor::end_job(bool keeps_folder) {
  const std::shared_ptr<Job> ended = job();
  if (!ended) return;
  ended->drop();
  const std::scoped_lock lock(mutex_);
  if (job_ != ended) return;
  job_.reset();
  std::error_code ignored;
  if (!keeps_folder) fs::remove_all(ended->folder(), ignored);
}

}  // namespace diffdvr
