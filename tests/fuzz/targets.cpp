#include "fuzz/targets.hpp"

#include <array>
#include <fstream>
#include <nlohmann/json.hpp>

#include "config/loaded_scene.hpp"
#include "config/placement.hpp"
#include "config/scene_json.hpp"
#include "core/error.hpp"
#include "core/memory.hpp"
#include "device/devices.hpp"
#include "fuzz/dicom_targets.hpp"
#include "fuzz/mesh_targets.hpp"
#include "fuzz/neural_targets.hpp"
#include "fuzz/samples.hpp"
#include "fuzz/scan_targets.hpp"
#include "fuzz/zarr_targets.hpp"
#include "io/json/json_edit.hpp"
#include "io/stream/file.hpp"
#include "io/volume/writing/volume_writer.hpp"
#include "loss/references.hpp"
#include "optimize/recipes/joint.hpp"
#include "optimize/recipes/pose.hpp"
#include "optimize/recipes/transfer.hpp"
#include "optimize/recipes/viewpoint.hpp"
#include "optimize/recipes/volume.hpp"
#include "render/image_stream.hpp"
#include "support/states.hpp"

namespace diffdvr::test {
namespace {

namespace fs = std::filesystem;

Device& cpu() {
  static const std::unique_ptr<Device> device = open_cpu();
  return *device;
}

void put(const fs::path& file, std::string_view bytes) { std::ofstream(file, std::ios::binary) << bytes; }

Scene with_voxels(SceneFile scene, Volume volume) {
  scene.render.width = scene.render.height = 4;
  return load_scene(scene, place_volume(std::move(volume), scene.volume)).scene;
}

/// Numbers that a parser lets through must not send a ray outside the volume.
void render_briefly(const Scene& scene) {
  Renderer renderer(cpu(), scene);
  const View view = camera_view(scene);
  if (count_samples(scene, {&view, 1}) < 1e4) renderer.render(view);
}

void use_volume(const fs::path& file) {
  read_volume({.path = file, .channel = VolumeFile::magnitude});
  render_briefly(with_voxels({}, read_volume({file})));
}

/// Without the first item of each list and object, and with a new last one.
Json shifted(Json json) {
  if (!json.is_structured()) return json;
  if (!json.empty()) json.erase(json.begin());
  for (Json& item : json) item = shifted(std::move(item));
  (json.is_array() ? json[json.size()] : json["new"]) = 1;
  return json;
}

void use_json_edit(const fs::path& file) {
  const std::string text = read_file(file);
  const Json wanted = shifted(parse_json(text, "a.json"));
  if (!is_same_value(Json::parse(edit_json_text(text, wanted).text, nullptr, true, true), wanted))
    throw std::logic_error("the edited text has another value");
}

/// It opens no file that the scene names.
void use_scene(const fs::path& file) {
  SceneFile scene = read_scene(file);
  if (scene.preset && scene.preset->file) return;
  const std::string saved = scene_to_json(scene, file.parent_path()).dump();
  put(file, saved);
  try {
    read_scene(file);
  } catch (const InputError& error) {
    throw std::logic_error(fmt::format("a saved scene does not open: {}\n{}", error.what(), saved));
  }
  scene.meshes.reset();
  if (auto& pose = scene.deformation) {  // a label for each slice
    Volume labels{.size = {7, 6, 6}, .voxels = Array<float>(7 * 6 * 6)};
    std::ranges::generate(std::get<Array<float>>(labels.voxels), [i = 0]() mutable { return i++ / (7 * 6); });
    pose = {.labels = file.parent_path() / "labels.npy", .bones = pose->bones};
    write_volume(*pose->labels, labels, false);
  }
  render_briefly(with_voxels(scene, make_synthetic(Synthetic::sphere, {7, 6, 6})));
}

void use_preset(const fs::path& file) {
  render_briefly(with_voxels({.preset = PresetChoice{.file = file}}, small_volume()));
}

/// The table goes into a scene that is saved, for which its names must be text.
void use_color_table(const fs::path& file) {
  Volume labels{.size = {2, 2, 2}, .voxels = Array<std::uint8_t>(8, 0)};
  std::ranges::copy(std::array<std::uint8_t, 3>{1, 2, 17}, std::get<Array<std::uint8_t>>(labels.voxels).begin());
  const SceneFile scene{.preset = PresetChoice{.file = file, .is_labels = true}};
  put(file, scene_to_json(load_scene(scene, place_volume(std::move(labels), {})).file, {}).dump());
}

constexpr std::string_view recipe_letters = "bptlvj";

/// A small recipe of each kind, with its plan.
class SmallRun {
 public:
  explicit SmallRun(char letter) {
    SceneFile file;  // whose default function has points
    if (letter != 'l') file.transfer_function = TransferFunction{.color = 0};
    const Scene scene = with_voxels(file, small_volume());
    const CheckedObjective objective{letter == 'b' ? Objective{.opacity_entropy = 1} : Objective{.l2 = 1}};
    const Fit fit{cpu(), scene, with_reference_images(cpu(), scene, {camera_view(scene)}), objective, settings_};
    if (letter == 'b') recipe = std::make_unique<ViewpointRecipe>(fit);
    if (letter == 'p') recipe = std::make_unique<PoseRecipe>(fit);
    if (letter == 't' || letter == 'l') recipe = std::make_unique<TransferRecipe>(fit);
    if (letter == 'v') recipe = std::make_unique<VolumeRecipe>(fit);
    if (letter == 'j') recipe = std::make_unique<JointRecipe>(fit, Wrt{"camera", "step", "tf", "volume"});
    if (!recipe) throw InputError("it belongs to a different scene");
    history = plan(*recipe, settings_);
  }

