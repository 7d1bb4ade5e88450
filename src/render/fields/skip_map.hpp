// The map for exact empty-space skipping, from a field's bounds. kernels/march/skip.hpp reads it.
#pragma once

#include <cstdint>
#include <span>

#include "core/array.hpp"
#include "kernels/march/job.hpp"
#include "render/field.hpp"

namespace diffdvr {

/// The data behind a SkipMapView.
struct SkipMap {
  Array<std::uint8_t> cubes;  ///< empty if too little is transparent to repay the look-ups
  Triple<int> size{};
  int block = 1;
  float clear_value = 0;
};

/// `visible` holds the values (of a colour field: absorptions) that may show, as open intervals in rising
/// order. Blocks have `min_block` cells a side, or more if the volume is large.
SkipMap make_skip_map(StoredField& field, const Size3& nodes, std::span<const Range> visible, int min_block);

/// Rows along x count by y, and then by z.
Region row_of_blocks(const Size3& nodes, int block, std::int64_t row);
/// 1 for each block in which no sample can show.
Array<std::uint8_t> transparent_blocks(const RowBounds& bounds, const Size3& nodes, int block,
                                       std::span<const Range> visible);
/// The side of its blocks.
int skip_block_for(const Size3& nodes, int min_block);
/// From 1 for each block in which no sample can show.
SkipMap skip_map_of(std::span<const std::uint8_t> transparent, const Size3& blocks, int block, float clear_value);

}  // namespace diffdvr
