// The field of a volume that is too large for the device, or for one rank. It is cut along z; each brick is marched
// alone, with the whole volume's samples, and their images are joined. kernels/arrays/bricks.hpp is the other half.
#pragma once

#include "render/field.hpp"
#include "render/fields/grid.hpp"
#include "scene/scene.hpp"
#include "scene/volume_part.hpp"

namespace diffdvr {

class Bricks final : public StoredField {
 public:
  /// Puts a grid's skip map on the device, where it stays until the next call.
  using MapMaker = std::function<SkipMapView(StoredField& grid, const Size3& nodes)>;

  /// Whether the scene's volume needs them. Throws if it then cannot have them.
  static bool are_needed(Device& device, const Scene& scene);
  Bricks(Device& device, const Scene& scene);

  /// Without a `MapMaker`, nothing is skipped. A replay follows a render of the same rays, under `keep_images`.
  void march(const RayTask& task, const MapMaker& make_map);
  int count() const { return count_; }
  void keep_images(bool keeps) { keeps_images_ = keeps; }

  const FieldKernels& kernels() const override { return held().kernels(); }
  double sampled_per_stored() const override { return sampled_per_stored_; }
  RowBounds bounds(int cells) override { return held().bounds(cells); }
  Range value_range() override;
  /// These are of the planes that the rank holds.
  Shape shape() const override { return held().shape(); }
  Block parameters() const override { return held().parameters(); }
  void use(const Buffer<float>* parameters) override;
  FieldSupport support() const override { return grid_support(*scene_.volume); }

 private:
  struct Brick {
    int number;
    StoredField& grid;
    Size3 nodes;
    BrickPlace place;
  };

  StoredField& held() const;
  Planes cells_of(int brick) const { return part_of_cells(split_.cells(), brick, count_); }
  std::unique_ptr<StoredField> store(std::shared_ptr<const PlacedVolume> slab) const;
  void for_each_brick(const std::function<void(const Brick&)>& action);
  template <class Job>
  Job job_in(const Brick& brick, Job job, const MapMaker& make_map);
  template <class Job>
  Job replay_in(const Brick& brick, const Job& job, const MapMaker& make_map);
  void split_gradient(const AdjointJob& job);

  void run(const RenderJob<float>& job, const MapMaker& make_map);
  void run(const RayAdjointJob& job, const MapMaker& make_map);
  void run(const TransferAdjointJob& job, const MapMaker& make_map);
  void run(const FieldAdjointJob& job, const MapMaker& make_map);

  Device& device_;
  Scene scene_;
  Split split_;
  int count_;                          ///< in each rank
  std::unique_ptr<StoredField> held_;  ///< the only one, if that stays on the device
  std::optional<SkipMapView> held_map_;
  double sampled_per_stored_;
  std::optional<Range> range_;
  bool keeps_images_ = false;
  Buffer<Rgba<float>> images_{device_}, d_images_{device_};    ///< [brick, pixel]
  Buffer<Rgba<float>> stripes_{device_}, d_stripes_{device_};  ///< [rank, pixel]; see `Stripes`
  Buffer<Rgba<float>> d_own_{device_};
  Buffer<RayGradient> d_rays_{device_};
  Buffer<std::int64_t> borders_{device_};
};

}  // namespace diffdvr
