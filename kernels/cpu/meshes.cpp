// Tracing and soft rasterizing, compiled for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/meshes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <bit>

#include "kernels/cpu/meshes.hpp"
#include "kernels/cpu/tile_packets.hpp"
#include "kernels/march/march.hpp"
#include "kernels/mesh/trace.hpp"
#include "kernels/raster/pixel.hpp"

DVR_KERNELS_BEGIN

template <class Job>
void trace_tile(const Job& job, const Tile& tile) {
  for (int index = 0; index < PixelPacket::per_tile; ++index) {
    const PixelPacket packet(tile, index);
    if (packet.is_inside(job, 0)) trace(job, tile.view, packet.columns(), packet.rows());
  }
}

/// Calls `action(slot, box)` for the triangles that reach the tile, in their order.
template <class Number, class Action>
DVR_INLINE void each_triangle(const ScreenMesh<Number>& mesh, const Tile& tile, Action action) {
  const std::uint32_t* bin = mesh.bin(tile.view, tile.column / Tile::side, tile.row / Tile::side);
  const PixelBox* boxes = mesh.boxes + mesh.first_slot(tile.view);
  for (int word = 0; word < mesh.words(); ++word) {
    for (std::uint32_t bits = bin[word]; bits != 0; bits &= bits - 1) {
      const int first = (word * mesh.word + std::countr_zero(bits)) * mesh.group;
      for (int slot = first; slot < std::min(first + mesh.group, mesh.slots); ++slot) {
        if (boxes[slot].meets(tile.column, tile.row, Tile::side, Tile::side)) action(slot, boxes[slot]);
      }
    }
  }
}

template <class Real, class Number>
void raster_tile(const RasterJob<Number>& job, const Tile& tile) {
  constexpr int width = PixelPacket::width, height = PixelPacket::height, per_row = Tile::side / width;
  SoftPixel<Real> pixels[PixelPacket::per_tile];
  std::ranges::fill(pixels, SoftPixel<Real>(job.blend));
  const Floats columns = PixelPacket(tile, 0).columns(), rows = PixelPacket(tile, 0).rows();
  each_triangle(job, tile, [&](int slot, const PixelBox& box) DVR_INLINE_LAMBDA {
    const int end_x = std::min(box.end_column - tile.column, Tile::side);
    const int end_y = std::min(box.end_row - tile.row, Tile::side);
    for (int y = std::max(box.first_row - tile.row, 0) / height; y * height < end_y; ++y) {
      for (int x = std::max(box.first_column - tile.column, 0) / width; x * width < end_x; ++x) {
        pixels[y * per_row + x].add(Slot<Real, Number>{job, tile.view, slot}, columns + Floats(x * width),
                                    rows + Floats(y * height));
      }
    }
  });
  for (int index = 0; index < PixelPacket::per_tile; ++index) {
    const auto store = [&](Rgba<float>* images, const Rgba<Floats>& x)
                           DVR_INLINE_LAMBDA { PixelPacket(tile, index).store(job, images, x.r, x.g, x.b, x.a); };
    store(job.pixels, stored(pixels[index].pixel(job)));
    if constexpr (std::is_same_v<Number, float>) {
      store(job.records.colors, pixels[index].color(job.blend));
      store(job.records.weights, pixels[index].weights());
    }
  }
}

void nearest_tile(const NearestJob& job, const Tile& tile) { trace_tile(job, tile); }
void crossings_tile(const CrossingsJob& job, const Tile& tile) { trace_tile(job, tile); }
void soft_tile(const RasterJob<float>& job, const Tile& tile) { raster_tile<Floats>(job, tile); }
void soft_seeded_tile(const RasterJob<Seeded>& job, const Tile& tile) { raster_tile<Dual<Floats>>(job, tile); }

/// Pixel by pixel: double precision serves only to check the rest.
void soft_precise_tile(const RasterJob<double>& job, const Tile& tile) {
  for (int row = tile.row; row < std::min(tile.row + Tile::side, job.height); ++row) {
    for (int column = tile.column; column < std::min(tile.column + Tile::side, job.width); ++column) {
      SoftPixel<double> pixel(job.blend);
      each_triangle(job, tile, [&](int slot, const PixelBox& /*box*/) DVR_INLINE_LAMBDA {
        pixel.add(Slot<double, double>{job, tile.view, slot}, column, row);
      });
      job.pixels[(std::int64_t{tile.view} * job.height + row) * job.width + column] = pixel.pixel(job);
    }
  }
}

void soft_gradients(const RasterAdjointJob& job, std::int64_t first, std::int64_t end) {
  const Floats columns = PixelPacket({}, 0).columns(), rows = PixelPacket({}, 0).rows();
  for (std::int64_t index = first; index < end; ++index) {
    const std::int64_t triangle = index / job.parts;
    const PixelBox box = job.boxes[triangle];
    if (box.is_empty()) continue;
    const Slot<Floats, float> slot{job, static_cast<int>(triangle / job.slots), static_cast<int>(triangle % job.slots)};
    TriangleGradient<Floats> d;
    std::ranges::fill(d.at, Floats(0));
    const int first_row = box.first_row + static_cast<int>(index % job.parts) * PixelPacket::height;
    for (int row = first_row; row < box.end_row; row += job.parts * PixelPacket::height) {
      for (int column = box.first_column; column < box.end_column; column += PixelPacket::width) {
        const PixelPacket packet({slot.view, column, row}, 0);
        const auto load = [&](const Rgba<float>* records) DVR_INLINE_LAMBDA { return packet.load(job, records); };
        add_gradient(job, slot, columns + Floats(column), rows + Floats(row), load, d);
      }
    }
    for (int i = 0; i < TriangleGradient<float>::size; ++i)
      job.gradients[index].at[i] = hn::GetLane(hn::SumOfLanes(FloatTag(), d.at[i].raw));
  }
}

DVR_KERNELS_END

#if HWY_ONCE
namespace diffdvr {

HWY_EXPORT(nearest_tile);
HWY_EXPORT(crossings_tile);
HWY_EXPORT(soft_tile);
HWY_EXPORT(soft_seeded_tile);
HWY_EXPORT(soft_precise_tile);
HWY_EXPORT(soft_gradients);

void cpu::run(const NearestJob& job, const Tile& tile) { HWY_DYNAMIC_DISPATCH(nearest_tile)(job, tile); }
void cpu::run(const CrossingsJob& job, const Tile& tile) { HWY_DYNAMIC_DISPATCH(crossings_tile)(job, tile); }
void cpu::run(const RasterJob<float>& job, const Tile& tile) { HWY_DYNAMIC_DISPATCH(soft_tile)(job, tile); }
void cpu::run(const RasterJob<Seeded>& job, const Tile& tile) { HWY_DYNAMIC_DISPATCH(soft_seeded_tile)(job, tile); }
void cpu::run(const RasterJob<double>& job, const Tile& tile) { HWY_DYNAMIC_DISPATCH(soft_precise_tile)(job, tile); }

void cpu::run(const RasterAdjointJob& job, std::int64_t first, std::int64_t end) {
  HWY_DYNAMIC_DISPATCH(soft_gradients)(job, first, end);
}

}  // namespace diffdvr
#endif
