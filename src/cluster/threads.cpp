#include "cluster/threads.hpp"

#include <tbb/info.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <thread>

namespace diffdvr {

int default_thread_count(int local_ranks) {
  int count = tbb::info::default_concurrency();
  if (count == static_cast<int>(std::thread::hardware_concurrency())) count /= local_ranks;

  // Slurm, PBS, Grid Engine and LSF.
  for (const char* name : {"SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE", "NCPUS", "NSLOTS", "LSB_DJOB_NUMPROC"}) {
    const char* text = std::getenv(name);
    if (const int granted = text == nullptr ? 0 : std::atoi(text); granted > 0) count = std::min(count, granted);
  }

  double quota = 0, period = 0;  // a container's; "max" does not parse, and means none
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)
    count = std::min(count, static_cast<int>(std::ceil(quota / period)));
  return std::max(count, 1);
}

}  // namespace diffdvr
