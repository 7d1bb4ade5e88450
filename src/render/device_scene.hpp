// A scene on a device: its field, its tables, its skip map and its meshes, from which the kernels' jobs are made.
// It rebuilds only what a changed parameter touches.
#pragma once

#include <memory>
#include <span>

#include "core/image.hpp"
#include "render/camera_rays.hpp"
#include "render/field.hpp"
#include "render/pixel_rays.hpp"
#include "render/pose/stored_pose.hpp"
#include "render/transfer/stored_transfer.hpp"

namespace diffdvr {

class Bricks;
class MeshDrawing;
class Stack;
class StoredMeshes;

enum class Skipping : std::uint8_t { on, off };

class DeviceScene : Pinned {
 public:
  DeviceScene(Device& device, Scene scene, std::unique_ptr<StoredField> field, Skipping skipping);
  ~DeviceScene();

  Device& device() const { return device_; }
  /// With its own values, whatever is in use.
  const Scene& scene() const { return scene_; }
  const GridFrame& box() const { return box_; }
  StoredField& field() const { return *field_; }
  /// Both are null in a scene without meshes.
  StoredMeshes* meshes() const { return meshes_.get(); }
  MeshDrawing* drawing() const { return drawing_.get(); }
  /// Null for a volume at rest.
  StoredPose* pose() const { return pose_.get(); }
  /// Each is null unless the field is that.
  Stack* stack() const { return stack_; }
  Bricks* bricks() const { return bricks_; }
  /// Whether the field is one grid, or its bricks, at rest and without meshes. That has some faster kernels.
  bool is_lone_grid() const { return is_lone_grid_; }
  /// No ray through the volume, as it is posed, is longer.
  double diameter() const { return pose_ ? pose_->diameter() : box_.diameter; }

  /// `step` is as in a scene.
  template <class Number, class Real>
  MarchSettings<Number> settings(const Real& step) const {
    MarchSettings<Number> march = march_settings<Number>(scene_, step, box_);
    if (pose_) pose_->enclose(march, plain(step) * box_.spacing);
    return march;
  }

  /// From here on these take the place of the scene's own values, and the rest are its own. Their shapes must fit.
  void use(const Blocks& parameters);

  CameraParameters<double> camera(const View& view, std::size_t index) const;
  /// The shortest, if each ray has its own.
  double step() const { return step_; }
  const PixelRays& pixel_rays() const { return pixel_rays_; }
  const StoredTransfer& transfer() const { return transfer_; }
  Block field_parameters() const { return field_parameters_.on_device ? field_parameters_ : field_->parameters(); }

  /// A sample's value for each unit of density.
  double value_per_density() const { return field_->sampled_per_stored() / scene_.volume->scale; }
  /// On the device.
  const TransferBounds* transfer_bounds() { return transfer_.bounds(); }
  /// Whether any sample can have a colour, lit or not.
  bool may_have_color() const;
  /// Premultiplied; zero if there is none.
  Rgba<float> background() const;

  /// How many pixels of these views keep the device busy, and fit on it.
  std::int64_t batch_pixels(ViewSpan views) const;
  /// The job's rays and pixels stay on the device until the next call. It renders to `pixels`, if there are any.
  RenderJob<float> prepare(const ViewBatch& batch, Rgba<float>* pixels = nullptr);
  /// The volume and the meshes. A job in another number type also needs the plain one, and the poses in that type.
  void render(const RenderJob<float>& job);
  void render(const RenderJob<float>& plain, const RenderJob<Seeded>& job, std::span<const Dual<double>> poses,
              const Blocks& tangents = {});
  void render(const RenderJob<float>& plain, const HeldRenderJob& job, std::span<const double> poses);
  /// Where the rays of a pixel lie. `render` gives their mean, and `render_subpixel` only the job's own.
  std::vector<Subpixel> subpixels() const;
  void render_subpixel(const RenderJob<float>& job);
  /// The volume alone.
  void march(const RayTask& task);
  /// Fetches a view that a job has rendered.
  Image image(const RenderJob<float>& job, std::size_t view) const;

 private:
  SkipMapView store(const SkipMap& map, Buffer<std::uint8_t>& memory);
  SkipMapView skip_map();
  SkipMapView store_map(StoredField& field, const Size3& nodes);
  void store_meshes();
  template <class Job, class Draw>
  void supersample(RenderJob<float> plain, Job job, const Draw& draw);

  Device& device_;
  Scene scene_;
  GridFrame box_;
  std::unique_ptr<StoredField> field_;
  Stack* stack_;
  Bricks* bricks_;
  bool is_lone_grid_, may_skip_, skips_ = false;
  StoredTransfer transfer_;
  PixelRays pixel_rays_{device_, box_};
  std::unique_ptr<StoredMeshes> meshes_;
  std::unique_ptr<MeshDrawing> drawing_;
  std::unique_ptr<StoredPose> pose_;

  Block cameras_, field_parameters_;  ///< in use; empty for the scene's own
  double step_;

  SkipMapView skip_map_{};  ///< at rest
  std::optional<SkipMapView> posed_skip_map_;
  Buffer<Rgba<float>> lines_{device_}, pixels_{device_}, subpixels_{device_};
  Buffer<std::uint8_t> cubes_{device_}, posed_cubes_{device_};
  Buffer<float> peaks_{device_};
  Buffer<ViewRays<float>> rays_{device_};
  RenderJob<float> job_{};
};

}  // namespace diffdvr
