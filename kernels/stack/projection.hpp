// A stack in the modes of kernels/march/mip.hpp, and their derivatives. Each layer is projected alone, and then their
// colours are mixed.
#if defined(DIFFDVR_KERNELS_STACK_PROJECTION_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_STACK_PROJECTION_HPP
#undef DIFFDVR_KERNELS_STACK_PROJECTION_HPP
#else
#define DIFFDVR_KERNELS_STACK_PROJECTION_HPP
#endif

#include "kernels/march/mip.hpp"
#include "kernels/stack/layer_adjoint.hpp"
#include "kernels/stack/mixing.hpp"

DVR_KERNELS_BEGIN

template <class Real>
struct ProjectedLayer {
  Rgba<Real> emission;  ///< zero where the ray misses
  Mask<Real> hits;
};

template <class Kind, class Number>
struct ProjectedStack {
  static constexpr bool is_shaded = false;

  const StackView<Number>& view;
  Mode mode;
  float distance;  ///< the job's `projection_distance`
  Optics optics;

  /// In an opaque picture the colours add up as they are.
  DVR_INLINE bool is_weighed(int layer) const { return distance > 0 || view.layers[layer].blend == LayerBlend::paint; }
  DVR_INLINE LayerSampler<Kind, Number> sampler(int layer) const {
    return {view.layers[layer], view.transfers[layer], is_weighed(layer)};
  }

  /// Calls `action(step, position)`. A step at which the layer is not there covers nothing.
  template <class Real, class Action>
  DVR_INLINE void each_sample(int layer, const Ray<Real>& ray, const Action& action) const {
    using P = Plain<Real>;
    const P last = max(ray.sample_count() - P(1), P(0));
    for (P i(0); any(i < plain(ray.steps)); i = i + P(1)) {
      const RayPoint<Real> point = ray.point(Real(min(i, last)));
      const Mask<Real> is_there = sampler(layer).is_at(i < plain(ray.steps), point.held);
      if (any(is_there)) action(Step<Real>{Real(i), select(is_there, ray.coverage(Real(i)), Real(0)), is_there}, point);
    }
  }

  /// Colours and labels are only ever sliced.
  template <class Real>
  DVR_ONE_COPY ProjectedLayer<Real> project(int layer, const Ray<Real>& ray, RayDensity<Real>& density) const {
    const auto own = sampler(layer);
    each_sample(layer, ray, [&](const Step<Real>& step, const Vec3<Real>& position) DVR_INLINE_LAMBDA {
      density.take(plain(step.index), own.has_densities() ? own.density(place_in(own.layer.nodes, position)) : Real(0),
                   step.coverage);
    });
    const Rgba<Real> emission = own.has_densities()
                                    ? own.emission_of(apply(AnyTransfer<Number>{own.transfer}, density.value()))
                                    : own.classify_apart(place_in(own.layer.nodes, ray.start)).emission;
    return {emission * select(density.hits(), Real(1), Real(0)), density.hits()};
  }

  /// Premultiplied. `layer_at(index)` gives a `ProjectedLayer`.
  template <class Real, class LayerAt>
  DVR_INLINE Rgba<Real> pixel(const LayerAt& layer_at) const {
    Mixture<Real> mixture(zero_rgba<Real>());
    for (int index = 0; index < view.count; ++index) {
      ProjectedLayer<Real> layer = layer_at(index);
      if (!is_weighed(index)) layer.emission.a = select(layer.hits, Real(1) - mixture.emission.a, Real(0));
      if (view.layers[index].blend == LayerBlend::paint) {
        mixture.paint(layer.emission, view.paint_length);
      } else {
        mixture.add_unlit(layer.emission);
      }
    }
    return distance > 0 ? mixture.emission * opacity_per_absorption(mixture.emission.a, distance) : mixture.emission;
  }
};

/// Each layer goes through the samples on its own, so the march is told that no light remains, and takes none.
template <class Real, class Kind, class Number>
class Compositor<Real, ProjectedStack<Kind, Number>> {
 public:
  struct Spent {
    DVR_INLINE static Mask<Real> remains() { return Plain<Real>(0) > Plain<Real>(0); }
  };

  template <class Job>
  DVR_INLINE Compositor(const Job& /*job*/, const ProjectedStack<Kind, Number>& stack, const PixelRay<Real>& pixel)
      : stack_(stack), ray_(pixel.ray) {}

  DVR_INLINE static Spent transmittance() { return {}; }
  DVR_INLINE static void take(const Step<Real>& /*step*/) {}

