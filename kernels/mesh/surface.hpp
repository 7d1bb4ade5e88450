// Where a line meets a face, the colour there, and their derivatives.
#pragma once

#include "kernels/arrays/exact_sums.hpp"
#include "kernels/march/ray.hpp"
#include "kernels/math/numbers.hpp"
#include "kernels/mesh/view.hpp"
#include "kernels/optics/light.hpp"

namespace diffdvr {

/// The line of a pixel, by its place in the job.
template <class Number>
DVR_INLINE Line<RealOf<Number>> line_at(const RenderJob<Number>& job, std::int64_t index) {
  using P = Plain<RealOf<Number>>;
  const auto view = static_cast<int>(index / job.area()), pixel = static_cast<int>(index - view * job.area());
  const int row = pixel / job.width;
  return pixel_line<RealOf<Number>>(job, view, static_cast<P>(pixel - row * job.width), static_cast<P>(row));
}

/// What a material multiplies by, at the barycentrics of the second and the third corner. A texture is bilinear.
template <class Real>
DVR_INLINE Vec3<Real> tint_at(const MeshParts& mesh, int face, const Real& second, const Real& third) {
  if (mesh.materials == nullptr) return {Real(1), Real(1), Real(1)};
  const FaceMaterial& material = mesh.materials[face];
  if (material.texture < 0) return vec3<Real>(material.color);
  const TextureView texture = mesh.textures[material.texture];
  struct Between {
    int first, second;
    Real share;
  };
  const auto between = [&](const float(&at)[3], int size) DVR_INLINE_LAMBDA {
    const Real place = Real(at[0]) + second * Real(at[1] - at[0]) + third * Real(at[2] - at[0]);
    const Real texel = saturate(place - Real(floor(plain(place)))) * Real(size) + Real(0.5F);
    const int next = to_index(plain(texel));
    return Between{(next + size - 1) % size, next % size, texel - Real(next)};
  };
  const Between x = between(material.u, texture.width), y = between(material.v, texture.height);
  const auto along_row = [&](int row) DVR_INLINE_LAMBDA {
    const Rgba<float>* texels = mesh.texels + texture.first + std::int64_t{row} * texture.width;
    return mix(rgba<Real>(texels[x.first]), rgba<Real>(texels[x.second]), x.share);
  };
  const Rgba<Real> color = mix(along_row(y.first), along_row(y.second), y.share);
  return Vec3<Real>{color.r, color.g, color.b} * vec3<Real>(material.color);
}

/// Where the derivatives by a surface go.
struct SurfaceSums {
  ExactSums positions, colors;
  Vec3<float> d_anchor, d_direction;  ///< of one pixel's line
};

/// The formulas are those of Möller and Trumbore, "Fast, Minimum Storage Ray-Triangle Intersection", 1997.
template <class Number>
class Surface {
 public:
  using Real = RealOf<Number>;

  /// `traced` is the distance that the tracer found, which holds even where the line grazes the face.
  DVR_INLINE Surface(const RenderJob<Number>& job, const MeshView<Number>& mesh, const Line<Real>& line, int face,
                     float traced)
      : job_(job), mesh_(mesh), line_(line), face_(face), corners_(vec3<int>(mesh.faces[face])) {
    const Vec3<Real> first = vec3<Real>(mesh.positions[corners_.x]), offset = line.anchor - first;
    direction_ = to_index_space(line.direction, job.march);
    to_second_ = vec3<Real>(mesh.positions[corners_.y]) - first;
    to_third_ = vec3<Real>(mesh.positions[corners_.z]) - first;
    normal_ = cross(to_second_, to_third_);
    const Real volume = -dot(normal_, direction_);
    const bool grazes = !(plain(volume * volume) > 1e-12F * plain(dot(normal_, normal_) * dot(direction_, direction_)));
    per_volume_ = grazes ? Real(0) : Real(1) / volume;
    distance = dot(offset, normal_) * per_volume_;
    if (grazes || !std::is_same_v<Number, double>) distance = with_value(distance, Plain<Real>(traced));
    // From the point itself, as the anchor may lie many times the face's size away.
    const Vec3<Real> near = offset + direction_ * Real(plain(distance));
    second_ = saturate(dot(near, cross(direction_, to_third_)) * per_volume_);
    third_ = min(saturate(dot(near, cross(to_second_, direction_)) * per_volume_), Real(1) - second_);
  }

  Real distance;

