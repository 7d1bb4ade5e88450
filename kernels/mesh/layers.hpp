// Tasks over pixels that join meshes with the volume.
//
// A composite image is peeled from the front, as by Everitt, "Interactive Order-Independent Transparency", 2001. A
// layer is the volume up to each ray's next triangle, which the usual march renders, and then that triangle. An X-ray
// adds the distances at which a ray leaves a mesh, and takes away those at which it enters.
#pragma once

#include "kernels/arrays/chain.hpp"
#include "kernels/arrays/image_pair.hpp"
#include "kernels/mesh/surface.hpp"

namespace diffdvr {

/// A march in forward mode stores only tangents, so the values come from a plain one.
template <class Number>
struct LayerPixels {
  using Real = RealOf<Number>;

  Rgba<Unseeded<Number>>*values, *tangents;

  DVR_INLINE Rgba<Real> at(std::int64_t index) const {
    if constexpr (std::is_same_v<Number, Seeded>) {
      return each_channel([](float x, float dx) { return Real(x, dx); }, values[index], tangents[index]);
    } else {
      return values[index];
    }
  }

  DVR_INLINE void set(std::int64_t index, const Rgba<Real>& pixel) const {
    values[index] = {plain(pixel.r), plain(pixel.g), plain(pixel.b), plain(pixel.a)};
    if constexpr (std::is_same_v<Number, Seeded>)
      tangents[index] = {pixel.r.tangent, pixel.g.tangent, pixel.b.tangent, pixel.a.tangent};
  }
};

/// What the tasks below share.
template <class Number>
struct MeshPixels {
  RenderJob<Number> job;
  MeshView<Number> mesh;

  DVR_INLINE std::int64_t count() const { return job.view_count * job.area(); }
};

/// The traced distances again, in another number type.
template <class Number>
struct HitDistances : MeshPixels<Number> {
  Hits hits;
  Number* distances;

  DVR_INLINE void operator()(std::int64_t index) const {
    const int face = to_index(hits.faces[index]);
    const auto line = line_at(this->job, index);
    distances[index] = as_number(face < 0 ? RealOf<Number>(no_hit)
                                          : Surface(this->job, this->mesh, line, face, hits.distances[index]).distance);
  }
};

/// Puts a layer behind the image so far, and ends the rays that have no light left.
template <class Number>
struct BlendLayer : MeshPixels<Number> {
  using Real = RealOf<Number>;

  Hits hits;
  Number* distances;
  LayerPixels<Number> volume;  ///< null if there is none, or if it is in `image` already
  LayerPixels<Number> image;
  float* has_more;  ///< becomes 1 if a ray goes on

  DVR_INLINE void operator()(std::int64_t index) const {
    const int face = to_index(hits.faces[index]);
    if (face < 0 && volume.values == nullptr) return;
    Rgba<Real> pixel = image.at(index);
    if (volume.values != nullptr) pixel = over(pixel, volume.at(index));
    if (face >= 0) {
      const Line<Real> line = line_at(this->job, index);
      const Surface surface(this->job, this->mesh, line, face, hits.distances[index]);
      pixel = over(pixel, surface.color() * Real(this->mesh.look(face).opacity));
      if (1 - plain(pixel.a) >= min_transmittance) {
        raise_to(has_more, 1);
      } else {
        hits.distances[index] = no_hit;
        distances[index] = as_number(Real(no_hit));
      }
    }
    image.set(index, pixel);
  }
};

/// Lays the image over a colour.
template <class Number>
struct AddBackground {
  LayerPixels<Number> image;
  std::int64_t size;
  Rgba<float> background;

  DVR_INLINE std::int64_t count() const { return size; }
  DVR_INLINE void operator()(std::int64_t index) const {
    image.set(index, over(image.at(index), rgba<RealOf<Number>>(background)));
  }
};

/// The finished pixel is front + T rest. So a replay of a layer's volume starts from `rest`, with T times the
/// derivative.
struct PeelAdjoint {
  AdjointJob job;
  const Rgba<float>* front;
  Rgba<float>*rest, *d_rest;

  DVR_INLINE std::int64_t count() const { return job.view_count * job.area(); }

  DVR_INLINE void operator()(std::int64_t index) const {
    const float through = max(1 - front[index].a, min_transmittance);
    rest[index] = (job.pixels[index] - front[index]) * (1 / through);
    rest[index].a = min(rest[index].a, 1.0F);
    d_rest[index] = job.d_pixels[index] * through;
  }
};

/// Adds a replay's derivative by each ray to that by its line, and sets that by the two ends of its span.
struct ChainSpans {
  RayAdjointJob job;
  LineTerms* d_lines;

  DVR_INLINE std::int64_t count() const { return job.view_count * job.area(); }

  DVR_INLINE void operator()(std::int64_t index) const {
    const LineGradient gradient(job, index / job.area(), index % job.area());
    float* terms = d_lines[index].at;
    terms[LineGradient::lead] = terms[LineGradient::reach] = 0;
    if (gradient.is_zero()) return;
    const Line<float> line = gradient.spanned_line();
    for (int place = 0; place < LineTerms::size; ++place) terms[place] += static_cast<float>(gradient.by(line, place));
  }
};

/// What the two adjoints of surfaces share.
struct SurfaceAdjoint : MeshPixels<float> {
  const Rgba<float>* d_pixels;
  LineTerms* d_lines;  ///< or null
  ExactSums d_vertices, d_colors;

