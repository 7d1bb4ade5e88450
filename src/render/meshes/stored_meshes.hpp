// A scene's meshes on a device, under the poses, vertices and colours in use.
#pragma once

#include "render/block.hpp"
#include "render/camera_rays.hpp"
#include "render/meshes/buffers.hpp"

namespace diffdvr {

class StoredMeshes : Pinned {
 public:
  StoredMeshes(Device& device, const Scene& scene, const GridFrame& box);

  /// Those that are not among `parameters` are its own.
  void use(const Blocks& parameters);
  const Block& in_use(const std::string& name) const { return in_use_.at(name); }

  int vertex_count() const { return first_vertices_.back(); }
  int face_count() const { return static_cast<int>(faces_.size()); }
  bool is_opaque() const { return is_opaque_; }
  /// Before any light. It waits for the device.
  float max_color();

  const MeshView<float>& view() const { return placing_.placed; }
  /// The same in another number type. It holds until the next call.
  MeshView<double> view(std::span<const double> poses);
  /// The tangents may have those of the vertices and the colours, on the device.
  MeshView<Seeded> view(std::span<const Dual<double>> poses, const Blocks& tangents);

  /// It is built when it is first asked for.
  BvhView bvh();

  /// From the derivative by the view's positions.
  Block pose_gradient(const Buffer<float>& d_positions) const;
  Block vertex_gradient(const Buffer<float>& d_positions) const;

 private:
  /// Each takes the place of a `MeshView`'s arrays, in one number type.
  struct Placed {
    explicit Placed(Device& device) : poses(device), positions(device), colors(device) {}
    AnyBuffer poses, positions, colors;
  };

  void store(const std::vector<PlacedMesh>& meshes);
  void store_materials(const std::vector<PlacedMesh>& meshes);
  template <class Number, class Real>
  MeshPose<Number> pose_of(std::size_t mesh, std::span<const Real> six) const;
  template <class Number, class Real>
  PlaceVertices<Number> place(Placed& memory, std::span<const Real> poses, const Blocks& tangents = {});

  Device& device_;
  const GridFrame& box_;
  std::vector<Vec3d> pivots_;
  std::vector<int> first_vertices_{0};
  bool is_opaque_ = true;
  float max_tint_ = 1;

  Blocks own_, in_use_;
  bool is_own_in_use_ = false, is_bvh_fitted_ = false;
  PlaceVertices<float> placing_{};
  Placed plain_{device_}, varied_{device_};

  MeshParts parts_{};
  Buffer<Triple<int>> faces_{device_};
  Buffer<int> mesh_of_vertex_{device_}, first_vertices_on_device_{device_};
  Buffer<MeshLook> looks_{device_};
  Buffer<FaceMaterial> materials_{device_};
  Buffer<TextureView> textures_{device_};
  Buffer<Rgba<float>> texels_{device_};
  Buffer<float> greatest_{device_};

  std::vector<int> level_ends_;
  Buffer<BvhNode> nodes_{device_};
  Buffer<LeafTriangle> leaves_{device_};
};

}  // namespace diffdvr
