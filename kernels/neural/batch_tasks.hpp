// Tasks on a model's batches, as kernels/task.hpp describes them: to and from a caller's rows.
#pragma once

#include "kernels/arrays/greatest.hpp"
#include "kernels/neural/jobs.hpp"

namespace diffdvr {

/// From [point, column]. The points past the last are zero, as are all if there are no rows.
struct ToColumns {
  const float* rows;
  std::int64_t points;
  int per_point;
  float* columns;
  std::int64_t length;
  float* greatest;  ///< is raised to their greatest magnitude; or null
  float scale = 1;

  DVR_INLINE std::int64_t count() const { return length; }

  DVR_INLINE void operator()(std::int64_t point) const {
    float magnitude = 0;
    for (int column = 0; column < per_point; ++column) {
      const float x = rows != nullptr && point < points ? scale * rows[point * per_point + column] : 0;
      columns[column * length + point] = x;
      magnitude = max(abs(x), magnitude);
    }
    if (greatest != nullptr) raise_to(greatest, magnitude);
  }
};

struct ToRows {
  const float* columns;
  std::int64_t length;
  std::int64_t points;
  int per_point;
  float* rows;
  float scale = 1, offset = 0;

  DVR_INLINE std::int64_t count() const { return points; }

  DVR_INLINE void operator()(std::int64_t point) const {
    for (int column = 0; column < per_point; ++column)
      rows[point * per_point + column] = offset + scale * columns[column * length + point];
  }
};

}  // namespace diffdvr
