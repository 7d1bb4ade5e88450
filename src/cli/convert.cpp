#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/session.hpp"
#include "cli/volume_input.hpp"
#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/text.hpp"
#include "io/npy.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

bool ends_in(const fs::path& path, std::string_view ending) { return lower(path.extension().string()) == ending; }

/// Physical values, in the file's own index order.
void write_values(const Volume& volume, const fs::path& path) {
  const std::int64_t count = product(volume.size) * volume.channels;
  require_memory(4.0 * static_cast<double>(count), "the volume in floats", "use a machine with more");
  Array<float> values(count);
  const auto physical = [&](auto stored) { return static_cast<float>(volume.intercept + volume.slope * stored); };
  std::visit([&](const auto& voxels) { std::ranges::transform(voxels, values.begin(), physical); }, volume.voxels);
  write_npy(path, values, array_shape({.size = volume.size, .channels = volume.channels}));
}

}  // namespace

ExitStatus run_convert(const Options& options) {
  const Stopwatch clock;
  const fs::path &from = options.inputs[0], &to = options.inputs[1];
  const std::string_view wanted = ends_in(from, ".json") ? ".json" : ".npy";
  if (!ends_in(to, wanted))
    throw InputError("{}: the name should end in {}, which is what {} converts to", to.string(), wanted, from.string());
  if (wanted == ".json") {
    const Scene scene = load_and_warn(read_scene(from, options.overrides)).scene;
    OutputFolder(to.parent_path(), input_files(scene))
        .write(to.filename().string(), json_text(scene_to_json(scene, to.parent_path())));
  } else {
    const Volume volume = read_input_volume(options);
    OutputFolder(to.parent_path(), {from}).write_with(to.filename().string(), [&](const fs::path& path) {
      write_values(volume, path);
    });
  }
  log(Level::note, "Wrote {}", to.string());
  print_metrics(options, common_metrics(options, *open_cpu(), clock));
  return ExitStatus::done;
}

}  // namespace diffdvr