  DVR_INLINE Rgba<Real> pixel() const {
    return stack_.template pixel<Real>([&](int index) DVR_INLINE_LAMBDA {
      RayDensity<Real> density(stack_.mode, stack_.view.layers[index].density_sign);
      return stack_.project(index, ray_, density);
    });
  }

 private:
  const ProjectedStack<Kind, Number>& stack_;
  const Ray<Real>& ray_;
};

/// A whole ray, backward.
template <class Real, class Kind>
struct ProjectionAdjoint {
  const Replay<Real, false>& replay;
  const ProjectedStack<Kind, float>& stack;
  const Step<Real>& first;
  Sinks<Real> sinks;

  DVR_RARE void run() const {
    ProjectedLayer<Real> layers[1 + max_layers];
    RayDensity<Real> projectors[1 + max_layers];
    for (int index = 0; index < stack.view.count; ++index) {
      projectors[index] = {stack.mode, stack.view.layers[index].density_sign};
      layers[index] = stack.project(index, replay.ray, projectors[index]);
    }
    for (int index = 0; index < (sinks.rays == nullptr ? 1 : stack.view.count); ++index) {
      const auto by = [&](int channel) DVR_INLINE_LAMBDA { return d_channel(layers, index, channel); };
      layer_backward(index, projectors[index],
                     Rgba<Real>{by(0), by(1), by(2), by(3)} * select(layers[index].hits, Real(1), Real(0)));
    }
  }

  /// By one number of a layer's emission. There are so few that dual numbers serve.
  DVR_RARE Real d_channel(const ProjectedLayer<Real>* layers, int seeded, int channel) const {
    const auto layer_at = [&](int index) DVR_INLINE_LAMBDA {
      const auto seed = [&](int own) DVR_INLINE_LAMBDA { return Real(index == seeded && own == channel ? 1 : 0); };
      return ProjectedLayer<Dual<Real>>{
          plus_tangent(rgba<Dual<Real>>(layers[index].emission), {seed(0), seed(1), seed(2), seed(3)}),
          layers[index].hits};
    };
    return dot(stored(stack.template pixel<Dual<Real>>(layer_at)), replay.blend.d_pixel());
  }

  DVR_INLINE void layer_backward(int index, const RayDensity<Real>& density, const Rgba<Real>& d_emission) const {
    const LayerAdjoint<Real, Kind> adjoint{stack.sampler(index), first, sinks.of_layer(index)};
    const PlacedGrid& nodes = adjoint.sampler.layer.nodes;
    const auto add_place = [&](const Real& sample, const Vec3<Real>& position,
                               const Vec3<Real>& d_at) DVR_INLINE_LAMBDA {
      if (sinks.rays != nullptr)
        sinks.rays->add_position({sample, Real(1), first.is_active}, place_backward(nodes, position, d_at));
    };
    if (stack.mode != Mode::average) {
      const Vec3<Real> position = replay.ray.position(density.index());
      return add_place(density.index(), position,
                       adjoint.classified(place_in(nodes, position), density.value(), d_emission));
    }
    const Real d_sum = adjoint.function(density.value(), d_emission) / density.length();
    if (sinks.table != nullptr) return;
    stack.each_sample(index, replay.ray, [&](const Step<Real>& step, const Vec3<Real>& position) DVR_INLINE_LAMBDA {
      const Vec3<Real> at = place_in(nodes, position);
      add_place(step.index, position, adjoint.density(at, d_sum * step.coverage));
      if (sinks.rays == nullptr || !any(replay.ray.steps - step.index <= Real(1))) return;
      sinks.rays->add_to_end(
          step, (adjoint.sampler.density_apart(at) - density.value()) * d_sum / replay.blend.transmittance().step());
    });
  }
};

/// The first step of a replay does the whole ray.
template <class Real, class Kind, class AnyReceiver>
struct Replayer<Real, ProjectedStack<Kind, float>, AnyReceiver> {
  Replay<Real, false>& replay;
  const ProjectedStack<Kind, float>& stack;
  AnyReceiver& receiver;

  DVR_INLINE const Transmittance<Real>& transmittance() const { return replay.blend.transmittance(); }

  DVR_INLINE void take(const Step<Real>& step) {
    if (any(both(step.is_active, step.index < Real(1))))
      ProjectionAdjoint<Real, Kind>{replay, stack, step, sinks_of<Real>(receiver)}.run();
  }
};

DVR_KERNELS_END
#endif
