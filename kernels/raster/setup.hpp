// From vertices and faces to triangles on the screen, clipped and binned; and the derivative's way back.
#pragma once

#include <atomic>

#include "kernels/arrays/exact_sums.hpp"
#include "kernels/math/numbers.hpp"
#include "kernels/raster/job.hpp"

namespace diffdvr {

/// An array for each view, or one for all.
template <class T>
struct PerView {
  T* items;
  std::int64_t stride;  ///< 0 for one

  DVR_INLINE std::int64_t place(std::int64_t view, std::int64_t index) const { return view * stride + index; }
  DVR_INLINE T& at(std::int64_t view, std::int64_t index) const { return items[place(view, index)]; }
  PerView from(std::int64_t view) const { return {items + view * stride, stride}; }
};

template <class Number>
struct RasterInput {
  PerView<const Triple<Number>> vertices;  ///< x to the right, y up, and depth
  PerView<const Triple<int>> faces;
  PerView<const Triple<Number>> colors;  ///< of vertices; or null, if texels take their place
  bool colors_are_of_faces;
  const Triple<float>* tints;  ///< [face, corner]: factors on the colours; or null
  const int* divides;          ///< for each view, whether x and y are yet to be divided by the depth; or null
  float pixels_per_unit;
  float min_depth;  ///< triangles are clipped to it, if they have two slots
};

template <class Real>
struct Corner {
  Vec3<Real> position, color;
};

/// What clipping leaves of a face in one slot. Each corner lies between two of the face's.
template <class Number>
class ClippedFace {
 public:
  using Real = RealOf<Number>;

  DVR_INLINE ClippedFace(const RasterInput<Number>& input, const ScreenMesh<Number>& mesh, std::int64_t index)
      : input_(input), view_(index / mesh.slots), face_(static_cast<int>(index % mesh.slots) % mesh.faces) {
    int kept = 0, last_kept = 0, last_cut = 0;
    for (int corner = 0; corner < 3; ++corner) {
      const bool is_kept = mesh.slots == mesh.faces || plain(position(corner).z) >= input.min_depth;
      kept += is_kept ? 1 : 0;
      (is_kept ? last_kept : last_cut) = corner;
    }
    const bool is_second = index % mesh.slots >= mesh.faces;
    is_empty_ = kept == 0 || (is_second && kept != 2);
    const int a = kept == 3 ? 0 : kept == 1 ? last_kept : (last_cut + 1) % 3, b = (a + 1) % 3, c = (a + 2) % 3;
    ends_[0] = {a, a};
    ends_[1] = kept == 1 ? Ends{a, b} : is_second ? Ends{b, c} : Ends{b, b};
    ends_[2] = kept == 3 ? Ends{c, c} : kept == 1 || is_second ? Ends{a, c} : Ends{b, c};
  }

  DVR_INLINE bool is_empty() const { return is_empty_; }
  DVR_INLINE bool divides() const { return input_.divides != nullptr && input_.divides[view_] != 0; }

  DVR_INLINE Corner<Real> corner(int index) const {
    const auto [from, to] = ends_[index];
    const Corner<Real> first{position(from), color(from)};
    if (from == to) return first;
    const Real share = cut(from, to);
    Corner<Real> between{first.position + (position(to) - first.position) * share,
                         first.color + (color(to) - first.color) * share};
    between.position.z = Real(input_.min_depth);
    return between;
  }

  /// Given the derivative by `corner(index)`.
  DVR_INLINE void backward(int index, Corner<float> d, const ExactSums& d_vertices, const ExactSums& d_colors) const {
    const auto add = [&](int end, const Vec3<float>& d_position, const Vec3<float>& d_color) DVR_INLINE_LAMBDA {
      d_vertices.add(input_.vertices.place(view_, vertex(end)), d_position);
      d_colors.add(color_place(end), d_color * tint(end));
    };
    const auto [from, to] = ends_[index];
    if (from == to) return add(from, d.position, d.color);
    const Vec3<float> run = position(to) - position(from);
    d.position.z = -(d.position.x * run.x + d.position.y * run.y + dot(d.color, color(to) - color(from))) / run.z;
    const float share = cut(from, to);
    add(from, d.position * (1 - share), d.color * (1 - share));
    add(to, d.position * share, d.color * share);
  }

 private:
  struct Ends {
    int from, to;
  };

