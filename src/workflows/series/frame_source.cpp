#include "workflows/series/frame_source.hpp"

#include "config/frames.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "io/volume/extremes.hpp"
#include "io/volume/volume_sources.hpp"
#include "workflows/run/session.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

/// Quicker than a reader, which searches the folder for what the user may have meant.
bool is_missing(const fs::path& path) {
  const std::string name = path.filename().string();
  const bool names_slices = name.find('*') != std::string::npos || with_number(name, 0);
  std::error_code ignored;
  return fs::status(names_slices ? path.parent_path() / "." : path, ignored).type() == fs::file_type::not_found;
}

Range density_range(const PlacedVolume& whole) {
  const PlacedVolume& volume = whole.grid();
  const auto of = [&](const auto& voxels) {
    const auto found = extremes(std::span(voxels.data(), voxels.size()));
    const double a = volume.offset + volume.scale * found.low, b = volume.offset + volume.scale * found.high;
    return Range{std::min(a, b), std::max(a, b)};
  };
  return std::visit(of, volume.voxels);
}

bool is_uniform(const PlacedVolume& volume) {
  const Range densities = density_range(volume);
  return densities.low == densities.high;
}

}  // namespace

FrameSource::FrameSource(const Context& context, const SceneFile& scene, Sources& sources)
    : context_(context), sources_(sources), scene_(scene) {
  if (!scene.frames) {
    model_ = load_and_warn(context_, scene, sources_);
    return;
  }
  const std::vector<int> numbers = frame_numbers(*scene.frames);
  numbers_.assign(numbers.begin(), numbers.end());
  if (!scene.volume.file) throw InputError("{}: frames: a time series needs volume.file", scene.path.string());
  std::shared_ptr<const PlacedVolume> volume = find_model();
  const bool has_densities = !volume->has_colors();
  if (has_densities && (!scene.volume.range || !scene.transfer_function))
    volume = pass_uniform_frames(std::move(volume));
  if (has_densities && !scene.volume.range) {
    const Range own = density_range(*volume);
    usual_densities_ = {std::min(own.low, 0.0) - 0.5, std::max(own.high, 1.0) + 0.5};
  }
  model_ = load_scene(scene_at(scene, model_place_), volume, sources_);
  log_warnings(context_, model_);
}

VolumeFile FrameSource::file_at(std::int64_t place) const {
  const VolumeFile& pattern = *scene_.volume.file;
  VolumeFile file = frame_file(pattern, *numbers_[place]);
  if (file.path == pattern.path && file.array == pattern.array) file.cache = cache_;
  return file;
}

SceneFile FrameSource::scene_at(SceneFile scene, std::int64_t place) const {
  // The files are as the scene names them, and the rest as the model's frame has filled it in.
  scene.volume.file = scene_.volume.file;
  scene.volume.mask = scene_.volume.mask;
  for (std::size_t i = 0; i < scene.layers.size(); ++i) {
    scene.layers[i].volume.file = scene_.layers[i].volume.file;
    scene.layers[i].volume.mask = scene_.layers[i].volume.mask;
  }
  scene = at_frame(std::move(scene), *numbers_[place]);
  scene.volume.file = file_at(place);
  return scene;
}

std::shared_ptr<const PlacedVolume> FrameSource::try_reading(std::int64_t place) const {
  if (is_missing(file_at(place).path)) return nullptr;
  try {
    return sources_.volume(scene_at(scene_, place));
  } catch (const InputError&) {
    return nullptr;  // it is named when its turn comes
  }
}

/// Tries a few, spread over the rest of the series.
bool FrameSource::can_read_a_later_one(std::int64_t place) const {
  std::vector<std::int64_t> later;
  while (++place < count()) {
    if (!is_missing(file_at(place).path)) later.push_back(place);
  }
  const std::size_t tries = std::min<std::size_t>(later.size(), 8);
  for (std::size_t i = 1; i <= tries; ++i) {
    if (try_reading(later[i * later.size() / tries - 1])) return true;
  }
  return false;
}

std::shared_ptr<const PlacedVolume> FrameSource::find_model() {
  try {
    return sources_.volume(scene_at(scene_, 0));
  } catch (const InputError&) {
    // A mistyped key fails every frame, and to try them all would take as long as the job.
    constexpr int failures_before_doubt = 4;
    for (int failures = 0; ++model_place_ < count();) {
      if (is_missing(file_at(model_place_).path)) continue;
      if (auto volume = try_reading(model_place_)) return volume;
      if (++failures == failures_before_doubt && !can_read_a_later_one(model_place_)) break;
    }
    throw;
  }
}

/// A simulation often starts from a uniform field, which tells nothing of the values to come.
std::shared_ptr<const PlacedVolume> FrameSource::pass_uniform_frames(std::shared_ptr<const PlacedVolume> first) {
  if (!is_uniform(*first)) return first;
  for (std::int64_t place = model_place_ + 1; place < count(); ++place) {
    std::shared_ptr<const PlacedVolume> volume = try_reading(place);
    if (!volume || is_uniform(*volume)) continue;
    context_.log(Level::note, "Frame {} is uniform, so the defaults come from frame {}", *numbers_[model_place_],
                 *numbers_[place]);
    model_place_ = place;
    return volume;
  }
  return first;
}

std::vector<fs::path> FrameSource::input_files() const {
  std::vector<fs::path> files = model_.input_files();
  for (std::int64_t place = 0; scene_.frames && place < count(); ++place) {
    const fs::path path = file_at(place).path;
    if (path == model_.file.volume.file->path || is_missing(path)) continue;
    // To list every frame's DICOM files would take long, and `OutputFolder` looks into a folder that it writes to.
    std::error_code ignored;
    std::ranges::move(fs::is_directory(path, ignored) ? std::vector{path} : volume_sources(path),
                      std::back_inserter(files));
  }
  return files;
}

LoadedScene FrameSource::load(std::int64_t place) {
  if (place == model_place_) return model_;
  const SceneFile scene = scene_at(model_.file, place);
  constexpr int max_hints = 3;
  if (const fs::path& path = scene.volume.file->path; is_missing(path) && ++missing_files_ > max_hints)
    throw InputError("{}: volume.file: not found: {}", scene.path.string(), path.string());
  LoadedScene loaded = load_and_warn(context_, scene, sources_);
  if (usual_densities_) warn_if_outside_range(*loaded.scene.volume, *numbers_[place]);
  return loaded;
}

void FrameSource::warn_if_outside_range(const PlacedVolume& volume, int number) {
  const Range densities = density_range(volume), &range = volume.range;
  if (densities.low >= usual_densities_->low && densities.high <= usual_densities_->high) return;
  context_.log(Level::warning,
               "frame {}: its values, {:.6g} to {:.6g}, lie far outside the range of frame {}, {:.6g} to {:.6g}, which "
               "serves all frames; set volume.range",
               number, std::lerp(range.low, range.high, densities.low),
               std::lerp(range.low, range.high, densities.high), *numbers_[model_place_], range.low, range.high);
  usual_densities_.reset();
}

}  // namespace diffdvr
