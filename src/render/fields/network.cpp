#include "render/fields/network.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "neural/nodes.hpp"
#include "render/fields/tape.hpp"
#include "render/numbers.hpp"

namespace diffdvr {
namespace {

/// The least and the greatest value in each block of cells, on a lattice that includes the blocks' faces.
class SampledBounds {
 public:
  SampledBounds(Model& model, const Size3& nodes, int cells)
      : cells_(cells),
        blocks_(blocks_of(nodes, cells)),
        steps_(steps_for(product(blocks_), cells)),
        ends_(product(blocks_)) {
    const Size3 size = blocks_ * std::int64_t{steps_} + Size3{1, 1, 1};
    const Lattice lattice{{size.x, size.y, size.z}, narrow<float>(last_node(nodes) * (1.0 * steps_ / cells))};
    const int outputs = model.architecture().outputs();
    const std::int64_t area = size.x * size.y, at_a_time = model.kernels().batch_points() / area + 1;
    Array<float> values(at_a_time * area * outputs);
    for (std::int64_t first = 0; first < size.z; first += at_a_time) {
      const std::int64_t planes = std::min(at_a_time, size.z - first);
      fetch(model, {lattice, first * area, planes * area}, values.data());
      tbb::parallel_for(std::int64_t{0}, blocks_.y, [&](std::int64_t y) {
        for (std::int64_t z = 0; z < planes; ++z) include(&values[(z * area + 1) * outputs - 1], outputs, y, first + z);
      });
    }
  }

  /// Between the samples a value may go further, so each range is widened by a share of itself.
  std::vector<Range> operator()(const Region& row) const {
    std::vector<Range> ranges;
    const std::int64_t first = (row.first.z / cells_ * blocks_.y + row.first.y / cells_) * blocks_.x;
    for (const auto& [low, high] : std::span(ends_).subspan(first, blocks_.x))
      ranges.push_back({low - (high - low) / 4, high + (high - low) / 4});
    return ranges;
  }

 private:
  struct Ends {
    float low = float_infinity, high = -float_infinity;
  };

  /// Along a block's side: one for each cell, but more in a small volume and fewer in a large one.
  static int steps_for(std::int64_t blocks, int cells) {
    const auto for_points = [&](double count) {
      return static_cast<int>(std::cbrt(count / static_cast<double>(blocks)));
    };
    return std::max(2, std::clamp(cells, for_points(0x1p18), for_points(0x1p26)));
  }

  /// One plane of the lattice, for one row of blocks.
  void include(const float* plane, int stride, std::int64_t y, std::int64_t z) {
    const std::int64_t width = blocks_.x * steps_ + 1;
    const std::int64_t below = std::max<std::int64_t>(z - 1, 0) / steps_, above = std::min(z / steps_, blocks_.z - 1);
    for (std::int64_t x = 0; x < blocks_.x; ++x) {
      Ends found;
      for (int i = 0; i < (steps_ + 1) * (steps_ + 1); ++i) {
        const float value = plane[((y * steps_ + i / (steps_ + 1)) * width + x * steps_ + i % (steps_ + 1)) * stride];
        found = {std::min(found.low, value), std::max(found.high, value)};
      }
      for (std::int64_t layer = below; layer <= above; ++layer) {
        Ends& ends = ends_[(layer * blocks_.y + y) * blocks_.x + x];
        ends = {std::min(ends.low, found.low), std::max(ends.high, found.high)};
      }
    }
  }

  int cells_;
  Size3 blocks_;
  int steps_;
  std::vector<Ends> ends_;
};

class NetworkField final : public StoredField, FieldKernels {
 public:
  NetworkField(Device& device, const PlacedVolume& volume)
      : network_(volume.network),
        size_(volume.size),
        own_(own_weights(device)),
        model_(device, network_->architecture, Precision::half) {
    model_.use(own_.on_device->data());
  }

  const FieldKernels& kernels() const override { return *this; }

  RowBounds bounds(int cells) override { return SampledBounds(model_, size_, cells); }

  Range value_range() override {
    const Lattice lattice = nodes_of({32, 32, 32});
    const int outputs = network_->architecture.outputs();
    Buffer<float> values(model_.device()), greatest(model_.device());
    evaluate(model_, {lattice, 0, lattice.count()}, values.resize(lattice.count() * outputs));
    model_.device().run(GreatestValue{values.data(), lattice.count(), outputs, greatest.zeros(1)});
    const double magnitude = 4 * greatest.download()[0];
    return {-magnitude, magnitude};
  }

  Shape shape() const override { return {std::ssize(network_->weights)}; }
  Block parameters() const override { return own_; }

  void use(const Buffer<float>* parameters) override {
    if (std::exchange(is_own_, parameters == nullptr) && is_own_) return;
    model_.use((is_own_ ? own_.on_device.get() : parameters)->data());
  }

  FieldSupport support() const override { return {FieldSupport::Kind::whole_box, 1, 1}; }

 private:
  void launch(const RayTask& task) const override { tape_.march(task); }

  Block own_weights(Device& device) const {
    if (device.traits().gpu) return block_on_device(device, shape(), network_->weights);
    return block_over(device, shape(), const_cast<float*>(network_->weights.data()));  // which nothing writes to
  }

  std::shared_ptr<const Network> network_;
  Size3 size_;
  Block own_;
  bool is_own_ = true;
  Model model_;
  mutable Tape tape_{model_, size_};
};

}  // namespace

std::unique_ptr<StoredField> store_network(Device& device, const Scene& scene) {
  return std::make_unique<NetworkField>(device, *scene.volume);
}

}  // namespace diffdvr
