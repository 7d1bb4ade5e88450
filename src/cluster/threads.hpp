#pragma once

namespace diffdvr {

/// The CPUs that this process may use: the least that its affinity, its control group's quota and the scheduler's
/// allocation allow. `local_ranks` that are not bound to CPUs share the machine's.
int default_thread_count(int local_ranks);

}  // namespace diffdvr
