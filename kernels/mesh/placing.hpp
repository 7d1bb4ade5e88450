// Tasks over a scene's vertices: posing them, fitting the hierarchy about them, projecting them, and the ways back.
#pragma once

#include "kernels/march/ray.hpp"
#include "kernels/math/numbers.hpp"
#include "kernels/mesh/view.hpp"

namespace diffdvr {

/// From the world to node indices: origin + axes (vertex - pivot).
template <class Number>
struct MeshPose {
  Triple<Number> axes[3], origin;
  Triple<float> pivot;
};

/// Three floats for each vertex, and in forward mode their tangents, which may be null.
struct VertexNumbers {
  const Triple<float>*values, *tangents;

  template <class Real>
  DVR_INLINE Vec3<Real> at(std::int64_t vertex) const {
    const Triple<float> value = values[vertex];
    if constexpr (std::is_floating_point_v<Real>) {
      return vec3<Real>(value);
    } else {
      const Triple<float> tangent = tangents == nullptr ? Triple<float>{} : tangents[vertex];
      return {{value.x, tangent.x}, {value.y, tangent.y}, {value.z, tangent.z}};
    }
  }
};

template <class Number>
struct PlaceVertices {
  using Real = RealOf<Number>;

  VertexNumbers vertices, colors;
  const MeshPose<Number>* poses;
  std::int64_t size;
  MeshView<Number> placed;

  DVR_INLINE std::int64_t count() const { return size; }

  DVR_INLINE void operator()(std::int64_t vertex) const {
    const MeshPose<Number>& pose = poses[placed.mesh_of_vertex[vertex]];
    const Vec3<Real> arm = vertices.at<Real>(vertex) - vec3<Real>(pose.pivot);
    placed.positions[vertex] = as_numbers(vec3<Real>(pose.origin) + vec3<Real>(pose.axes[0]) * arm.x +
                                          vec3<Real>(pose.axes[1]) * arm.y + vec3<Real>(pose.axes[2]) * arm.z);
    placed.colors[vertex] = as_numbers(colors.at<Real>(vertex));
  }
};

struct VertexGradients {
  PlaceVertices<float> placing;
  const Triple<float>* d_positions;
  Triple<float>* d_vertices;

  DVR_INLINE std::int64_t count() const { return placing.size; }

  DVR_INLINE void operator()(std::int64_t vertex) const {
    const auto& axes = placing.poses[placing.placed.mesh_of_vertex[vertex]].axes;
    const Vec3<float> d = vec3<float>(d_positions[vertex]);
    d_vertices[vertex] = {dot(vec3<float>(axes[0]), d), dot(vec3<float>(axes[1]), d), dot(vec3<float>(axes[2]), d)};
  }
};

/// Adds `factor` times a vector to three sums.
DVR_INLINE void add_vector(double* sums, const Vec3<float>& vector, double factor) {
  sums[0] += vector.x * factor;
  sums[1] += vector.y * factor;
  sums[2] += vector.z * factor;
}

/// For each mesh, the derivative by its pose's axes and origin.
struct PoseGradients {
  static constexpr int width = 12;

  PlaceVertices<float> placing;
  const Triple<float>* d_positions;
  const int* first_vertices;  ///< of each mesh, and then the end of the last
  int meshes, most_vertices;
  double* sums;

  DVR_INLINE std::int64_t groups() const { return meshes; }
  DVR_INLINE std::int64_t count() const { return most_vertices; }

  DVR_INLINE void add(std::int64_t mesh, std::int64_t item, double* sum) const {
    const std::int64_t vertex = first_vertices[mesh] + item;
    if (vertex >= first_vertices[mesh + 1]) return;
    const Vec3<float> arm = placing.vertices.at<float>(vertex) - vec3<float>(placing.poses[mesh].pivot);
    DVR_UNROLL
    for (int axis = 0; axis < 4; ++axis)
      add_vector(sum + 3 * axis, vec3<float>(d_positions[vertex]), axis < 3 ? arm[axis] : 1);
  }
};

/// Fits the boxes of one level of the hierarchy, once those below it are done.
struct FitBoxes {
  BvhView bvh;
  MeshView<float> mesh;
  int first, end;
  float box_size;  ///< of the scene, in which the rays' anchors lie

  DVR_INLINE std::int64_t count() const { return end - first; }

  DVR_INLINE void operator()(std::int64_t index) const {
    BvhNode& node = bvh.nodes[first + index];
    Vec3<float> low{no_hit, no_hit, no_hit}, high = -low;
    const auto include = [&](const Triple<float>& point, float margin) DVR_INLINE_LAMBDA {
      low = {min(point.x - margin, low.x), min(point.y - margin, low.y), min(point.z - margin, low.z)};
      high = {max(point.x + margin, high.x), max(point.y + margin, high.y), max(point.z + margin, high.z)};
    };
    for (int child = 0; node.content >= 0 && child < 2; ++child) {
      include(bvh.nodes[node.content + child].low, 0);
      include(bvh.nodes[node.content + child].high, 0);
    }
    for (int i = BvhNode::first_of(node.content); node.content < 0 && i < BvhNode::end_of(node.content); ++i) {
      LeafTriangle& triangle = bvh.triangles[i];
      for (int corner = 0; corner < 3; ++corner) {
        const Triple<float> point = mesh.positions[vec3<int>(mesh.faces[triangle.face])[corner]];
        triangle.corners[corner] = point;
        include(point, 0x1p-19F * (abs(point.x) + abs(point.y) + abs(point.z) + box_size));  // above any rounding
      }
    }
    node.low = as_numbers(low);
    node.high = as_numbers(high);
  }
};

/// A view's rays, turned about: a point is anchor + x axes[0] + y axes[1] + t axes[2]. x and y are the pixel's offset
/// from the image's middle, and in perspective times the depth, which is t + lead.
template <class Real>
struct Projection {
  Vec3<Real> anchor, inverse[3];
  Real lead;
  bool is_perspective;

