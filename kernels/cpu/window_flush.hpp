// Moves a `NodeWindow`'s sums to the grid, on the CPU. Its counts are followed by a packet of zeros.
#if defined(DIFFDVR_KERNELS_CPU_WINDOW_FLUSH_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_CPU_WINDOW_FLUSH_HPP
#undef DIFFDVR_KERNELS_CPU_WINDOW_FLUSH_HPP
#else
#define DIFFDVR_KERNELS_CPU_WINDOW_FLUSH_HPP
#endif

#include <hwy/cache_control.h>
#include "kernels/cpu/packet.hpp"

DVR_KERNELS_BEGIN

/// Most of a window is empty, so it looks at a packet of nodes at once. An atomic add waits for its cache line alone,
/// so it asks for all the lines first.
template <class Window>
void flush(const Window& window, const int* counts) {
  constexpr int nodes = Window::nodes;
  const IntTag tag;
  int found[nodes];
  std::int64_t* places[nodes];
  int count = 0;
  const auto note = [&](int node) DVR_INLINE_LAMBDA {
    if (node >= nodes) return;
    found[count] = node;
    places[count] = window.place_of(node);
    hwy::Prefetch(places[count++]);
  };
  for (int first = 0; first < nodes; first += lane_count) {
    auto any_count = hn::Zero(tag);
    for (int channel = 0; channel < Window::capacity / nodes; ++channel)
      any_count = hn::Or(any_count, hn::LoadU(tag, counts + channel * nodes + first));
    each_lane(abs(to_floats({any_count})) > Floats(0), note, Ints{hn::Iota(tag, first)});
  }
  for (int i = 0; i < count; ++i) window.flush(found[i], places[i]);
}

DVR_KERNELS_END
#endif
