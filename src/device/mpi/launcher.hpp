// What mpirun, mpiexec or srun has told this process in its environment. A launcher of another MPI starts processes
// that each believe themselves alone, and only these variables give that away.
#pragma once

#include <optional>
#include <string>

namespace diffdvr {

/// The variable's value, if that is a whole number.
std::optional<int> environment_number(const char* name);

/// If a launcher has started this process as one of several, the variable that says so, as in "PMI_SIZE=4".
std::optional<std::string> sign_of_other_ranks();

}  // namespace diffdvr
