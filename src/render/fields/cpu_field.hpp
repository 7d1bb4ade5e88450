// Makes a `StoredField` of a small formula, on the CPU. It compiles the kernels in the file that includes it, for that
// file's instruction set. docs/architecture.md shows how to go on to every instruction set, and to the GPU.
#pragma once

#include <algorithm>

#include "device/cpu_device.hpp"
#include "kernels/cpu/posed_tiles.hpp"
#include "render/camera_rays.hpp"
#include "render/field.hpp"

namespace diffdvr {

/// `Formula` is a `Field` that also has
/// - `parameters`, an array of floats;
/// - `Range bounds(const Region&)`;
/// - `float max_slope()`: no value changes faster with any parameter.
template <Field<float> Formula>
class CpuField final : public StoredField, FieldKernels {
 public:
  CpuField(Device& cpu, const Formula& formula, const PlacedVolume& box)
      : cpu_(cpu), own_(formula), in_use_(formula), box_(box.index_to_world, box.size) {}

  const FieldKernels& kernels() const override { return *this; }

  RowBounds bounds(int cells) override {
    return [this, cells](const Region& row) {
      std::vector<Range> pieces;
      for (Region piece = row; piece.first.x < row.last.x; piece.first.x += cells) {
        piece.last.x = std::min(piece.first.x + cells, row.last.x);
        pieces.push_back(own_.bounds(piece));
      }
      return pieces;
    };
  }

  Range value_range() override { return in_use_.bounds({{}, box_.size - Size3{1, 1, 1}}); }

  Shape shape() const override { return {std::ssize(own_.parameters)}; }
  Block parameters() const override { return block_on_device(cpu_, shape(), own_.parameters); }

  void use(const Buffer<float>* parameters) override {
    in_use_ = own_;
    if (parameters != nullptr) std::ranges::copy(parameters->download(), in_use_.parameters.begin());
  }

  FieldSupport support() const override {
    return {FieldSupport::Kind::whole_box, static_cast<float>(box_.diameter), in_use_.max_slope()};
  }

 private:
  void launch(const RayTask& task) const override {
    const auto run = [&](const auto& job) {
      for_each_tile(job, [&](const Tile& tile) {
        job.is_posed() ? run_posed_tile(job, in_use_, tile) : run_tile(job, in_use_, tile);
      });
    };
    std::visit(run, task);
  }

  Device& cpu_;
  Formula own_, in_use_;
  GridFrame box_;
};

}  // namespace diffdvr
