// A scene's pose on a device: the lattice of blended maps, and the bins through which a position finds its roots.
#pragma once

#include <optional>

#include "render/block.hpp"
#include "render/fields/skip_map.hpp"
#include "render/pose/skeleton.hpp"

namespace diffdvr {

struct PoseTotals;

class StoredPose : Pinned {
 public:
  StoredPose(Device& device, const Scene& scene);

  /// Takes `bones` and `skinning` from the parameters, or else the scene's own, and rebuilds if they have changed, for
  /// which it waits for the device. `step` is the longest in the world that will march through it; none for points.
  /// Returns whether it rebuilt.
  bool use(const Blocks& parameters, std::optional<double> step);

  Device& device() const { return device_; }
  const PoseView<float>& view() const { return view_; }
  const Skeleton& skeleton() const { return *skeleton_; }
  /// In use.
  const Block& bones() const { return bones_; }
  const Block& skinning() const { return skinning_; }

  /// No line through the marched box is longer.
  double diameter() const { return index_to_world_.longest_diagonal(last_node(box_size_)); }

  /// Makes a march of the volume at rest cross the posed one.
  template <class Number>
  void enclose(MarchSettings<Number>& march, double step) const {
    march.size = as_triple<int>(box_size_);
    march.low = view_.box_low;
    march.box_moves = true;
    march.max_steps = static_cast<float>(diameter() / step * 1.001 + 1);
  }

  /// Of the marched box, from that of the volume at rest.
  SkipMap skip_map(const SkipMapView& at_rest);

 private:
  void lay_out_lattice();
  PoseTotals cut_pieces(const Vec3d& reach);
  void fill_bins(const PoseTotals& totals);
  void choose_box(const Vec3d& reach);

  Device& device_;
  Deformation own_;
  Affine index_to_world_;
  Size3 nodes_, box_size_;
  Block own_skinning_, bones_, skinning_;
  std::optional<double> step_;
  bool is_built_ = false;  ///< from the scene's own weights, `bones_` and `step_`
  std::optional<Skeleton> skeleton_;
  PoseView<float> view_{};

  Buffer<BoneMap<float>> bone_maps_{device_}, node_maps_{device_}, guesses_{device_};
  Buffer<float> sums_{device_}, entries_{device_};
  Buffer<int> waiting_{device_}, counts_{device_};
  Buffer<Piece> pieces_{device_};
  Buffer<Rgba<float>> heads_{device_};
  Buffer<std::uint8_t> is_clear_{device_};
  Buffer<PoseTotals> totals_{device_};
};

}  // namespace diffdvr
