// Parallel loops over large arrays.
#pragma once

#include <cstddef>
#include <functional>

namespace diffdvr {

/// Calls `work(begin, end)` for ranges that make up [0, count), in parallel and in any order. Each item stands for
/// `values_per_item` values; a range has enough of them to be worth a thread.
void for_each_chunk(std::size_t count, std::size_t values_per_item,
                    const std::function<void(std::size_t, std::size_t)>& work);

}  // namespace diffdvr
