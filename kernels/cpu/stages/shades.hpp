// The middle stages: where a few steps' values lie in the transfer function, and their colours.
#if defined(DIFFDVR_KERNELS_CPU_STAGES_SHADES_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_CPU_STAGES_SHADES_HPP
#undef DIFFDVR_KERNELS_CPU_STAGES_SHADES_HPP
#else
#define DIFFDVR_KERNELS_CPU_STAGES_SHADES_HPP
#endif

#include "kernels/cpu/stages/values.hpp"
#include "kernels/optics/transfer.hpp"

DVR_KERNELS_BEGIN

/// Without `Slopes`, it has only the colours.
template <bool Slopes>
class StagedShades {
 public:
  DVR_ONE_COPY StagedShades(const TransferView<float> view, const Floats* values, int count) {
    AnyTransfer<float>{view}.with_kind([&](const auto& transfer) DVR_INLINE_LAMBDA { take(transfer, values, count); });
  }

  TablePosition<Floats> places[most_steps];
  Shade<Floats> shades[most_steps];

 private:
  /// Up to so many segments, comparing a value with each end is quicker than looking up its bin.
  static constexpr int few_segments = 16;

  /// Each lane's segment, as bytes from the first.
  using Offsets = PerLane<std::int32_t>;

  template <class Transfer>
  DVR_INLINE void take(const Transfer& transfer, const Floats* values, int count) {
    for (int k = 0; k < count; ++k) {
      const TablePosition<Floats> at = transfer.find(values[k]);
      if constexpr (Slopes) places[k] = at;
      keep(k, transfer.shade(at));
    }
  }

  DVR_INLINE void take(const EvenTable<float>& table, const Floats* values, int count) {
    Offsets offsets[most_steps];
    for (int k = 0; k < count; ++k) {
      const TablePosition<Floats> at = table.find(values[k]);
      keep(k, at);
      set(offsets[k], at.segment);
    }
    shade_segments(table.view, offsets, count);
  }

  DVR_INLINE void take(const UnevenTable<float>& table, const Floats* values, int count) {
    Offsets offsets[most_steps];
    Ints segments[most_steps];
    for (int k = 0; k < count; ++k) {
      segments[k] = table.view.count <= few_segments ? table.ends_passed(values[k]) : table.find(values[k]).segment;
      set(offsets[k], segments[k]);
    }
    for (int k = 0; k < count; ++k)
      keep(k, UnevenTable<float>::within(segments[k], rows_at(table.view.rows + 2, offsets[k]), values[k]));
    shade_segments(table.view, offsets, count);
  }

  DVR_INLINE void shade_segments(const TransferView<float>& view, const Offsets* offsets, int count) {
    for (int k = 0; k < count; ++k)
      keep(k, shade_between(rows_at(view.rows, offsets[k]), rows_at(view.rows + 1, offsets[k]), places[k]));
  }

  DVR_INLINE static void set(Offsets& offsets, Ints segment) {
    constexpr int bytes = TransferView<float>::rows_per_segment * sizeof(Rgba<float>);
    hn::Store((segment * bytes).raw, IntTag(), offsets.at);
  }

  DVR_INLINE static Rgba<Floats> rows_at(const Rgba<float>* first, const Offsets& offsets) {
    return gather_rows([&](int lane) DVR_INLINE_LAMBDA {
      return load_at<Rgba<float>>(first, static_cast<unsigned>(offsets.at[lane]));
    });
  }

  DVR_INLINE void keep(int k, const TablePosition<Floats>& at) {
    if constexpr (Slopes) places[k] = at;
    places[k].fraction = at.fraction;
  }

  DVR_INLINE void keep(int k, const Shade<Floats>& shade) {
    shades[k].color = shade.color;
    if constexpr (Slopes) shades[k].slope = shade.slope;
  }
};

DVR_KERNELS_END
#endif
