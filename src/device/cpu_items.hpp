// Runs the tasks of kernels/task.hpp that work through an array, on the CPU's threads.
#pragma once

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <vector>

#include "kernels/task.hpp"

namespace diffdvr::cpu {

inline constexpr std::int64_t chunk = 4096;

/// Calls `action(group, first item, end, unit)` for each chunk of each group, in parallel.
template <class Action>
void each_chunk(std::int64_t groups, std::int64_t count, Action action) {
  const std::int64_t chunks = (count + chunk - 1) / chunk;
  tbb::parallel_for(std::int64_t{0}, groups * chunks, [&](std::int64_t unit) {
    const std::int64_t first = unit % chunks * chunk;
    action(unit / chunks, first, std::min(first + chunk, count), unit);
  });
}

template <class Task>
void run_items(const Task& task) {
  each_chunk(1, task.count(), [&](std::int64_t /*group*/, std::int64_t first, std::int64_t end, std::int64_t /*unit*/) {
    const Task local = task;  // which no store can change, so it stays in registers
    for (std::int64_t index = first; index < end; ++index) local(index);
  });
}

template <Summing Task>
void run_items(const Task& task) {
  using Sums = std::array<double, Task::width>;
  const std::int64_t chunks = (task.count() + chunk - 1) / chunk;
  std::vector<Sums> partials(task.groups() * chunks);
  each_chunk(task.groups(), task.count(),
             [&](std::int64_t group, std::int64_t first, std::int64_t end, std::int64_t unit) {
               Sums sums{};
               for (std::int64_t item = first; item < end; ++item) task.add(group, item, sums.data());
               partials[unit] = sums;
             });
  std::fill_n(task.sums, task.groups() * Task::width, 0);
  for (std::int64_t unit = 0; unit < std::ssize(partials); ++unit) {
    for (int column = 0; column < Task::width; ++column)
      task.sums[unit / chunks * Task::width + column] += partials[unit][column];
  }
}

}  // namespace diffdvr::cpu
