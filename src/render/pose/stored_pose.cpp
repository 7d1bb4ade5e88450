#include "render/pose/stored_pose.hpp"

#include <cmath>

#include "core/error.hpp"
#include "kernels/pose/task.hpp"

namespace diffdvr {
namespace {

constexpr double min_cells = 32;  // along the box's longest edge, so that F is nearly affine in most
constexpr double max_bin_entries = 1 << 24;
constexpr double tolerance = 1.0 / 256;  // of a root, in voxels or in cells, whichever are smaller

template <class Each>
Vec3d for_axes(Each each) {
  return {each(0), each(1), each(2)};
}

[[noreturn]] void refuse_extent() {
  throw InputError(
      "deformation: the bones lie too far apart, or too far from the volume, to march; translations are in "
      "the world's units, and the limit is 2^20 nodes or 2^23 steps across");
}

}  // namespace

StoredPose::StoredPose(Device& device, const Scene& scene)
    : device_(device),
      own_(scene.deformation.value()),
      index_to_world_(scene.volume->index_to_world),
      nodes_(scene.volume->size),
      own_skinning_(block_on_device(device, own_.skinning->shape(), own_.skinning->weights)) {
  view_.nodes = as_triple<int>(nodes_);
  view_.top = narrow<float>(last_node(nodes_) * (1 - 0x1p-21));
  view_.density_sign = scene.volume->scale < 0 ? -1 : 1;
}

bool StoredPose::use(const Blocks& parameters, std::optional<double> step) {
  const Block bones =
      parameters.contains("bones") ? parameters.at("bones") : Block{{std::ssize(own_.bones), 6}, own_.numbers()};
  const bool has_own_weights = !parameters.contains("skinning");
  if (is_built_ && has_own_weights && bones.numbers == bones_.numbers && step == step_) return false;
  is_built_ = false;
  bones_ = bones;
  skinning_ = has_own_weights ? own_skinning_ : parameters.at("skinning");
  step_ = step;
  lay_out_lattice();
  const auto& axes = skeleton().world_to_position().axes;
  const Vec3d reach =
      for_axes([&](int i) { return norm(Vec3d{axes[0][i], axes[1][i], axes[2][i]}) * step.value_or(0) / 2; });
  fill_bins(cut_pieces(reach));
  if (step) {
    choose_box(reach);
    view_.bins.guesses = guesses_.resize(heads_.size());
    device_.pose(GuessRoots{view_.lattice, view_.bins, narrow<float>(reach)});
  }
  is_built_ = has_own_weights;
  return true;
}

void StoredPose::lay_out_lattice() {
  const Size3 size = skinning_size(skinning_.shape, own_.bones.size());
  const Vec3d cells = max(last_node(size), Vec3d{1, 1, 1});
  const Vec3d edges = for_axes([&](int axis) { return norm(index_to_world_.axes[axis]); }) * last_node(nodes_);
  const Vec3d parts = for_axes(
      [&](int axis) { return std::max(1.0, std::round(min_cells * edges[axis] / max_norm(edges) / cells[axis])); });
  const Vec3d last = cells * parts, spacing = for_axes([&](int axis) { return last_node(nodes_)[axis] / last[axis]; });
  const auto bones = static_cast<std::int64_t>(own_.bones.size());
  const Size3 strides{size.x > 1 ? bones : 0, size.y > 1 ? bones * size.x : 0,
                      size.z > 1 ? bones * size.x * size.y : 0};
  view_.skinning = {.weights = skinning_.on_device->data(),
                    .bones = static_cast<int>(bones),
                    .strides = as_triple<int>(strides),
                    .last = narrow<float>(cells),
                    .cells_per_place = narrow<float>(for_axes([&](int axis) { return 1 / parts[axis]; }))};
  const Size3 nodes = vec3<std::int64_t>(last) + Size3{1, 1, 1};
  view_.lattice = {.maps = node_maps_.resize(product(nodes)),
                   .sums = sums_.resize(product(nodes)),
                   .size = as_triple<int>(nodes),
                   .last = narrow<float>(last),
                   .spacing = narrow<float>(spacing),
                   .tolerance = static_cast<float>(tolerance / std::max(1.0, max_norm(spacing))),
                   .min_determinant = static_cast<float>(1e-4 * spacing.x * spacing.y * spacing.z)};
  const Affine place_to_index{{{{spacing.x, 0, 0}, {0, spacing.y, 0}, {0, 0, spacing.z}}}};
  skeleton_.emplace(own_.bones, index_to_world_ * place_to_index, index_to_world_.inverse());
  const std::vector<BoneMap<float>> maps = skeleton().maps<float, double>(bones_.numbers);
  for (const BoneMap<float>& map : maps) {
    if (!(max_norm(Vec3<float>{map.rows[0].a, map.rows[1].a, map.rows[2].a}) < 0x1p20F)) refuse_extent();
  }
  view_.bones = bone_maps_.assign(maps);
}

PoseTotals StoredPose::cut_pieces(const Vec3d& reach) {
  const Size3 nodes = vec3<std::int64_t>(view_.lattice.size);
  const int top_side = device_.traits().gpu && product(nodes) < 1 << 18 ? 2 : 4;  // larger ones would leave it idle
  const Size3 boxes = blocks_of(nodes, top_side);
  int* waiting = waiting_.resize(9 * product(boxes));
  pieces_.resize(std::max<std::size_t>(pieces_.size(), 2 * product(boxes)));
  while (true) {
    device_.pose(BlendNodes{view_, nodes != skinning_size(skinning_.shape, own_.bones.size()), totals_.zeros(1)});
    CutPieces cut{view_.lattice,
                  narrow<float>(reach),
                  top_side,
                  top_side,
                  as_triple<int>(boxes),
                  {waiting, waiting + product(boxes)},
                  pieces_.data(),
                  static_cast<int>(pieces_.size()),
                  totals_.data()};
    for (; cut.side > 0; cut.side /= 2) device_.pose(cut);
    device_.pose(SumExtents{cut, totals_.data()->extents});
    const PoseTotals totals = totals_.download()[0];
    if (totals.has_bad_weights != 0)
      throw InputError("skinning: found a weight that is negative or not finite, or a node whose weights add up to 0");
    if (totals.pieces > max_bin_entries / 16) {
      throw InputError(
          "deformation: the weights are too rough for this pose, which cuts the box into {} pieces; smooth "
          "them, or put them on a coarser grid",
          totals.pieces);
    }
    if (totals.pieces <= cut.capacity) return totals;
    pieces_.resize(totals.pieces + totals.pieces / 2);
  }
}

void StoredPose::fill_bins(const PoseTotals& totals) {
  if (totals.greatest_sum * totals.per_sum < 1 + 1e-5F) {
    view_.lattice.sums = nullptr;
    view_.lattice.even_sum = totals.greatest_sum;
  }
  const Vec3d low = for_axes([&](int axis) { return double{PoseTotals::bias} - totals.low[axis]; });
  const Vec3d cells = for_axes([&](int axis) { return totals.high[axis] - double{PoseTotals::bias}; }) - low;
  if (!(max_norm(low) + max_norm(cells) < PoseTotals::bias)) refuse_extent();

  // Finer bins cost more for each pose, and less for each sample. A GPU is given larger images.
  const double max_bins = device_.traits().gpu && step_ ? 1 << 21 : 1 << 18;
  // Bounds x cells wide meet at most x / side + 2 bins.
  double side = 1;
  const auto size = [&] { return vec3<std::int64_t>(cells / side) + Size3{1, 1, 1}; };
  const auto entries = [&] {
    return ((totals.extents[2] / side + 2 * totals.extents[1]) / side + 4 * totals.extents[0]) / side +
           8.0 * totals.pieces;
  };
  while (size().x * 1.0 * size().y * size().z > max_bins || entries() > max_bin_entries) side *= 1.125;
  const Vec3d spacing = vec3<double>(view_.lattice.spacing);
  view_.bins = {.heads = heads_.resize(product(size())),
                .entries = entries_.resize(std::bit_ceil(static_cast<std::size_t>(entries()))),
                .pieces = pieces_.data(),
                .size = as_triple<int>(size()),
                .low = narrow<float>(low * spacing),
                .per_position = narrow<float>(for_axes([&](int axis) { return 1 / (side * spacing[axis]); }))};
  const int interleave = device_.traits().gpu ? 2 : 1;
  int* counts = counts_.zeros(heads_.size());
  device_.pose(ListPieces{view_.bins, totals.pieces, interleave, counts, false});
  device_.pose(Allot{counts, product(size()), &totals_.data()->entries, view_.bins.heads});
  device_.pose(ListPieces{view_.bins, totals.pieces, interleave, counts, true});
}

/// A ray's last sample counts only in part, so the box is a step wider than the bins.
void StoredPose::choose_box(const Vec3d& reach) {
  const BinsView& bins = view_.bins;
  const Vec3d low = for_axes([&](int axis) { return std::floor(vec3<double>(bins.low)[axis] - 2 * reach[axis]); });
  const Vec3d cells = for_axes([&](int axis) {
    const double high =
        vec3<double>(bins.low)[axis] + vec3<double>(bins.size)[axis] / vec3<double>(bins.per_position)[axis];
    return std::ceil(high + 2 * reach[axis]) - low[axis];
  });
  if (max_norm(cells) > 1 << 20 || index_to_world_.longest_diagonal(cells) / step_.value() > 1 << 23) refuse_extent();
  view_.box_low = narrow<float>(low);
  box_size_ = vec3<std::int64_t>(cells) + Size3{1, 1, 1};
}

SkipMap StoredPose::skip_map(const SkipMapView& at_rest) {
  const int block = skip_block_for(box_size_, static_cast<int>(1 / at_rest.blocks_per_cell));
  const Size3 blocks = blocks_of(box_size_, block);
  device_.pose(FindClearBlocks{base_part<Deformer>(view_), at_rest, as_triple<int>(blocks), static_cast<float>(block),
                               is_clear_.resize(product(blocks))});
  return skip_map_of(is_clear_.download(), blocks, block, at_rest.clear_value);
}

}  // namespace diffdvr
