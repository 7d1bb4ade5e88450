#include "workflows/editing/bands.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "io/image/png.hpp"

namespace diffdvr {

Bands encode_bands(const Image& image) {
  constexpr int least_rows = 16, most_bands = 32;
  const int count =
      std::clamp(image.height / least_rows, 1, std::min(2 * tbb::this_task_arena::max_concurrency(), most_bands));
  Bands bands(count);
  tbb::parallel_for(0, count, [&](int band) {
    const int first = image.height * band / count, end = image.height * (band + 1) / count;
    Image part(image.width, end - first);
    std::copy_n(image.at(0, first), part.pixels.size(), part.pixels.data());
    bands[band] = encode_png(part);
  });
  return bands;
}

}  // namespace diffdvr