  template <class Number>
  DVR_INLINE Projection(const RenderJob<Number>& job, std::int64_t view, bool divides)
      : anchor(vec3<Real>(job.views[view].anchor)), lead(job.views[view].lead), is_perspective(divides) {
    const ViewRays<Number>& rays = job.views[view];
    const auto in_nodes = [&](const Triple<Number>& v)
                              DVR_INLINE_LAMBDA { return to_index_space(vec3<Real>(v), job.march); };
    const Vec3<Real> x = divides ? in_nodes(rays.direction_x) : vec3<Real>(rays.anchor_x);
    const Vec3<Real> y = divides ? in_nodes(rays.direction_y) : vec3<Real>(rays.anchor_y), z = in_nodes(rays.direction);
    const Real per_volume = Real(1) / dot(x, cross(y, z));
    inverse[0] = cross(y, z) * per_volume;
    inverse[1] = cross(z, x) * per_volume;
    inverse[2] = cross(x, y) * per_volume;
  }

  /// x, y and t.
  DVR_INLINE Vec3<Real> of(const Vec3<Real>& position) const {
    const Vec3<Real> offset = position - anchor;
    return {dot(inverse[0], offset), dot(inverse[1], offset), dot(inverse[2], offset)};
  }

  /// As the rasterizer takes it.
  DVR_INLINE Vec3<Real> vertex(const Vec3<Real>& position) const {
    const Vec3<Real> own = of(position);
    return {own.x, -own.y, own.z + lead};
  }

  DVR_INLINE Vec3<Real> d_position(const Triple<float>& d_vertex) const {
    return inverse[0] * d_vertex.x - inverse[1] * d_vertex.y + inverse[2] * d_vertex.z;
  }
};

template <class Number>
struct ProjectVertices {
  using Real = RealOf<Number>;

  RenderJob<Number> job;
  const int* divides;  ///< for each view, whether it is in perspective
  const Triple<Number>* positions;
  std::int64_t size;
  Triple<Number>* vertices;  ///< [view, vertex]

  DVR_INLINE std::int64_t count() const { return job.view_count * size; }
  DVR_INLINE Projection<Real> projection(std::int64_t view) const { return {job, view, divides[view] != 0}; }

  DVR_INLINE void operator()(std::int64_t index) const {
    vertices[index] = as_numbers(projection(index / size).vertex(vec3<Real>(positions[index % size])));
  }
};

/// Adds the derivative by the projected vertices to that by their positions.
struct UnprojectGradients {
  ProjectVertices<float> projecting;
  const Triple<float>* d_vertices;
  Triple<float>* d_positions;

  DVR_INLINE std::int64_t count() const { return projecting.size; }

  DVR_INLINE void operator()(std::int64_t vertex) const {
    Vec3<float> sum = vec3<float>(d_positions[vertex]);
    for (int view = 0; view < projecting.job.view_count; ++view)
      sum = sum + projecting.projection(view).d_position(d_vertices[view * projecting.size + vertex]);
    d_positions[vertex] = as_numbers(sum);
  }
};

/// As `ViewGradients`. Moving the rays is like moving the vertices the other way.
struct ProjectionGradients {
  static constexpr int width = 6 * 3 + 1;

  ProjectVertices<float> projecting;
  const Triple<float>* d_vertices;
  double factor;
  double* sums;

  DVR_INLINE std::int64_t groups() const { return projecting.job.view_count; }
  DVR_INLINE std::int64_t count() const { return projecting.size; }

  DVR_INLINE void add(std::int64_t view, std::int64_t vertex, double* sum) const {
    const Projection<float> projection = projecting.projection(view);
    const Vec3<float> own = projection.of(vec3<float>(projecting.positions[vertex]));
    const Vec3<float> d_anchor =
        projection.d_position(d_vertices[view * projecting.size + vertex]) * static_cast<float>(-factor);
    const Vec3<float> d_direction = from_index_space(d_anchor, projecting.job.march);
    const bool spreads = projection.is_perspective;
    add_vector(sum, d_anchor, 1);
    add_vector(sum + 3, d_anchor, spreads ? 0 : own.x);
    add_vector(sum + 6, d_anchor, spreads ? 0 : own.y);
    add_vector(sum + 9, d_direction, own.z);
    add_vector(sum + 12, d_direction, spreads ? own.x : 0);
    add_vector(sum + 15, d_direction, spreads ? own.y : 0);
  }
};

}  // namespace diffdvr