  std::unique_ptr<Recipe> recipe;
  History history;

 private:
  OptimizeSettings settings_{.iterations = 4, .start = OptimizeSettings::Start::scene};
};

Samples checkpoint_samples(const fs::path& file) {
  Samples samples;
  for (const char letter : recipe_letters) {
    SmallRun run(letter);
    optimize(*run.recipe, run.history, [&] {
      write_checkpoint(file, {&letter, 1}, [&](const ByteSink& sink) { save_state(*run.recipe, run.history, sink); });
      samples.push_back(read_file(file));
    });
  }
  return samples;
}

/// Chance seldom gets past the checksum, so the state is restored even where that is wrong.
void use_checkpoint(const fs::path& file) {
  constexpr std::size_t header_bytes = 43;
  const std::string bytes = read_file(file);
  try {
    const Checkpoint checked(file);
  } catch (const InputError& error) {
    if (std::string_view(error.what()).find("checksum") == std::string_view::npos) throw;
  }
  SmallRun run(bytes[header_bytes]);
  restore_from(*run.recipe, run.history, std::string_view(bytes).substr(header_bytes + 1));
  optimize(*run.recipe, run.history, [] {});
  run.recipe->result();
}

Samples amount_samples(const fs::path& /*file*/) { return {"8G", "1.5 GiB", "500mb"}; }

void use_amount(const fs::path& file) {
  if (!(parse_bytes(read_file(file)) > 0)) throw std::logic_error("an amount is not above 0");
}

constexpr std::array targets{
    FuzzTarget{"amount", "a.txt", amount_samples, use_amount},
    FuzzTarget{"scene", "a.json", scene_samples, use_scene},
    FuzzTarget{"json_edit", "a.json", scene_samples, use_json_edit},
    FuzzTarget{"settings", "a.json", settings_samples, use_scene},
    FuzzTarget{"preset", "a.json", json_preset_samples, use_preset},
    FuzzTarget{"vp", "a.vp", slicer_preset_samples, use_preset},
    FuzzTarget{"preset_xml", "a.xml", xml_preset_samples, use_preset},
    FuzzTarget{"color_table", "a.txt", color_table_samples, use_color_table},
    FuzzTarget{"checkpoint", "checkpoint", checkpoint_samples, use_checkpoint},
    FuzzTarget{"cvol", "a.cvol", cvol_samples, use_volume},
    FuzzTarget{"npy", "a.npy", written_samples, use_volume},
    FuzzTarget{"vti", "a.vti", vti_samples, use_volume},
    FuzzTarget{"nifti", "a.nii", written_samples, use_volume},
    FuzzTarget{"tiff", "a.tif", tiff_samples, use_volume},
    FuzzTarget{"vtk", "a.vtk", vtk_samples, use_volume},
    FuzzTarget{"mrc", "a.mrc", mrc_samples, use_volume},
    FuzzTarget{"mgh", "a.mgh", mgh_samples, use_volume},
    FuzzTarget{"zarr_array", "array.json", zarr_array_samples, use_zarr_array},
    FuzzTarget{"zarr_image", ".zattrs", zarr_image_samples, use_zarr_image},
    FuzzTarget{"zarr_shard", "0.0.0", zarr_shard_samples, use_zarr_shard},
    FuzzTarget{"safetensors", "a.safetensors", neural_volume_samples, use_neural_volume},
    FuzzTarget{"msgpack", "a.msgpack", snapshot_samples, use_weights},
    FuzzTarget{"network", "a.json", network_config_samples, use_network_config},
    FuzzTarget{"jpeg", "frame", jpeg_samples, use_jpeg},
    FuzzTarget{"rle", "frame", rle_samples, use_rle},
    FuzzTarget{"csa", "header", csa_samples, use_csa},
    FuzzTarget{"ply", "a.ply", ply_samples, use_ply},
    FuzzTarget{"obj", "a.obj", obj_samples, use_obj},
    FuzzTarget{"stl", "a.stl", stl_samples, use_stl},
    FuzzTarget{"angles", "a.txt", angles_samples, use_angles},
    FuzzTarget{"vectors", "a.txt", vectors_samples, use_vectors},
    FuzzTarget{"rtk", "a.xml", rtk_samples, use_vectors},
    FuzzTarget{"xtekct", "a.xtekct", xtekct_samples, use_xtekct},
};

}  // namespace

bool FuzzTarget::accepts(std::string_view bytes, const fs::path& folder) const {
  put(folder / file_name, bytes);
  try {
    use(folder / file_name);
    return true;
  } catch (const InputError&) {
    return false;
  } catch (const MachineError&) {  // too large for the memory
    return false;
  }
}

std::span<const FuzzTarget> fuzz_targets() { return targets; }

}  // namespace diffdvr::test
