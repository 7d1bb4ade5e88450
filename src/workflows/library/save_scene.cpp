// `OpenScene::save`: a call's values as a scene file.
#include <nlohmann/json.hpp>

#include "config/sources/deformation_source.hpp"
#include "core/number.hpp"
#include "io/stream/file.hpp"
#include "io/volume/npy/npy.hpp"
#include "neural/files/neural_file.hpp"
#include "render/meshes/mesh_pose.hpp"
#include "scene/placed_network.hpp"
#include "workflows/fitting/found_meshes.hpp"
#include "workflows/fitting/found_volume.hpp"
#include "workflows/library/open_scene.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

/// Each as the shortest decimal that is the same float, so that 0.1 is written as 0.1.
std::vector<double> decimals(const Block& block) {
  std::vector<double> numbers;
  for (const float number : block.floats()) numbers.push_back(to_number<double>(fmt::format("{}", number)).value());
  return numbers;
}

void set_cameras(SceneFile& file, Scene& scene, ViewSpan views, const Blocks& blocks) {
  std::vector<Camera> cameras;
  const Block given = blocks.contains("camera") ? blocks.at("camera") : Block();
  const std::vector<double> numbers = decimals(given);
  for (const View& view : views) {
    cameras.push_back(with_parameters(view.camera, numbers.empty()
                                                       ? camera_parameters(view.camera)
                                                       : camera_row(numbers, given.columns(), cameras.size())));
  }
  if (!file.views && cameras.size() == 1) {
    scene.camera = cameras.front();
    return;
  }
  file.views = Views{.type = Views::Type::list, .cameras = std::move(cameras)};
  if (file.reference && file.reference->projections) file.reference.reset();  // which need a scanner's views
}

NeuralVolume with_weights(const PlacedVolume& volume, const std::vector<float>& weights) {
  NeuralVolume result = unplaced_network(volume);
  result.network = std::make_shared<const Network>(
      Network{volume.network->config, volume.network->architecture, {weights.begin(), weights.end()}});
  return result;
}

/// A pose turns a mesh about the centroid that the scene gave it, whatever its vertices are now.
std::vector<PlacedMesh> meshes_with(const std::vector<PlacedMesh>& own, const Blocks& blocks) {
  const auto floats = [&](const char* name) {
    return blocks.contains(name) ? blocks.at(name).floats() : std::vector<float>();
  };
  std::vector<PlacedMesh> meshes = with_vertices(own, floats("vertices"), floats("colors"));
  const std::vector<double> poses = blocks.contains("poses") ? decimals(blocks.at("poses")) : std::vector<double>();
  return poses.empty() ? meshes : with_poses(meshes, poses, own);
}

using HostArrays = std::map<std::string, std::pair<Shape, std::vector<float>>>;

/// The files that go beside a scene. None is written until all are known to replace no input.
struct SideFiles {
  using Writer = std::function<void(const fs::path&)>;

  fs::path scene;
  std::map<fs::path, Writer> writers;

  fs::path add(const std::string& name, Writer write) {
    return writers.emplace(scene.parent_path() / (scene.stem().string() + "_" + name), std::move(write)).first->first;
  }

  fs::path add_text(const std::string& name, std::string text) {
    return add(name, [bytes = std::move(text)](const fs::path& to) { write_file(to, bytes); });
  }

  /// The file with the scene's values, and with these arrays, which must outlive the writing.
  SceneFile with_arrays(SceneFile file, const Scene& found, const HostArrays& arrays) {
    const auto npy = [&](const std::string& name) {
      return add(name + ".npy",
                 [&array = arrays.at(name)](const fs::path& to) { write_npy(to, array.second, array.first); });
    };
    file = arrays.contains("volume") ? scene_of_file(file, with_grid(found, arrays.at("volume").first), npy("volume"))
                                     : with_values(file, found);
    if (arrays.contains("weights")) {
      const NeuralVolume network = with_weights(*found.volume, arrays.at("weights").second);
      file = scene_of_network(file, found, add_text("volume.safetensors", encode_neural_volume(network)));
    }
    return arrays.contains("skinning") ? with_weights_file(file, npy("skinning")) : file;
  }
};

void refuse_to_replace(const LoadedScene& loaded, const fs::path& path) {
  for (const fs::path& input : loaded.input_files()) {
    if (is_same_file(input, path))
      throw InputError("{} is an input of the scene, and would be overwritten; choose another name", path.string());
  }
}

}  // namespace

void OpenScene::save(const Call& call, const fs::path& path, std::span<const std::string> overrides) {
  if (ending_of(path) != ".json") throw InputError("{}: a scene's name should end in .json", path.string());
  const CallPlan planned = plan(call);
  if (call.parameters.contains("rays") || planned.shape("step").size() == 3)
    throw InputError("a scene file holds cameras and one step; leave `rays`, and a step for each ray, out");
  Blocks blocks;
  HostArrays arrays;
  Scene found = loaded_.scene;
  device_.during(call, [&] {
    blocks = stage(call, planned, true).blocks;
    renderer_for(blocks).with(planned.views(), blocks);  // which checks them
    if (blocks.contains("tf"))
      found.transfer_function = with_parameters(found.transfer_function, decimals(blocks["tf"]));
    if (!has_volume_file_ && !blocks.contains("volume")) blocks["volume"] = own_->parameter("volume", views_);
    if (found.deformation && blocks.contains("volume") &&
        !blocks.contains("skinning"))  // labels need the former file's geometry
      blocks["skinning"] = renderer_for(blocks).parameter("skinning", views_);
    for (const char* name : {"volume", "weights", "skinning"}) {
      if (blocks.contains(name)) arrays[name] = {blocks[name].shape, blocks[name].floats()};
    }
    if (blocks.contains("bones")) found.deformation.value().set_numbers(decimals(blocks["bones"]));
    found.meshes = meshes_with(found.meshes, blocks);
  });

  LoadedScene now = loaded_;
  if (fs::current_path() != working_folder_)
    now.file = parse_scene(text_, working_folder_ / loaded_.file.path.filename());
  SceneFile file = now.file;
  if (blocks.contains("step")) found.render.step = decimals(blocks["step"])[0];
  if (blocks.contains("camera") || call.views) set_cameras(file, found, planned.views(), blocks);
  SideFiles beside{path};
  file = beside.with_arrays(std::move(file), found, arrays);
  if (blocks.contains("vertices") || blocks.contains("colors")) {
    file = with_mesh_files(file, found, [&](const std::string& name, std::string_view text) {
      return beside.add_text(name, std::string(text));
    });
  }
  file = parse_scene(json_text(scene_to_json(file, ".")), path.filename(), overrides);  // so no unreadable file is left

  if (!is_same_file(path, working_folder_ / loaded_.file.path)) refuse_to_replace(now, path);
  for (const auto& entry : beside.writers) refuse_to_replace(now, entry.first);
  for (const auto& [name, write] : beside.writers) write(name);
  write_file(path, json_text(scene_to_json(file, path.parent_path())));
}

}  // namespace diffdvr
