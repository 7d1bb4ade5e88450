// A scene that stays loaded on its device, for a caller with a loss and a loop of its own. docs/python.md describes it.
#pragma once

#include "config/loaded_scene.hpp"
#include "render/pose/unposer.hpp"
#include "render/renderer.hpp"
#include "workflows/context.hpp"
#include "workflows/library/call_plan.hpp"
#include "workflows/options.hpp"

namespace diffdvr {

/// diffdvr.h has their shapes.
struct UnposeArrays {
  ArrayView points;
  std::optional<ArrayView> roots, found, d_roots;
  ArrayViews gradients;  ///< by "points", "bones" and "skinning"
};

/// One thread at a time may use it.
class OpenScene : Pinned {
 public:
  /// Opens the options' first input. A `volume` takes the place of its `volume.file`.
  OpenScene(Options options, const std::optional<ArrayView>& volume, const Context& context);

  const Device::Traits& traits() const { return device_.traits(); }
  const Scene& scene() const { return loaded_.scene; }
  CallPlan plan(const Call& call) const { return {loaded_.scene, views_, call}; }

  void parameter(const std::string& name, const ArrayView& result, Cancellation* cancellation);
  void render(const Call& call, const ArrayView& result);
  /// `images` are what `render` gave for the same call.
  void backward(const Call& call, const ArrayView& d_images, const std::optional<ArrayView>& images,
                const ArrayViews& gradients);
  void jvp(const Call& call, const ArrayViews& tangents, const ArrayView& result);
  void unpose(const Call& call, const UnposeArrays& arrays);
  void save(const Call& call, const std::filesystem::path& path, std::span<const std::string> overrides);

 private:
  /// Marches under the cancellation of the call in hand.
  class CallDevice final : public ForwardingDevice {
   public:
    explicit CallDevice(std::unique_ptr<Device> own) : ForwardingDevice(*own), own_(std::move(own)) {}

    void during(const Call& call, const std::function<void()>& work);
    void march(const FieldKernels& field, const RayTask& task) override;
    void draw(const MeshTask& task) override;

   private:
    std::unique_ptr<Device> own_;
    Cancellation* cancellation_ = nullptr;
  };

  /// A call's parameters, as the renderer takes them.
  struct Given {
    Blocks blocks;
    const float* fault = nullptr;  ///< on the device, if some were left unchecked; see FindFault
  };

  Given stage(const Call& call, const CallPlan& plan, bool may_wait);
  Block stage(const std::string& place, const std::string& name, const ArrayView& array, Rows rows);
  Renderer& renderer_for(const Blocks& blocks);
  void show_fault(const Given& given, const Pixels<float>& result);

  CallDevice device_;
  LoadedScene loaded_;
  std::vector<View> views_;
  bool has_volume_file_;
  std::filesystem::path working_folder_ = std::filesystem::current_path();  ///< that its paths start from
  std::string text_;                                                        ///< of its file, as if it lay there
  Staging staging_{device_};
  Buffer<float> fault_{device_};
  /// One has the scene's own voxels, in their own type and with their skip map. The other takes a call's.
  std::optional<Renderer> own_, for_volumes_;
  std::optional<Unposer> unposer_;
};

/// The scene with a grid of this shape in its volume's box. It has no voxels.
Scene with_grid(Scene scene, const Shape& shape);

}  // namespace diffdvr
