// How the CPU adds colours to a `NodeWindow`'s sums, and moves its sums to the grid.
#if defined(DIFFDVR_KERNELS_CPU_WINDOW_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_CPU_WINDOW_HPP
#undef DIFFDVR_KERNELS_CPU_WINDOW_HPP
#else
#define DIFFDVR_KERNELS_CPU_WINDOW_HPP
#endif

#include <hwy/cache_control.h>

#include <algorithm>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "kernels/cpu/gather.hpp"
#include "kernels/fields/cell.hpp"
#include "kernels/march/row_locks.hpp"

DVR_KERNELS_BEGIN

/// A window's counts, and a packet more, so that `flush` may read past the last.
template <class Window>
std::vector<int> zero_counts() {
  return std::vector<int>(Window::capacity + lane_count);
}

/// Shares each lane's terms out among the corners of the cell that starts at its `node`. `sums` has a row for each
/// node.
DVR_INLINE void add_rows_to_corners(int* sums, std::int64_t row_length, std::int64_t slice_length, Masks mask,
                                    Ints node, const Vec3<Floats>& fraction, const Rgba<Floats>& terms) {
  TermRows corners[8];
  const auto share_out = [&](int vector, const Vec3<Floats>& at, Floats rows) DVR_INLINE_LAMBDA {
    const CornerGradients<Floats> d_corners(at, rows);
    DVR_UNROLL
    for (int i = 0; i < 8; ++i) corners[i].set(vector, rounded(d_corners.edge(i), d_corners.side(i)));
  };
  const Rgba<Floats> x = along_rows(fraction.x), y = along_rows(fraction.y), z = along_rows(fraction.z);
  const Rgba<Floats> rows = turned(terms);
  share_out(0, {x.r, y.r, z.r}, rows.r);
  share_out(1, {x.g, y.g, z.g}, rows.g);
  share_out(2, {x.b, y.b, z.b}, rows.b);
  share_out(3, {x.a, y.a, z.a}, rows.a);
  int* edges[4] = {sums, sums + 4 * row_length, sums + 4 * slice_length, sums + 4 * (slice_length + row_length)};
  keep_in_memory(edges);  // or a compiler would add them up again for each lane
  const auto add_lane = [&](int first, int row) DVR_INLINE_LAMBDA {
    DVR_UNROLL
    for (int i = 0; i < 8; ++i) corners[i].add_to(edges[i / 2] + first + i % 2 * 4, row);
  };
  each_lane(mask, add_lane, node * 4,
            gather_ints([](int lane) DVR_INLINE_LAMBDA { return static_cast<int>(row_of(lane)); }));
}

/// The first of so many counts that is not zero, and the one after the last. With none, the second is 0.
DVR_INLINE std::pair<int, int> nonzero_range(const int* counts, int length) {
  int first = length, end = 0;
  for (int at = 0; at < length; at += lane_count) {
    const unsigned bits = bits_of(abs(to_floats({hn::LoadU(IntTag(), counts + at)})) > Floats(0)) &
                          ((1U << std::min(length - at, lane_count)) - 1);
    first = std::min(first, bits == 0 ? length : at + std::countr_zero(bits));
    end = bits == 0 ? end : at + static_cast<int>(std::bit_width(bits));
  }
  return {first, end};
}

/// Most of a window is empty, so it first finds the part of each row that is not, and asks for its cache lines.
template <class Window>
void flush(const Window& window, const int* counts, RowLocks& locks) {
  constexpr int channels = Window::channels, least_row = 4, sums_per_line = 8;
  struct Part {
    int first, end, grid_row;
    std::int64_t* place;
  };
  Part parts[Window::nodes / least_row];
  int count = 0;
  for (int start = 0, length = window.nodes_in_row(); start < Window::nodes; start += length) {
    const auto [first, end] = nonzero_range(counts + start * channels, length * channels);
    if (end == 0) continue;
    const Vec3<int> node = window.in_grid(start + first / channels);
    const Part part{start + first / channels, start + (end - 1) / channels + 1, window.grid_row(node),
                    window.place_of(node)};
    const int last = (part.end - part.first) * channels - 1;
    for (int sum = 0; sum < last + sums_per_line; sum += sums_per_line) hwy::Prefetch(part.place + std::min(sum, last));
    parts[count++] = part;
  }
  for (const Part& part : std::span(parts, count)) {
    const std::scoped_lock held(locks.of(part.grid_row));
    for (int node = part.first; node < part.end; ++node)
      window.flush(node, part.place + std::ptrdiff_t{node - part.first} * channels);
  }
}

DVR_KERNELS_END
#endif
