#include "device/threads.hpp"

#include <tbb/info.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>

#include "device/mpi/launcher.hpp"

#ifdef __linux__
#include <sched.h>
#endif

namespace diffdvr {

std::vector<std::int64_t> cpu_mask() {
  constexpr int max_cpus = 8192;  // Linux's own limit
  std::vector<std::int64_t> mask(max_cpus);
#ifdef __linux__
  std::array<cpu_set_t, max_cpus / CPU_SETSIZE> sets{};
  if (sched_getaffinity(0, sizeof sets, sets.data()) == 0) {
    for (int cpu = 0; cpu < max_cpus; ++cpu) mask[cpu] = CPU_ISSET_S(cpu, sizeof sets, sets.data()) ? 1 : 0;
    return mask;
  }
#endif
  std::fill_n(mask.begin(), std::min(tbb::info::default_concurrency(), max_cpus), 1);
  return mask;
}

int cpu_share(std::span<const std::int64_t> mask, std::span<const std::int64_t> users) {
  double share = 1e-6;  // so that six sixths make one
  for (std::size_t cpu = 0; cpu < mask.size(); ++cpu) {
    if (mask[cpu] != 0) share += 1 / static_cast<double>(users[cpu]);
  }
  return static_cast<int>(share);
}

int default_thread_count(const Communicator& communicator) {
  int count = communicator.cpu_share().value_or(tbb::info::default_concurrency());

  struct Grant {
    const char* variable;
    int ranks;  ///< that share it
  };
  for (const auto& [variable, ranks] : {Grant{"SLURM_CPUS_PER_TASK", 1},
                                        {"SLURM_CPUS_ON_NODE", communicator.local_size()},
                                        {"NCPUS", communicator.local_size()},          // PBS
                                        {"NSLOTS", communicator.size()},               // Grid Engine
                                        {"LSB_DJOB_NUMPROC", communicator.size()}}) {  // LSF
    if (const std::optional<int> granted = environment_number(variable); granted > 0)
      count = std::min(count, *granted / ranks);
  }

  double quota = 0, period = 0;  // a container's; "max" does not parse, and means none
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)
    count = std::min(count, static_cast<int>(std::ceil(quota / period)) / communicator.local_size());
  return std::max(count, 1);
}

}  // namespace diffdvr