  DVR_INLINE Rgba<Real> color() const {
    const Rgba<Real> own = albedo(second_, third_);
    return job_.shading.is_on ? light().lighting(normal_ * sharpness()).lit(own) : own;
  }

  /// Moving a corner changes the hit as moving the line the other way does, by that corner's share.
  DVR_INLINE void backward(float d_distance, Rgba<float> d_color, SurfaceSums& sums) const {
    const Vec3<float> shares{1 - second_ - third_, second_, third_};
    Vec3<float> d_anchor = normal_ * d_distance, d_normal{};
    if (dot_color(d_color, d_color) != 0) {
      if (job_.shading.is_on) d_normal = light_backward(d_color, sums);
      const auto slope = [&](float second, float third) DVR_INLINE_LAMBDA {
        return dot_color(rgba<Dual<float>>(d_color), albedo<Dual<float>>({second_, second}, {third_, third})).tangent;
      };
      d_anchor = d_anchor + cross(direction_, to_third_) * slope(1, 0) + cross(to_second_, direction_) * slope(0, 1);
      const Vec3<float> d_mean = Vec3<float>{d_color.r, d_color.g, d_color.b} * tint_at(mesh_, face_, second_, third_);
      for (int corner = 0; corner < 3; ++corner) sums.colors.add(corners_[corner], d_mean * shares[corner]);
    }
    d_anchor = d_anchor * per_volume_;
    sums.d_anchor = sums.d_anchor + d_anchor;
    sums.d_direction = sums.d_direction + from_index_space(d_anchor, job_.march) * distance;
    const Vec3<float> d_second = cross(to_third_, d_normal), d_third = cross(d_normal, to_second_);
    sums.positions.add(corners_.x, -(d_second + d_third) - d_anchor * shares.x);
    sums.positions.add(corners_.y, d_second - d_anchor * shares.y);
    sums.positions.add(corners_.z, d_third - d_anchor * shares.z);
  }

 private:
  template <class T>
  DVR_INLINE Rgba<T> albedo(const T& second, const T& third) const {
    const auto own = [&](int vertex) DVR_INLINE_LAMBDA { return vec3<T>(mesh_.colors[vertex]); };
    const Vec3<T> first = own(corners_.x);
    const Vec3<T> mean = first + (own(corners_.y) - first) * second + (own(corners_.z) - first) * third;
    const Vec3<T> tinted = mean * tint_at(mesh_, face_, second, third);
    return {tinted.x, tinted.y, tinted.z, T(1)};
  }

  DVR_INLINE Light<Real> light() const { return {job_.shading, line_.direction}; }

  /// A face is lit as a volume is where its density jumps. This makes a gradient so steep of its normal.
  DVR_INLINE Real sharpness() const {
    Plain<Real> size = 1e-30F;
    for (const Triple<float>& row : job_.shading.gradient_to_world) size += abs(plain(dot(vec3<Real>(row), normal_)));
    return Real(1e6F / size);
  }

  /// Returns the derivative by the normal, and leaves that by the albedo in `d_color`.
  DVR_INLINE Vec3<float> light_backward(Rgba<float>& d_color, SurfaceSums& sums) const {
    const Lighting<float> lighting = light().lighting(normal_ * sharpness());
    const LightingGradient<float> d = light().backward(lighting, albedo(second_, third_), d_color);
    const Vec3<float> ahead = unit(line_.direction);
    sums.d_direction = sums.d_direction + (d.direction - ahead * dot(ahead, d.direction)) / norm(line_.direction);
    d_color = lighting.d_color(d_color);
    return d.gradient * sharpness();
  }

  const RenderJob<Number>& job_;
  const MeshView<Number>& mesh_;
  const Line<Real>& line_;
  int face_;
  Vec3<int> corners_;
  Vec3<Real> direction_, to_second_, to_third_, normal_;
  Real per_volume_, second_, third_;
};

/// For the soft rasterizer, which blends colours between corners: the materials there, as [face, corner].
struct CornerTints {
  MeshParts mesh;
  std::int64_t faces;
  Triple<float>* tints;

  DVR_INLINE std::int64_t count() const { return 3 * faces; }

  DVR_INLINE void operator()(std::int64_t index) const {
    const auto share = [&](int corner) DVR_INLINE_LAMBDA { return index % 3 == corner ? 1.0F : 0.0F; };
    tints[index] = as_numbers(tint_at(mesh, static_cast<int>(index / 3), share(1), share(2)));
  }
};

}  // namespace diffdvr
