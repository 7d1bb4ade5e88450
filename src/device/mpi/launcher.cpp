#include "device/mpi/launcher.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdlib>

#include "core/number.hpp"

namespace diffdvr {
namespace {

/// An mpirun may itself run under a scheduler's launcher, so the MPIs' own come first. SLURM_NTASKS is not here: a
/// batch script has it too.
constexpr std::array rank_counts{"OMPI_COMM_WORLD_SIZE",  // Open MPI
                                 "MV2_COMM_WORLD_SIZE",   // MVAPICH
                                 "PMI_SIZE",              // MPICH, Intel MPI, srun --mpi=pmi2
                                 "MPI_LOCALNRANKS",       // MPICH and Intel MPI, also where they speak PMI over a port
                                 "PALS_LOCAL_SIZE",       // Cray's mpiexec
                                 "JSM_NAMESPACE_SIZE",    // IBM's jsrun
                                 "SLURM_STEP_NUM_TASKS",  // srun
                                 "FLUX_JOB_SIZE"};

/// Some launchers tell only a process's own number.
constexpr std::array rank_numbers{"PMIX_RANK", "PMI_RANK", "PMI_ID", "PALS_RANKID", "ALPS_APP_PE"};

}  // namespace

std::optional<int> environment_number(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? std::nullopt : to_number<int>(text);
}

std::optional<std::string> sign_of_other_ranks() {
  for (const char* name : rank_counts) {
    const std::optional<int> count = environment_number(name);
    if (count > 1) return fmt::format("{}={}", name, *count);
    if (count) break;
  }
  for (const char* name : rank_numbers) {
    const std::optional<int> rank = environment_number(name);
    if (rank > 0) return fmt::format("{}={}", name, *rank);
    if (rank) break;
  }
  return std::nullopt;
}

}  // namespace diffdvr
