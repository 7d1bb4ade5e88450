#include "render/meshes/stored_meshes.hpp"

#include <algorithm>
#include <ranges>

#include "render/meshes/bvh_builder.hpp"
#include "render/meshes/materials.hpp"
#include "render/meshes/mesh_pose.hpp"

namespace diffdvr {
namespace {

const Triple<float>* triples(const Blocks& blocks, const std::string& name) {
  const auto found = blocks.find(name);
  if (found == blocks.end() || !found->second.on_device) return nullptr;
  return reinterpret_cast<const Triple<float>*>(found->second.on_device->data());
}

const Triple<float>* triples(const Buffer<float>& floats) {
  return reinterpret_cast<const Triple<float>*>(floats.data());
}

}  // namespace

StoredMeshes::StoredMeshes(Device& device, const Scene& scene, const GridFrame& box) : device_(device), box_(box) {
  store(scene.meshes);
  store_materials(scene.meshes);
}

void StoredMeshes::store(const std::vector<PlacedMesh>& meshes) {
  std::vector<int> owners;
  std::vector<MeshLook> looks;
  for (const PlacedMesh& placed : meshes) {
    owners.resize(owners.size() + placed.mesh->vertices.size(), static_cast<int>(looks.size()));
    first_vertices_.push_back(static_cast<int>(owners.size()));
    pivots_.push_back(placed.centroid());
    looks.push_back({static_cast<float>(placed.opacity), static_cast<float>(placed.absorption)});
    is_opaque_ = is_opaque_ && placed.opacity == 1;
  }
  std::vector<Triple<int>> faces;
  for (const auto [a, b, c] : all_triangles(meshes)) faces.push_back({a, b, c});
  parts_ = {faces_.assign(faces), mesh_of_vertex_.assign(owners), looks_.assign(looks)};
  first_vertices_on_device_.assign(first_vertices_);
  own_ = {{"poses", {{std::ssize(meshes), 6}, std::vector<double>(6 * meshes.size())}},
          {"vertices", block_on_device(device_, {vertex_count(), 3}, all_vertices(meshes))},
          {"colors", block_on_device(device_, {vertex_count(), 3}, all_colors(meshes))}};
}

void StoredMeshes::store_materials(const std::vector<PlacedMesh>& meshes) {
  if (std::ranges::all_of(meshes, [](const PlacedMesh& placed) { return placed.mesh->materials.empty(); })) return;
  PackedMaterials packed;
  for (const PlacedMesh& placed : meshes) packed.append(*placed.mesh);
  max_tint_ = packed.greatest();
  parts_.materials = materials_.assign(packed.faces);
  parts_.textures = textures_.assign(packed.textures);
  parts_.texels = texels_.assign(packed.texels);
}

template <class Number, class Real>
MeshPose<Number> StoredMeshes::pose_of(std::size_t mesh, std::span<const Real> six) const {
  const auto axis = [&](const Vec3d& unit) {
    return narrow<Number>(box_.world_to_index.vector(turned_by_pose(six, unit)));
  };
  const Triple<float> pivot = narrow<float>(pivots_[mesh]);
  const Vec3<Real> origin = moved_by_pose(six, pivots_[mesh], vec3<double>(pivot));
  return {
      {axis({1, 0, 0}), axis({0, 1, 0}), axis({0, 0, 1})}, narrow<Number>(box_.world_to_index.point(origin)), pivot};
}

template <class Number, class Real>
PlaceVertices<Number> StoredMeshes::place(Placed& memory, std::span<const Real> poses, const Blocks& tangents) {
  std::vector<MeshPose<Number>> maps(pivots_.size());
  for (std::size_t mesh = 0; mesh < maps.size(); ++mesh) maps[mesh] = pose_of<Number>(mesh, poses.subspan(6 * mesh, 6));
  const PlaceVertices<Number> task{{triples(in_use_, "vertices"), triples(tangents, "vertices")},
                                   {triples(in_use_, "colors"), triples(tangents, "colors")},
                                   memory.poses.assign(maps),
                                   vertex_count(),
                                   {parts_, memory.positions.resize<Triple<Number>>(vertex_count()),
                                    memory.colors.resize<Triple<Number>>(vertex_count())}};
  device_.draw(task);
  return task;
}

void StoredMeshes::use(const Blocks& parameters) {
  const bool is_own = std::ranges::none_of(own_, [&](const auto& block) { return parameters.contains(block.first); });
  if (is_own && is_own_in_use_) return;
  is_own_in_use_ = is_bvh_fitted_ = false;
  for (const auto& [name, own] : own_) in_use_[name] = parameters.contains(name) ? parameters.at(name) : own;
  placing_ = place<float, double>(plain_, in_use("poses").numbers);
  is_own_in_use_ = is_own;
}

MeshView<double> StoredMeshes::view(std::span<const double> poses) { return place<double>(varied_, poses).placed; }

MeshView<Seeded> StoredMeshes::view(std::span<const Dual<double>> poses, const Blocks& tangents) {
  return place<Seeded>(varied_, poses, tangents).placed;
}

float StoredMeshes::max_color() {
  device_.run(GreatestValue{&view().colors->x, vertex_count(), 3, greatest_.zeros(1)});
  return greatest_.download()[0] * max_tint_;
}

BvhView StoredMeshes::bvh() {
  if (level_ends_.empty()) {
    // From its own vertices, so that no image depends on which call came first.
    const std::vector<float> vertices = own_.at("vertices").floats();
    BvhLayout layout =
        lay_out_bvh({reinterpret_cast<const Triple<float>*>(vertices.data()), vertices.size() / 3}, faces_.download());
    nodes_.assign(layout.nodes);
    leaves_.assign(layout.triangles);
    level_ends_ = std::move(layout.level_ends);
  }
  const BvhView bvh{nodes_.data(), leaves_.data()};
  const auto size = static_cast<float>(box_.size.x + box_.size.y + box_.size.z);
  for (auto level = std::ssize(level_ends_) - 1; level >= 0 && !is_bvh_fitted_; --level)
    device_.draw(FitBoxes{bvh, view(), level == 0 ? 0 : level_ends_[level - 1], level_ends_[level], size});
  is_bvh_fitted_ = true;
  return bvh;
}

Block StoredMeshes::pose_gradient(const Buffer<float>& d_positions) const {
  int most = 0;
  for (std::size_t mesh = 0; mesh < pivots_.size(); ++mesh)
    most = std::max(most, first_vertices_[mesh + 1] - first_vertices_[mesh]);
  Buffer<double> on_device(device_);
  device_.draw(PoseGradients{placing_, triples(d_positions), first_vertices_on_device_.data(),
                             static_cast<int>(pivots_.size()), most,
                             on_device.resize(PoseGradients::width * pivots_.size())});
  const std::vector<double> sums = on_device.download();
  Block gradient = in_use("poses");
  for (std::size_t mesh = 0; mesh < pivots_.size(); ++mesh) {
    std::array<double, 6> six{};
    std::copy_n(&gradient.numbers[6 * mesh], 6, six.begin());
    for (std::size_t i = 0; i < six.size(); ++i) {
      const auto pose = pose_of<Dual<double>, Dual<double>>(mesh, seeded(six, i));
      const double* next = &sums[PoseGradients::width * mesh];
      double& sum = gradient.numbers[6 * mesh + i] = 0;
      for (const auto& v : {pose.axes[0], pose.axes[1], pose.axes[2], pose.origin}) {
        sum += next[0] * v.x.tangent + next[1] * v.y.tangent + next[2] * v.z.tangent;
        next += 3;
      }
    }
  }
  return gradient;
}

Block StoredMeshes::vertex_gradient(const Buffer<float>& d_positions) const {
  const auto floats = std::make_shared<Buffer<float>>(device_);
  device_.draw(VertexGradients{placing_, triples(d_positions),
                               reinterpret_cast<Triple<float>*>(floats->resize(d_positions.size()))});
  return {.shape = in_use("vertices").shape, .on_device = floats};
}

}  // namespace diffdvr
