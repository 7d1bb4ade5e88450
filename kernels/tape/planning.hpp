// Tasks that find the pages which a tape needs. They go in rounds, so that a ray asks for little behind opaque matter.
#pragma once

#include "kernels/march/march.hpp"
#include "kernels/tape/view.hpp"

namespace diffdvr {

struct TapeRay {
  Ray<float> ray;
  Transmittance<float> light;  ///< after the samples of the pages before `passed`
  int passed, next;            ///< the last round's pages lie between these
  int run;                     ///< pages without a gap, up to `next`
};

template <class Number>
struct StartRays {
  using Real = std::conditional_t<std::is_same_v<Number, float>, float, Dual<float>>;

  RenderJob<Number> job;
  int ray_count;
  TapeRay* rays;

  DVR_INLINE std::int64_t count() const { return ray_count; }

  DVR_INLINE void operator()(std::int64_t index) const {
    const int across = tiles_along(job.width), down = tiles_along(job.height);
    const int tile = static_cast<int>(index / TapeView::rays_per_tile) * job.share.count + job.share.index;
    const int pixel = static_cast<int>(index % TapeView::rays_per_tile);
    const int column = tile % across * Tile::side + pixel % Tile::side;
    const int row = tile / across % down * Tile::side + pixel / Tile::side;
    const auto [line, ray] = pixel_ray<Real>(job, tile / across / down, column, row);
    const float steps = column < job.width && row < job.height ? plain(ray.steps) : 0;
    rays[index] = {{plain_of(ray.start), plain_of(ray.stride), steps},
                   {job.march.optics, job.march.mode, plain(line.step)}};
  }

  DVR_INLINE static Vec3<float> plain_of(const Vec3<Real>& v) { return {plain(v.x), plain(v.y), plain(v.z)}; }
};

/// One round: each ray names its next pages that may show, as places in the tape's `pages`.
struct WantPages {
  static constexpr int group = 32;  ///< rays whose pages are listed side by side, as they read the same weights
  static constexpr int per_ray = 16, first_run = 4;  ///< pages

  TapeView tape;
  TapeRay* rays;
  SkipMapView skip_map;
  bool ends_early;  ///< behind matter that is opaque under this function
  TransferView<float> transfer;
  const int* asked;  ///< the rays of this round; null for all
  int asked_count;
  int* wanted;      ///< [group, page, ray]; -1 for none
  int* unfinished;  ///< for each that was asked: the ray if it may want more, and otherwise -1

  DVR_INLINE std::int64_t count() const { return rounded_up(asked_count, group); }

  DVR_INLINE void operator()(std::int64_t index) const {
    int* own = wanted + index / group * per_ray * group + index % group;
    int found = 0;
    if (index < asked_count) {
      const int ray = asked == nullptr ? static_cast<int>(index) : asked[index];
      TapeRay state = rays[ray];
      // Another kernel may round the ray's length up, and then takes one more sample.
      const int end = state.ray.steps > 0 ? static_cast<int>(state.ray.steps + 1) / TapeView::page + 1 : 0;
      found = want(state, ray, end, own);
      unfinished[index] = state.next < end ? ray : -1;
      if (state.next < end) rays[ray] = state;
    }
    for (int slot = found; slot < per_ray; ++slot) own[slot * group] = -1;
  }

  DVR_INLINE int want(TapeRay& state, int index, int end, int* own) const {
    for (; ends_early && state.passed < state.next; ++state.passed) absorb(state, index);
    if (!state.light.remains()) state.next = end;
    const Skipper<float> skipper(skip_map, state.ray);
    int found = 0;
    // A long run of pages may be opaque matter, so a round at most doubles it.
    int max_run = state.run + (state.run > first_run ? state.run : first_run);
    for (; found < per_ray && state.next < end && (!ends_early || state.run < max_run); ++found) {
      auto sample = static_cast<float>(state.next * TapeView::page);
      for (float leap = 1; skip_map.cubes != nullptr && leap > 0 && sample < state.ray.steps; sample += leap)
        leap = skipper.leap(sample);
      if (skip_map.cubes != nullptr && sample >= state.ray.steps) {
        state.next = end;
        break;
      }
      const int page = static_cast<int>(sample) / TapeView::page;
      state.run = page == state.next ? state.run + 1 : 1;
      if (state.run == 1) max_run = first_run;
      own[found * group] = page * tape.rays + index;
      state.next = page + 1;
    }
    return found;
  }

  DVR_INLINE void absorb(TapeRay& state, int index) const {
    const int page = tape.pages[state.passed * tape.rays + index];
    for (int i = 0; page != 0 && i < TapeView::page; ++i) {
      const float value = tape.values.at(tape.has_colors ? 3 : 0, page * TapeView::page + i);
      state.light.absorb(tape.has_colors ? value : apply(AnyTransfer<float>{transfer}, value).a,
                         state.ray.coverage(static_cast<float>(state.passed * TapeView::page + i)));
    }
  }
};

/// Gives new pages to those that asked for them.
struct EnterPages {
  int* pages;
  const int* owners;  ///< of each page: its place in `pages`
  int first, added;

  DVR_INLINE std::int64_t count() const { return added; }
  DVR_INLINE void operator()(std::int64_t index) const {
    pages[owners[first + index]] = first + static_cast<int>(index);
  }
};

}  // namespace diffdvr
