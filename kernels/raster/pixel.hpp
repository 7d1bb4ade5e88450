// Blending a pixel's fragments, and one fragment's part of the derivative.
#if defined(DIFFDVR_KERNELS_RASTER_PIXEL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef DIFFDVR_KERNELS_RASTER_PIXEL_HPP
#undef DIFFDVR_KERNELS_RASTER_PIXEL_HPP
#else
#define DIFFDVR_KERNELS_RASTER_PIXEL_HPP
#endif

#include "kernels/march/integer_sums.hpp"
#include "kernels/march/ray.hpp"
#include "kernels/raster/fragment.hpp"

DVR_KERNELS_BEGIN

/// One triangle of one view, seen from some pixels.
template <class Real, class Number>
struct Slot {
  using P = Plain<Real>;

  const RasterJob<Number>& job;
  int view, slot;

  DVR_INLINE const ScreenTriangle<Number>& triangle() const { return job.triangles[job.first_slot(view) + slot]; }

  DVR_INLINE Mask<Real> reaches(const P& column, const P& row) const {
    const PixelBox box = job.boxes[job.first_slot(view) + slot];
    return both(both(column >= P(box.first_column), column < P(box.end_column)),
                both(row >= P(box.first_row), row < P(box.end_row)));
  }

  DVR_INLINE Fragment<Real, Number> fragment(const P& column, const P& row) const {
    return {job.blend, triangle(), from_middle(column, job.width), from_middle(row, job.height)};
  }

  DVR_INLINE bool has_color() const {
    return job.blend.color != RasterColor::none &&
           (job.blend.is_two_sided || Fragment<Real, Number>::scalar_value(triangle().per_area) > 0);
  }

  DVR_INLINE std::int64_t first_texel() const {
    return view * job.texels.per_view + std::int64_t{slot % job.faces} * job.texels.side * job.texels.side;
  }

  DVR_INLINE FragmentColor<Real> color(const Fragment<Real, Number>& fragment) const {
    FragmentColor<Real> result(triangle(), fragment.barycentric);
    if (job.texels.colors != nullptr) result.take_texel(job.texels.colors + first_texel(), job.texels.side);
    return result;
  }

  DVR_INLINE Mask<Real> is_in_range(const Real& depth) const {
    return both(plain(depth) >= P(job.blend.near), plain(depth) <= P(job.blend.far));
  }
};

template <class Real>
class SoftPixel {
 public:
  using P = Plain<Real>;

  SoftPixel() = default;
  /// Of several that are to be merged, only one has the background.
  DVR_INLINE explicit SoftPixel(const RasterBlend& blend, bool has_background = true)
      : through_(blend.alpha == RasterAlpha::sum ? 0 : 1),
        total_(has_background ? blend.background_weight : 0),
        color_(Rgba<Real>{Real(blend.background.x), Real(blend.background.y), Real(blend.background.z), Real(0)} *
               total_),
        depth_(blend.background_depth),
        nearest_(-1) {}

  template <class Number>
  DVR_INLINE void add(const Slot<Real, Number>& slot, const P& column, const P& row) {
    const RasterBlend& blend = slot.job.blend;
    Mask<Real> counts = slot.reaches(column, row);
    if (blend.alpha == RasterAlpha::outline) counts = both(counts, plain(through_) > P(0));
    if (!any(counts)) return;
    Fragment<Real, Number> fragment = slot.fragment(column, row);
    counts = both(counts, fragment.is_kept());
    if (!any(counts)) return;
    fragment.soften();
    add_alpha(blend, fragment, counts, P(slot.slot));
    if (!slot.has_color()) return;
    const FragmentColor<Real> own = slot.color(fragment);
    counts = both(counts, slot.is_in_range(own.depth));
    if (blend.color == RasterColor::softmax)
      return add_by_softmax(blend, own.color, own.depth, fragment.covered, counts);
    add_by_depth(own.color, plain(own.depth), P(slot.slot), both(counts, fragment.is_inside()));
  }

  /// Takes in a pixel that has blended other triangles.
  DVR_INLINE void merge(const RasterBlend& blend, const SoftPixel& other) {
    const Mask<Real> has_color = plain(other.total_) > P(0), covers_more = plain(other.through_) < plain(through_);
    if (blend.color == RasterColor::hard) add_by_depth(other.color_, other.depth_, other.nearest_, has_color);
    if (blend.color == RasterColor::softmax)
      add_by_softmax(blend, other.mean(), Real(other.depth_), other.total_, has_color);
    if (blend.alpha == RasterAlpha::outline) nearest_ = select(covers_more, other.nearest_, nearest_);
    through_ = blend.alpha == RasterAlpha::product ? through_ * other.through_
               : blend.alpha == RasterAlpha::sum   ? through_ + other.through_
                                                   : min(through_, other.through_);
  }

  /// Not premultiplied.
  DVR_INLINE Rgba<Real> color(const RasterBlend& blend) const {
    Rgba<Real> result = mean();
    result.a = blend.alpha == RasterAlpha::sum ? through_ * Real(blend.per_triangle) : Real(1) - through_;
    return result;
  }

  template <class Number>
  DVR_INLINE Rgba<Real> pixel(const RasterJob<Number>& job) const {
    const Rgba<Real> own = color(job.blend);
    if (!job.blend.is_premultiplied) return own;
    return over(Rgba<Real>{own.r * own.a, own.g * own.a, own.b * own.a, own.a}, rgba<Real>(job.backdrop));
  }