  DVR_INLINE int vertex(int corner) const { return vec3<int>(input_.faces.at(view_, face_))[corner]; }
  DVR_INLINE Vec3<Real> position(int corner) const { return vec3<Real>(input_.vertices.at(view_, vertex(corner))); }
  DVR_INLINE std::int64_t color_place(int corner) const {
    return input_.colors.place(view_, input_.colors_are_of_faces ? face_ : vertex(corner));
  }
  DVR_INLINE Vec3<Real> tint(int corner) const {
    return vec3<Real>(input_.tints == nullptr ? Triple<float>{1, 1, 1} : input_.tints[3 * face_ + corner]);
  }
  DVR_INLINE Vec3<Real> color(int corner) const {
    if (input_.colors.items == nullptr) return zero_vec3<Real>();
    return vec3<Real>(input_.colors.items[color_place(corner)]) * tint(corner);
  }
  DVR_INLINE Real cut(int from, int to) const {
    return (Real(input_.min_depth) - position(from).z) / (position(to).z - position(from).z);
  }

  const RasterInput<Number>& input_;
  std::int64_t view_;
  int face_;
  bool is_empty_;
  Ends ends_[3];
};

/// 1 / depth. A flat drawing may have a depth of 0.
template <class Real>
DVR_INLINE Real per_depth_of(const Real& depth) {
  return Real(1) / (abs(plain(depth)) > 1e-12F ? depth : Real(1e-12F));
}

/// The bins must be clear.
template <class Number>
struct SetUpTriangles {
  using Real = RealOf<Number>;
  using P = Plain<Real>;

  RasterInput<Number> input;
  ScreenMesh<Number> mesh;
  float margin;

  DVR_INLINE std::int64_t count() const { return mesh.first_slot(mesh.view_count); }

  DVR_INLINE void operator()(std::int64_t index) const {
    mesh.boxes[index] = {};
    const ClippedFace<Number> face(input, mesh, index);
    if (face.is_empty()) return;
    ScreenTriangle<Number> triangle;
    Vec3<Real> x, y;
    DVR_UNROLL
    for (int i = 0; i < 3; ++i) {
      const auto [position, color] = face.corner(i);
      const Real per_depth = per_depth_of(position.z);
      const Real scale = Real(input.pixels_per_unit) * (face.divides() ? per_depth : Real(1));
      triangle.x[i] = as_number(x[i] = position.x * scale);
      triangle.y[i] = as_number(y[i] = -position.y * scale);
      triangle.per_depth[i] = as_number(per_depth);
      triangle.color[i] = as_numbers(color);
    }
    const PixelBox box = box_of(x, y);
    if (box.is_empty()) return;
    measure(x, y, triangle);
    mesh.triangles[index] = triangle;
    mesh.boxes[index] = box;
    mark(static_cast<int>(index / mesh.slots), static_cast<int>(index % mesh.slots), box);
  }

  /// Squares of lengths must stay finite, so a triangle that reaches absurdly far is dropped.
  DVR_INLINE PixelBox box_of(const Vec3<Real>& x, const Vec3<Real>& y) const {
    const auto span = [&](const Vec3<Real>& at, int size, std::uint16_t& first, std::uint16_t& end) DVR_INLINE_LAMBDA {
      const P a = plain(at.x), b = plain(at.y), c = plain(at.z), middle = P(size - 1) / 2;
      const P low = max(-floor(margin - middle - min(min(a, b), c)), P(0));
      const P high = min(floor(max(max(a, b), c) + middle + margin) + 1, P(size));
      if (!(low < high && abs(a) + abs(b) + abs(c) < 1e12F)) return false;
      first = static_cast<std::uint16_t>(low);
      end = static_cast<std::uint16_t>(high);
      return true;
    };
    PixelBox box{};
    const bool shows =
        span(x, mesh.width, box.first_column, box.end_column) && span(y, mesh.height, box.first_row, box.end_row);
    return shows ? box : PixelBox{};
  }

  DVR_INLINE static void measure(const Vec3<Real>& x, const Vec3<Real>& y, ScreenTriangle<Number>& triangle) {
    P longest = 0;
    DVR_UNROLL
    for (int edge = 0; edge < 3; ++edge) {
      const P run_x = plain(x[(edge + 2) % 3] - x[(edge + 1) % 3]),
              run_y = plain(y[(edge + 2) % 3] - y[(edge + 1) % 3]);
      const P length2 = max(run_x * run_x + run_y * run_y, P(1e-10F));
      triangle.per_length2[edge] = 1 / length2;
      longest = max(length2, longest);
    }
    const Real area = (x[1] - x[0]) * (y[2] - y[0]) - (y[1] - y[0]) * (x[2] - x[0]);
    triangle.per_area = as_number(abs(plain(area)) > 1e-6F * longest ? Real(1) / area : Real(0));
  }

