#include "device/mpi/communicator.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "core/error.hpp"
#include "device/mpi/launcher.hpp"
#include "device/threads.hpp"

namespace diffdvr {
namespace {

Module mpi_module() { return {"mpi", "libopenmpi-dev"}; }

}  // namespace

std::string mpi_library() {
  std::array<char, 128> text{};
  DIFFDVR_FUNCTION(mpi_module(), diffdvr_mpi_library)(text.data(), static_cast<int>(text.size()));
  return text.data();
}

Communicator Communicator::of_mpi() {
  const std::optional<std::string> sign = sign_of_other_ranks();  // starting MPI may set such variables
  Communicator communicator;
  communicator.mpi_ = within("--mpi", mpi_module);
  DIFFDVR_FUNCTION(*communicator.mpi_, diffdvr_mpi_start)(&communicator.ranks_);
  if (sign && communicator.size() == 1) {
    communicator.finish();
    throw InputError(
        "--mpi: the launcher started several processes ({}), but {} sees only this one, so each would do the whole "
        "job; use that MPI's own mpirun or srun --mpi=pmix, or build the module with the launcher's mpicc "
        "(docs/mpi.md)",
        *sign, mpi_library());
  }
  const std::vector<std::int64_t> mask = cpu_mask();
  std::vector<std::int64_t> users = mask;
  DIFFDVR_FUNCTION(*communicator.mpi_, diffdvr_mpi_sum_locally)(users.data(), static_cast<int>(users.size()));
  communicator.cpu_share_ = diffdvr::cpu_share(mask, users);
  return communicator;
}

void Communicator::sum(std::span<std::int64_t> values) const {
  if (size() > 1) DIFFDVR_FUNCTION(*mpi_, diffdvr_mpi_sum)(values.data(), std::ssize(values));
}

std::int64_t Communicator::sum(std::int64_t value) const {
  sum({&value, 1});
  return value;
}

void Communicator::merge(std::span<std::byte> bytes) const {
  if (size() == 1 || bytes.empty()) return;
  std::vector<std::int64_t> bits((bytes.size() - 1) / sizeof(std::int64_t) + 1);
  std::memcpy(bits.data(), bytes.data(), bytes.size());
  sum(bits);
  std::memcpy(bytes.data(), bits.data(), bytes.size());
}

std::vector<double> Communicator::all(double value) const {
  std::vector<double> values(size());
  values[rank()] = value;
  merge(values);
  return values;
}

double Communicator::least(double value) const { return std::ranges::min(all(value)); }

void Communicator::together(const std::function<void()>& action) const {
  if (size() == 1) return action();
  std::string message;
  try {
    action();
  } catch (const InputError& error) {
    message = error.what();
  }
  const double first_to_fail = least(message.empty() ? size() : rank());
  if (first_to_fail == size()) return;
  if (first_to_fail != rank()) message.clear();
  message.resize(sum(std::ssize(message)));
  merge(std::as_writable_bytes(std::span(message)));
  throw InputError("{}", message);
}

void Communicator::exchange(const Messages& messages) const {
  const auto& [out, in] = messages;
  if (out.empty() && in.empty()) return;
  DIFFDVR_FUNCTION(mpi_.value(), diffdvr_mpi_exchange)
  (out.data(), static_cast<int>(out.size()), in.data(), static_cast<int>(in.size()));
}

void Communicator::finish() const {
  if (mpi_) DIFFDVR_FUNCTION(*mpi_, diffdvr_mpi_finish)();
}

void Communicator::abort(int status) const {
  if (size() > 1) DIFFDVR_FUNCTION(*mpi_, diffdvr_mpi_abort)(status);
}

}  // namespace diffdvr
