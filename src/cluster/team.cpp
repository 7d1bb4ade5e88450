#include "cluster/team.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "core/error.hpp"

namespace diffdvr {

Team Team::of_mpi() {
  Team team;
  team.mpi_ = within("--mpi", [] { return Module("mpi", "libopenmpi-dev"); });
  DIFFDVR_FUNCTION(*team.mpi_, diffdvr_mpi_start)(&team.ranks_);
  return team;
}

void Team::sum(std::span<std::int64_t> values) const {
  if (size() > 1) DIFFDVR_FUNCTION(*mpi_, diffdvr_mpi_sum)(values.data(), std::ssize(values));
}

std::int64_t Team::sum(std::int64_t value) const {
  sum({&value, 1});
  return value;
}

void Team::merge(std::span<double> values) const {
  std::vector<std::int64_t> bits(values.size());
  std::ranges::transform(values, bits.begin(), [](double value) { return std::bit_cast<std::int64_t>(value); });
  sum(bits);
  std::ranges::transform(bits, values.begin(), [](std::int64_t each) { return std::bit_cast<double>(each); });
}

void Team::finish() const {
  if (mpi_) DIFFDVR_FUNCTION(*mpi_, diffdvr_mpi_finish)();
}

void Team::abort(int status) const {
  if (size() > 1) DIFFDVR_FUNCTION(*mpi_, diffdvr_mpi_abort)(status);
}

}  // namespace diffdvr
