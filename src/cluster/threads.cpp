#include "cluster/threads.hpp"

#include <tbb/info.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>

#include "cluster/launcher.hpp"

#ifdef __linux__
#include <sched.h>
#endif

namespace diffdvr {

std::vector<std::int64_t> cpu_mask() {
  constexpr int most_cpus = 8192;  // Linux's own limit
  std::vector<std::int64_t> mask(most_cpus);
#ifdef __linux__
  std::array<cpu_set_t, most_cpus / CPU_SETSIZE> sets{};
  if (sched_getaffinity(0, sizeof sets, sets.data()) == 0) {
    for (int cpu = 0; cpu < most_cpus; ++cpu) mask[cpu] = CPU_ISSET_S(cpu, sizeof sets, sets.data()) ? 1 : 0;
    return mask;
  }
#endif
  std::fill_n(mask.begin(), std::min(tbb::info::default_concurrency(), most_cpus), 1);
  return mask;
}

int cpu_share(std::span<const std::int64_t> mask, std::span<const std::int64_t> users) {
  double share = 1e-6;  // so that six sixths make one
  for (std::size_t cpu = 0; cpu < mask.size(); ++cpu) {
    if (mask[cpu] != 0) share += 1 / static_cast<double>(users[cpu]);
  }
  return static_cast<int>(share);
}

int default_thread_count(const Team& team) {
  int count = team.cpu_share().value_or(tbb::info::default_concurrency());

  struct Grant {
    const char* variable;
    int ranks;  ///< that share it
  };
  for (const auto& [variable, ranks] : {Grant{"SLURM_CPUS_PER_TASK", 1},
                                        {"SLURM_CPUS_ON_NODE", team.local_size()},
                                        {"NCPUS", team.local_size()},          // PBS
                                        {"NSLOTS", team.size()},               // Grid Engine
                                        {"LSB_DJOB_NUMPROC", team.size()}}) {  // LSF
    if (const std::optional<int> granted = environment_number(variable); granted > 0)
      count = std::min(count, *granted / ranks);
  }

  double quota = 0, period = 0;  // a container's; "max" does not parse, and means none
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)
    count = std::min(count, static_cast<int>(std::ceil(quota / period)) / team.local_size());
  return std::max(count, 1);
}

}  // namespace diffdvr
