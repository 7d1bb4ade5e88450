// How many threads a process starts when it is not told: its part of the CPUs that the job has been given.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "device/mpi/communicator.hpp"

namespace diffdvr {

/// 1 for each CPU that this process may run on, and 0 for the others. Its length is the same in every process.
std::vector<std::int64_t> cpu_mask();

/// How many CPUs fall to a process with this mask, if each is divided evenly among its `users`.
int cpu_share(std::span<const std::int64_t> mask, std::span<const std::int64_t> users);

/// The least of this rank's shares: of the CPUs that it may run on, of its control group's quota, and of the
/// scheduler's allocation.
int default_thread_count(const Communicator& communicator);

}  // namespace diffdvr
