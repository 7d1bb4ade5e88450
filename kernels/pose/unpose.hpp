// All the roots of a caller's points.
#if defined(DIFFDVR_KERNELS_POSE_UNPOSE_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_POSE_UNPOSE_HPP
#undef DIFFDVR_KERNELS_POSE_UNPOSE_HPP
#else
#define DIFFDVR_KERNELS_POSE_UNPOSE_HPP
#endif

#include "kernels/pose/roots.hpp"
#include "kernels/pose/unpose_job.hpp"

DVR_KERNELS_BEGIN

template <class P>
DVR_INLINE Vec3<P> mapped(const BoneMap<float>& map, const Vec3<P>& point) {
  const auto row = [&](int i) DVR_INLINE_LAMBDA { return row_times(rgba<P>(map.rows[i]), point); };
  return {row(0), row(1), row(2)};
}

/// One point's roots, in the order of their places, whichever order they came in.
class RootList {
 public:
  DVR_INLINE void add(const Vec3<float>& place) {
    int at = size_;
    if (size_ < capacity) ++size_;
    for (; at > 0 && compare_places(vec3<float>(places_[at - 1]), place) > 0; --at) {
      if (at < capacity) places_[at] = places_[at - 1];
    }
    if (at < capacity) places_[at] = {place.x, place.y, place.z};
  }

  /// Without those that repeat an earlier one.
  DVR_INLINE void write(const PosedPoints& job, std::int64_t point) {
    int kept = 0;
    for (int next = 0; next < size_ && kept < job.roots_each; ++next) {
      const Vec3<float> place = vec3<float>(places_[next]), root = mapped(job.place_to_world, place);
      bool is_new = true;
      for (int other = 0; other < kept; ++other)
        is_new = is_new && max_norm(vec3<float>(places_[other]) - place) > min_distance;
      if (!is_new) continue;
      job.roots[point * job.roots_each + kept] = {root.x, root.y, root.z};
      job.found[point * job.roots_each + kept] = 1;
      places_[kept++] = places_[next];
    }
  }

 private:
  static constexpr int capacity = 2 * PosedPoints::max_roots;
  static constexpr float min_distance = 1.0F / 32;  ///< in cells

  Triple<float> places_[capacity];
  int size_ = 0;
};

/// Adds the roots of each lane's point to the list that `lanes` numbers.
template <class P>
DVR_INLINE void list_roots(const UnposeJob& job, const Vec3<P>& point, const Index<P>& lanes, RootList* lists) {
  const Vec3<P> position = mapped(job.world_to_position, point);
  const Bin<P> bin(job.bins, position);
  each_root(job.lattice, job.bins, position, bin.first, bin.count, [&](const Solution<P>& found) DVR_INLINE_LAMBDA {
    const Vec3<P> place = into_box(job.lattice, found.place);
    const auto add = [&](int lane, float x, float y, float z) DVR_INLINE_LAMBDA { lists[lane].add({x, y, z}); };
    each_lane(both(found.is_root, max_norm(found.place - place) <= P(job.lattice.tolerance)), add, lanes, place.x,
              place.y, place.z);
  });
}

DVR_KERNELS_END
#endif
