// An unlit grid's samples in stages: first the cells of several, then their values, their colours, and their blending.
//
// One sample alone is a long chain, each link of which waits for the last. In short loops, a core overlaps several.
// These overloads of `march_until` give the same bits as the general one, to which they leave the last stage.
#if defined(DIFFDVR_KERNELS_CPU_STAGES_MARCH_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_CPU_STAGES_MARCH_HPP
#undef DIFFDVR_KERNELS_CPU_STAGES_MARCH_HPP
#else
#define DIFFDVR_KERNELS_CPU_STAGES_MARCH_HPP
#endif

#include "kernels/cpu/stages/shades.hpp"
#include "kernels/fields/grid.hpp"
#include "kernels/march/ray_adjoint.hpp"

DVR_KERNELS_BEGIN

using DensityMedium = Medium<GridField<PlainDensities>, AnyTransfer<float>>;
using ColorMedium = Medium<GridField<PlainColors>, Preshaded<float>>;

/// Calls `finish(cells, stop)`, which moves `next` on to `stop`, until the packet is at `end` or no light remains.
template <class Tracer, class Finish>
DVR_INLINE void each_run(const Ray<Floats>& ray, const Floats& next, const Floats& end, const Tracer& tracer,
                         const GridView& grid, Finish finish) {
  while (any(both(next < end, tracer.transmittance().remains()))) {
    const Floats stop = min(next + Floats(most_steps), end);
    finish(StagedCells(ray, next, stop, grid.filter), stop);
  }
}

/// A tracer that calls `action(k, step)` for the k-th step.
template <class Tracer, class Action>
struct CountedSteps {
  const Tracer& tracer;
  Action action;
  int k = 0;

  DVR_INLINE CountedSteps(const Tracer& own, Action each) : tracer(own), action(each) {}
  DVR_INLINE const Transmittance<Floats>& transmittance() const { return tracer.transmittance(); }
  DVR_INLINE void take(const Step<Floats>& step) { action(k++, step); }
};

template <class Tracer, class Action>
DVR_INLINE void each_step(const Ray<Floats>& ray, Floats& next, const Floats& stop, const Tracer& tracer,
                          Action action) {
  CountedSteps<Tracer, Action> steps(tracer, action);
  march_until(ray, next, stop, steps);
}

/// The field at one step, and its sample.
template <class Value>
struct KnownSample {
  CellPosition<Floats> at;
  Value value;
  const Triple<Floats>* slope = nullptr;

  DVR_INLINE KnownSample sample(const Vec3<Floats>& /*position*/) const { return *this; }
  DVR_INLINE Vec3<Floats> d_position(const Value& d_value) const { return vec3<Floats>(*slope) * d_value; }

  template <class Sums>
  DVR_INLINE void backward(const Masks& mask, const Value& d_value, const Sums& sums) const {
    sums.add(mask, at, d_value);
  }
};

/// The transfer function at one step.
struct KnownShade {
  const AnyTransfer<float>& transfer;
  const TablePosition<Floats>& place;
  const Shade<Floats>& found;

  DVR_INLINE TablePosition<Floats> find(const Floats& /*value*/) const { return place; }
  DVR_INLINE Shade<Floats> shade(const TablePosition<Floats>& /*at*/) const { return found; }

  template <class Slots>
  DVR_INLINE void backward(const TablePosition<Floats>& at, const Slots& slots) const {
    transfer.backward(at, slots);
  }
};

/// Hands a step to the replayer's receiver, with a field and a function that stand in for its own.
template <class AnyMedium, class AnyReceiver, class AnyField, class Transfer>
DVR_INLINE void replay_step(Replayer<Floats, AnyMedium, AnyReceiver>& replayer, const AnyField& field,
                            const Transfer& transfer, const Step<Floats>& step) {
  const Medium<AnyField, Transfer> known{field, transfer, replayer.medium.optics};
  Replayer<Floats, Medium<AnyField, Transfer>, AnyReceiver>{replayer.replay, known, replayer.receiver}.take(step);
}

DVR_INLINE void march_until(const Ray<Floats>& ray, Floats& next, const Floats& end,
                            Compositor<Floats, DensityMedium>& compositor) {
  const DensityMedium& medium = compositor.medium();
  const auto finish = [&](const StagedCells& cells, const Floats& stop) DVR_INLINE_LAMBDA {
    const StagedValues<Floats> found(medium.field.view, cells, false);
    const StagedShades<false> shaded(medium.transfer.view, found.values, cells.count());
    each_step(ray, next, stop, compositor, [&](int k, const Step<Floats>& step) DVR_INLINE_LAMBDA {
      compositor.blend(shaded.shades[k].color, step.coverage);
    });
  };
  each_run(ray, next, end, compositor, medium.field.view, finish);
}

DVR_INLINE void march_until(const Ray<Floats>& ray, Floats& next, const Floats& end,
                            Compositor<Floats, ColorMedium>& compositor) {
  const GridView& grid = compositor.medium().field.view;
  const auto finish = [&](const StagedCells& cells, const Floats& stop) DVR_INLINE_LAMBDA {
    const StagedValues<Rgba<Floats>> found(grid, cells);
    each_step(ray, next, stop, compositor, [&](int k, const Step<Floats>& step) DVR_INLINE_LAMBDA {
      compositor.blend(found.values[k], step.coverage);
    });
  };
  each_run(ray, next, end, compositor, grid, finish);
}

template <class AnyReceiver>
DVR_INLINE void march_until(const Ray<Floats>& ray, Floats& next, const Floats& end,
                            Replayer<Floats, DensityMedium, AnyReceiver>& replayer) {
  const DensityMedium& medium = replayer.medium;
  const auto finish = [&](const StagedCells& cells, const Floats& stop) DVR_INLINE_LAMBDA {
    const StagedValues<Floats> found(medium.field.view, cells, std::derived_from<AnyReceiver, RayReceiver<Floats>>);
    const StagedShades<true> shaded(medium.transfer.view, found.values, cells.count());
    each_step(ray, next, stop, replayer, [&](int k, const Step<Floats>& step) DVR_INLINE_LAMBDA {
      const KnownSample<Floats> sample{{cells.cell(k), cells.fraction(k)}, found.values[k], found.slopes + k};
      replay_step(replayer, sample, KnownShade{medium.transfer, shaded.places[k], shaded.shades[k]}, step);
    });
  };
  each_run(ray, next, end, replayer, medium.field.view, finish);
}

/// Only by the voxels: the derivative by a ray needs a cell's 32 numbers, which would be too many to keep.
template <class Sums>
DVR_INLINE void march_until(const Ray<Floats>& ray, Floats& next, const Floats& end,
                            Replayer<Floats, ColorMedium, FieldReceiver<Sums>>& replayer) {
  const GridView& grid = replayer.medium.field.view;
  const auto finish = [&](const StagedCells& cells, const Floats& stop) DVR_INLINE_LAMBDA {
    const StagedValues<Rgba<Floats>> found(grid, cells);
    each_step(ray, next, stop, replayer, [&](int k, const Step<Floats>& step) DVR_INLINE_LAMBDA {
      const KnownSample<Rgba<Floats>> sample{{cells.cell(k), cells.fraction(k)}, found.values[k]};
      replay_step(replayer, sample, replayer.medium.transfer, step);
    });
  };
  each_run(ray, next, end, replayer, grid, finish);
}

DVR_KERNELS_END
#endif
