#include "io/stream/chunks.hpp"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>

namespace diffdvr {

void for_each_chunk(std::size_t count, std::size_t values_per_item,
                    const std::function<void(std::size_t, std::size_t)>& work) {
  constexpr std::size_t values_per_chunk = 1 << 19;
  const tbb::blocked_range<std::size_t> all(0, count, 1 + values_per_chunk / values_per_item);
  tbb::parallel_for(all, [&](const auto& chunk) { work(chunk.begin(), chunk.end()); });
}

}  // namespace diffdvr
