// A volume in bricks: from their images to the whole image, and from the derivative by that to those by theirs.
// Porter and Duff's "over" is associative, so a ray's parts can be rendered apart; see Molnar and others, "A Sorting
// Classification of Parallel Rendering", 1994.
#pragma once

#include <variant>

#include "kernels/march/adjoint_job.hpp"
#include "kernels/march/mip.hpp"

namespace diffdvr {

/// Each brick's image of a run of a batch's pixels.
struct BrickImages {
  const Rgba<float>* pixels;  ///< [brick, pixel], by rising z
  int bricks;
  std::int64_t first, length;  ///< of the run
  std::int64_t stride;         ///< from one brick to the next
};

/// The bricks as one pixel's ray meets them.
class BrickOrder {
 public:
  DVR_INLINE BrickOrder(const RenderJob<float>& job, const BrickImages& images, std::int64_t index)
      : images_(images), index_(index) {
    const std::int64_t pixel = (images.first + index) % job.area();
    const auto view = static_cast<int>((images.first + index) / job.area());
    const std::int64_t row = pixel / job.width;
    const Line<float> line =
        pixel_line<float>(job, view, static_cast<float>(pixel - row * job.width), static_cast<float>(row));
    rises_ = to_index_space(line.direction, job.march).z >= 0;
  }

  DVR_INLINE std::int64_t place(int turn) const {
    return (rises_ ? turn : images_.bricks - 1 - turn) * images_.stride + index_;
  }
  DVR_INLINE const Rgba<float>& operator[](int turn) const { return images_.pixels[place(turn)]; }

 private:
  const BrickImages& images_;
  std::int64_t index_;
  bool rises_;
};

/// Writes the run's pixels to `whole`.
struct JoinBricks {
  RenderJob<float> job;
  BrickImages images;
  Rgba<float>* whole;
  bool is_final;  ///< otherwise they make one larger brick
  bool projects = is_projection(job.march.mode);

  DVR_INLINE std::int64_t count() const { return images.length; }

  DVR_INLINE void operator()(std::int64_t index) const {
    const BrickOrder parts(job, images, index);
    whole[index] = projects ? projection(parts) : over(blended(parts), is_final ? job.background : Rgba<float>{});
  }

  DVR_INLINE Rgba<float> blended(const BrickOrder& parts) const {
    const Mode mode = job.march.mode;
    Rgba<float> pixel = parts[0];
    for (int turn = 1; turn < images.bricks; ++turn) {
      const float grey = mode == Mode::xray ? pixel.r + parts[turn].r : pixel.r * parts[turn].r;
      pixel = mode == Mode::composite ? until_opaque(pixel, parts[turn]) : Rgba<float>{grey, grey, grey, 1};
    }
    return pixel;
  }

  /// A ray through the whole would have ended with less than `min_transmittance` left. This leaves half of that.
  DVR_INLINE static Rgba<float> until_opaque(const Rgba<float>& front, const Rgba<float>& behind) {
    const float through = 1 - front.a, most = through - min_transmittance / 2;
    if (through < min_transmittance) return front;
    return front + behind * (through * behind.a > most ? most / behind.a : through);
  }

  /// A brick's pixel holds its value and its length.
  DVR_INLINE Rgba<float> projection(const BrickOrder& parts) const {
    RayDensity<float> density(job.march.mode, job.density_sign);
    float length = 0;
    for (int turn = 0; turn < images.bricks; ++turn) {
      if (parts[turn].g > 0) density.take(0, parts[turn].r, parts[turn].g);
      length += parts[turn].g;
    }
    if (!is_final) return {density.value(), length, 0, 0};
    return projection_pixel(job, AnyTransfer<float>{job.transfer}, density.value(), length);
  }
};

/// The adjoint of `JoinBricks`, but for projections. `d_images` are laid out as the images.
struct SplitGradient {
  RenderJob<float> job;
  BrickImages images;
  const Rgba<float>* d_whole;  ///< of the run
  Rgba<float>* d_images;

  DVR_INLINE std::int64_t count() const { return images.length; }

  /// A pixel is front + T_front (part + T_part behind), so the part's alpha takes T_front (g_alpha - g . behind).
  DVR_INLINE void operator()(std::int64_t index) const {
    const BrickOrder parts(job, images, index);
    const Mode mode = job.march.mode;
    const Rgba<float> d_pixel = d_whole[index];
    const auto passed = [&](int turn) DVR_INLINE_LAMBDA {
      return mode == Mode::composite ? 1 - parts[turn].a : mode == Mode::transmission ? parts[turn].r : 1;
    };
    Rgba<float> behind{};
    float through = 1;
    for (int turn = images.bricks - 1; turn >= 0; --turn) {
      d_images[parts.place(turn)] =
          mode == Mode::composite
              ? Rgba<float>{d_pixel.r, d_pixel.g, d_pixel.b, d_pixel.a * through - dot_color(d_pixel, behind)}
              : d_pixel * through;
      behind = over(parts[turn], behind);
      through *= passed(turn);
    }
    through = 1;
    for (int turn = 0; turn < images.bricks; ++turn) {
      Rgba<float>& d_part = d_images[parts.place(turn)];
      d_part = d_part * (mode == Mode::composite && through < min_transmittance ? 0 : through);
      through *= passed(turn);
    }
  }
};

/// Adds the rows of [row, column] to the sums, in order.
template <class T>
struct AddRows {
  const T* terms;
  int rows;
  std::int64_t columns;
  T* sums;

  DVR_INLINE std::int64_t count() const { return columns; }

  DVR_INLINE void operator()(std::int64_t column) const {
    T sum = sums[column];
    for (int row = 0; row < rows; ++row) sum += terms[row * columns + column];
    sums[column] = sum;
  }
};

/// A struct, so that a device's header need not include all this.
struct BrickTask {
  template <class Task>
  BrickTask(const Task& task) : any(task) {}  // NOLINT(google-explicit-constructor): it stands for any of them

  std::variant<JoinBricks, SplitGradient, AddRows<float>, AddRows<std::int64_t>> any;
};

}  // namespace diffdvr