  DVR_INLINE void add_to_line(std::int64_t index, const SurfaceSums& sums) const {
    if (d_lines == nullptr || d_vertices.only_measures) return;
    for (int axis = 0; axis < 3; ++axis) {
      d_lines[index].at[LineGradient::anchor + axis] += sums.d_anchor[axis];
      d_lines[index].at[LineGradient::direction + axis] += sums.d_direction[axis];
    }
  }
};

struct LayerAdjoint : SurfaceAdjoint {
  Hits last, hits;
  const Rgba<float>*front, *volume;  ///< as `BlendLayer` is about to take them

  DVR_INLINE void operator()(std::int64_t index) const {
    const int face = to_index(hits.faces[index]);
    const float d_lead = d_lines == nullptr || last.faces == nullptr ? 0 : d_lines[index].at[LineGradient::lead];
    if (face < 0 && d_lead == 0) return;
    const Line<float> line = line_at(job, index);
    SurfaceSums sums{d_vertices, d_colors};
    if (d_lead != 0 && last.distances[index] < no_hit)
      Surface(job, mesh, line, to_index(last.faces[index]), last.distances[index]).backward(-d_lead, {}, sums);
    if (face >= 0) {
      const float through = (1 - front[index].a) * (volume == nullptr ? 1 : 1 - volume[index].a);
      const float d_reach = d_lines == nullptr ? 0 : d_lines[index].at[LineGradient::reach];
      Surface(job, mesh, line, face, hits.distances[index])
          .backward(d_reach, d_pixels[index] * (through * mesh.look(face).opacity), sums);
    }
    add_to_line(index, sums);
  }
};

/// One round of a `CrossingsJob`.
struct Crossings {
  int first;
  Hits hits;
  const float* counts;

  /// The optical depth of a pixel's. It also calls `visit(surface, the depth's derivative by its distance)`.
  template <class Number, class Visit>
  DVR_INLINE RealOf<Number> depth(const MeshPixels<Number>& all, std::int64_t index, const Line<RealOf<Number>>& line,
                                  Visit visit) const {
    using Real = RealOf<Number>;
    const Real length = norm(line.direction);
    Real sum(0);
    float around_eye = 0;  // kept apart, so that a distant eye costs no digits
    for (int slot = 0; slot < CrossingsJob::per_round && first + slot < to_index(counts[index]); ++slot) {
      const std::int64_t place = slot * all.count() + index;
      const int face = to_index(abs(hits.faces[place])) - 1;
      const float absorption = all.mesh.look(face).absorption * (hits.faces[place] > 0 ? 1.0F : -1.0F);
      const Surface surface(all.job, all.mesh, line, face, hits.distances[place]);
      sum = mul_add(Real(absorption), surface.distance, sum);
      around_eye += absorption;
      visit(surface, absorption * plain(length));
    }
    return mul_add(Real(around_eye), line.lead, sum) * length;
  }
};

/// Adds a round's to `depths`.
template <class Number>
struct SumCrossings : MeshPixels<Number> {
  using Real = RealOf<Number>;

  Crossings crossings;
  Number* depths;
  float* has_more;

  DVR_INLINE void operator()(std::int64_t index) const {
    const int left = to_index(crossings.counts[index]) - crossings.first;
    Real depth = crossings.first == 0 ? Real(0) : Real(depths[index]);
    if (left > 0) depth = depth + crossings.depth(*this, index, line_at(this->job, index), [](const auto&, auto) {});
    if (left > CrossingsJob::per_round) raise_to(has_more, 1);
    depths[index] = as_number(depth);
  }
};

/// Adds the meshes' optical depth to the volume's X-ray, if there is one.
template <class Number>
struct AddDepths {
  using Real = RealOf<Number>;

  LayerPixels<Number> image;
  std::int64_t size;
  const Number* depths;
  Mode mode;
  bool has_volume;

  DVR_INLINE std::int64_t count() const { return size; }

  DVR_INLINE void operator()(std::int64_t index) const {
    const Real depth(depths[index]), own = has_volume ? image.at(index).r : Real(mode == Mode::xray ? 0 : 1);
    const Real grey = mode == Mode::xray ? own + depth : own * pow2(depth * Real(-log2_e));
    image.set(index, {grey, grey, grey, Real(1)});
  }
};

struct CrossingsAdjoint : SurfaceAdjoint {
  Crossings crossings;
  float* has_more;

  DVR_INLINE void operator()(std::int64_t index) const {
    const int left = to_index(crossings.counts[index]) - crossings.first;
    if (left <= 0) return;
    if (left > CrossingsJob::per_round) raise_to(has_more, 1);
    const Rgba<float> d = d_pixels[index];
    const float d_depth = (d.r + d.g + d.b) * (job.march.mode == Mode::xray ? 1 : -job.pixels[index].r);
    const Line<float> line = line_at(job, index);
    SurfaceSums sums{d_vertices, d_colors};
    const auto visit = [&](const Surface<float>& surface, float slope)
                           DVR_INLINE_LAMBDA { surface.backward(d_depth * slope, {}, sums); };
    const float depth = crossings.depth(*this, index, line, visit);
    sums.d_direction = sums.d_direction + line.direction * (d_depth * depth / dot(line.direction, line.direction));
    add_to_line(index, sums);
  }
};

}  // namespace diffdvr