  DVR_INLINE void mark(int view, int slot, const PixelBox& box) const {
    const int group = slot / mesh.group;
    const std::uint32_t bit = 1U << static_cast<unsigned>(group % mesh.word);
    for (int row = box.first_row / Tile::side; row * Tile::side < box.end_row; ++row) {
      for (int column = box.first_column / Tile::side; column * Tile::side < box.end_column; ++column) {
        std::uint32_t* word = mesh.bin(view, column, row) + group / mesh.word;
#ifdef __CUDA_ARCH__
        if ((*word & bit) == 0) atomicOr(word, bit);
#else
        const std::atomic_ref shared(*word);
        if ((shared.load(std::memory_order_relaxed) & bit) == 0) shared.fetch_or(bit, std::memory_order_relaxed);
#endif
      }
    }
  }
};

/// Turns the records of a render into what each fragment's derivative starts from.
struct PrepareRecords {
  RasterBlend blend;
  PixelRecords records;
  const Rgba<float>* d_pixels;
  std::int64_t size;
  float* greatest;  ///< of the derivatives by colour

  DVR_INLINE std::int64_t count() const { return size; }

  DVR_INLINE void operator()(std::int64_t index) const {
    const Rgba<float> color = records.colors[index];
    const auto [through, depth, total, nearest] = records.weights[index];
    Rgba<float> d = d_pixels[index];
    if (blend.is_premultiplied) d = {d.r * color.a, d.g * color.a, d.b * color.a, d.a + dot_color(d, color)};
    const float size_of_d = abs(d.r) + abs(d.g) + abs(d.b), per_total = total > 0 ? 1 / total : 0;
    raise_to(greatest, is_finite(size_of_d) ? size_of_d : float_infinity);
    const float gain = blend.alpha == RasterAlpha::product ? through
                       : blend.alpha == RasterAlpha::sum   ? blend.per_triangle
                       : blend.alpha == RasterAlpha::hard  ? 0
                                                           : 2;
    records.colors[index] = Rgba<float>{d.r, d.g, d.b, dot_color(d, color)} * per_total;
    records.weights[index] = {d.a * gain, depth, total, nearest};
  }
};

/// The adjoint of `SetUpTriangles`.
struct ScatterTriangles {
  RasterInput<float> input;
  RasterAdjointJob job;
  ExactSums d_vertices, d_colors;

  DVR_INLINE std::int64_t count() const { return job.first_slot(job.view_count); }

  DVR_INLINE void operator()(std::int64_t index) const {
    if (job.boxes[index].is_empty()) return;
    TriangleGradient<float> d = job.gradients[index * job.parts];
    for (int part = 1; part < job.parts; ++part) {
      DVR_UNROLL
      for (int i = 0; i < TriangleGradient<float>::size; ++i) d.at[i] += job.gradients[index * job.parts + part].at[i];
    }
    float size = 0;
    DVR_UNROLL
    for (const float term : d.at) size += abs(term);
    if (size == 0) return;
    const ClippedFace<float> face(input, job, index);
    const ScreenTriangle<float>& triangle = job.triangles[index];
    DVR_UNROLL
    for (int i = 0; i < 3; ++i) {
      const float per_depth = triangle.per_depth[i], scale = input.pixels_per_unit * (face.divides() ? per_depth : 1);
      const float spread = face.divides() ? d.x(i) * triangle.x[i] + d.y(i) * triangle.y[i] : 0;
      const Vec3<float> d_position{d.x(i) * scale, -d.y(i) * scale, -(d.per_depth(i) * per_depth + spread) * per_depth};
      face.backward(i, {d_position, {d.color(i, 0), d.color(i, 1), d.color(i, 2)}}, d_vertices, d_colors);
    }
  }
};

/// A caller's faces, which come as floats. Sets `fault` to 1 unless each is the number of a vertex.
struct CheckFaces {
  const float* numbers;
  std::int64_t size;
  int vertices;
  int* indices;
  float* fault;

  DVR_INLINE std::int64_t count() const { return size; }

  DVR_INLINE void operator()(std::int64_t index) const {
    const float number = numbers[index];
    const bool is_sound = number >= 0 && number < static_cast<float>(vertices) && number == floor(number);
    indices[index] = is_sound ? static_cast<int>(number) : 0;
    if (!is_sound) raise_to(fault, 1);
  }
};

}  // namespace diffdvr