  /// With `color`, what `PixelRecords` hold.
  DVR_INLINE Rgba<P> weights() const { return {plain(through_), depth_, plain(total_), nearest_}; }

 private:
  DVR_INLINE Rgba<Real> mean() const { return color_ * (Real(1) / max(total_, Real(1e-18F))); }

  /// At one depth, the earlier slot wins.
  DVR_INLINE void add_by_depth(const Rgba<Real>& color, const P& depth, const P& slot, Mask<Real> counts) {
    counts = both(counts, both(depth <= depth_, select(depth < depth_, P(-2), slot) < nearest_));
    color_ = {select(counts, color.r, color_.r), select(counts, color.g, color_.g), select(counts, color.b, color_.b),
              Real(0)};
    total_ = select(counts, Real(1), total_);
    depth_ = select(counts, depth, depth_);
    nearest_ = select(counts, slot, nearest_);
  }

  template <class AnyFragment>
  DVR_INLINE void add_alpha(const RasterBlend& blend, const AnyFragment& fragment, Mask<Real> counts, const P& slot) {
    Real next;
    if (blend.alpha == RasterAlpha::product) {
      next = max(through_ * fragment.clear, Real(1e-20F));
    } else if (blend.alpha == RasterAlpha::sum) {
      next = through_ + fragment.covered;
    } else if (blend.alpha == RasterAlpha::hard) {
      next = select(plain(fragment.covered) > P(0.5F), Real(0), through_);
    } else {
      next = select(fragment.is_inside(), Real(0), fragment.clear - fragment.covered);
      counts = both(counts, plain(next) < plain(through_));
      nearest_ = select(counts, select(fragment.is_inside(), P(-1), slot), nearest_);
    }
    through_ = select(counts, next, through_);
  }

  /// The weights are kept relative to the least depth so far, so that none overflows.
  DVR_INLINE void add_by_softmax(const RasterBlend& blend, const Rgba<Real>& color, const Real& depth,
                                 const Real& covered, const Mask<Real>& counts) {
    const P least = select(counts, min(plain(depth), depth_), depth_);
    const Real kept(decay((least - depth_) * P(blend.per_gamma)));
    const Real weight = select(counts, covered * decay((Real(least) - depth) * Real(blend.per_gamma)), Real(0));
    color_ = mul_add(weight, color, color_ * kept);
    total_ = mul_add(total_, kept, weight);
    depth_ = least;
  }

  Real through_;  ///< 1 - alpha; or the sum of the coverages
  Real total_;    ///< of the colours' weights
  Rgba<Real> color_;
  P depth_;
  P nearest_;  ///< the slot that a hard colour or an outline comes from
};

/// Adds one triangle's derivative over some pixels, whose prepared records `load(records)` gives.
template <class Real, class Job, class Load>
DVR_INLINE void add_gradient(const Job& job, const Slot<Real, float>& slot, const Real& column, const Real& row,
                             Load load, TriangleGradient<Real>& d) {
  const RasterBlend& blend = job.blend;
  const auto [d_alpha, least_depth, total, nearest] = load(job.records.weights);
  const Mask<Real> is_nearest = abs(nearest - Real(slot.slot)) < Real(0.5F);
  Mask<Real> counts = slot.reaches(column, row);
  if (blend.alpha == RasterAlpha::outline) counts = both(counts, is_nearest);
  if (!any(counts)) return;
  Fragment<Real, float> fragment = slot.fragment(column, row);
  counts = both(counts, fragment.is_kept());
  if (!any(counts)) return;
  fragment.soften();

  // By the distance over sigma. For a product, d alpha = through / clear x d covered, and d covered = covered x clear.
  Real d_logit = d_alpha * fragment.covered * (blend.alpha == RasterAlpha::product ? Real(1) : fragment.clear);
  Real d_barycentric[3] = {Real(0), Real(0), Real(0)};
  if (slot.has_color()) {
    const FragmentColor<Real> own = slot.color(fragment);
    const Rgba<Real> d_mean = load(job.records.colors);
    const bool is_soft = blend.color == RasterColor::softmax;
    const Real soft_weight = fragment.covered * decay(min(least_depth - own.depth, Real(0)) * Real(blend.per_gamma));
    const Mask<Real> shows = both(counts, is_soft ? slot.is_in_range(own.depth) : is_nearest);
    const Real weight = select(shows, is_soft ? min(soft_weight, total) : Real(1), Real(0));
    const Real d_log_weight = is_soft ? weight * (dot_color(d_mean, own.color) - d_mean.a) : Real(0);
    Rgba<Real> d_color = d_mean * weight;
    if (job.texels.colors != nullptr) {
      const auto add_lane = [&](int texel, float r, float g, float b)
                                DVR_INLINE_LAMBDA { add_exactly(job.d_texels, slot.first_texel() + texel, r, g, b); };
      each_lane(shows, add_lane, to_index(own.texel), d_color.r, d_color.g, d_color.b);
      d_color = zero_rgba<Real>();
    }
    d_logit = mul_add(d_log_weight, fragment.clear, d_logit);
    own.backward(slot.triangle(), fragment.barycentric, d_color, d_log_weight * Real(-blend.per_gamma / log2_e),
                 d_barycentric, d);
  }
  fragment.distance_backward(select(counts, d_logit * Real(blend.per_sigma), Real(0)), d_barycentric, d);
  fragment.barycentric_backward(d_barycentric, d);
}

DVR_KERNELS_END
#endif
