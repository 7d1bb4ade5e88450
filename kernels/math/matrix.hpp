// Three by three numbers of any lane type, and what boxes need of vectors.
#if defined(DIFFDVR_KERNELS_MATH_MATRIX_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_MATH_MATRIX_HPP
#undef DIFFDVR_KERNELS_MATH_MATRIX_HPP
#else
#define DIFFDVR_KERNELS_MATH_MATRIX_HPP
#endif

#include "kernels/math/dual.hpp"
#include "kernels/math/vec.hpp"

DVR_KERNELS_BEGIN

template <class T>
DVR_INLINE Vec3<T> min(const Vec3<T>& a, const Vec3<T>& b) {
  return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)};
}

template <class T>
DVR_INLINE Vec3<T> max(const Vec3<T>& a, const Vec3<T>& b) {
  return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)};
}

/// `low` where `v` is not a number.
template <class T>
DVR_INLINE Vec3<T> clamp(const Vec3<T>& v, const Vec3<T>& low, const Vec3<T>& high) {
  return min(max(v, low), high);
}

template <class T>
DVR_INLINE Vec3<T> magnitudes(const Vec3<T>& v) {
  return {abs(v.x), abs(v.y), abs(v.z)};
}

template <class T>
DVR_INLINE T max_norm(const Vec3<T>& v) {
  return max(max(abs(v.x), abs(v.y)), abs(v.z));
}

template <class T>
DVR_INLINE Vec3<T> select(const Mask<T>& mask, const Vec3<T>& a, const Vec3<T>& b) {
  return {select(mask, a.x, b.x), select(mask, a.y, b.y), select(mask, a.z, b.z)};
}

template <class T>
DVR_INLINE Vec3<Plain<T>> plain_vec3(const Vec3<T>& v) {
  return {plain(v.x), plain(v.y), plain(v.z)};
}

template <class T>
DVR_INLINE Vec3<T> first_three(const Rgba<T>& row) {
  return {row.r, row.g, row.b};
}

/// A row of an affine map, applied to a point.
template <class T>
DVR_INLINE T row_times(const Rgba<T>& row, const Vec3<T>& point) {
  return mul_add(row.r, point.x, mul_add(row.g, point.y, mul_add(row.b, point.z, row.a)));
}

template <class T>
struct Matrix3 {
  Vec3<T> rows[3];

  DVR_INLINE Vec3<T> operator*(const Vec3<T>& v) const { return {dot(rows[0], v), dot(rows[1], v), dot(rows[2], v)}; }
  DVR_INLINE Vec3<T> transposed_times(const Vec3<T>& v) const { return rows[0] * v.x + rows[1] * v.y + rows[2] * v.z; }
  DVR_INLINE Vec3<T> column(int axis) const { return {rows[0][axis], rows[1][axis], rows[2][axis]}; }
  DVR_INLINE Matrix3 transposed() const { return {{column(0), column(1), column(2)}}; }
  DVR_INLINE T determinant() const { return dot(rows[0], cross(rows[1], rows[2])); }

  /// How far the image of a box reaches from its middle, given how far the box does.
  DVR_INLINE Vec3<T> reach(const Vec3<T>& half) const {
    return Matrix3{{magnitudes(rows[0]), magnitudes(rows[1]), magnitudes(rows[2])}} * half;
  }

  /// Finite, as a smaller determinant counts as `least`.
  DVR_INLINE Matrix3 inverse(float least) const {
    const T own = determinant();
    const T scale = T(1) / select(plain(own) < Plain<T>(0), min(own, T(-least)), max(own, T(least)));
    return Matrix3{{cross(rows[1], rows[2]) * scale, cross(rows[2], rows[0]) * scale, cross(rows[0], rows[1]) * scale}}
        .transposed();
  }
};

DVR_KERNELS_END
#endif
