#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/module.hpp"
#include "io/modules/mpi_module.h"

namespace diffdvr {

/// The processes that work on one job: this one alone, or MPI's ranks. Every rank must make the same calls of `sum`.
class Team {
 public:
  Team() = default;
  /// Starts MPI, which can be done once in a process.
  static Team of_mpi();

  int rank() const { return ranks_.rank; }
  int size() const { return ranks_.count; }
  int local_rank() const { return ranks_.local_rank; }
  int local_size() const { return ranks_.local_count; }
  /// The rank that writes the results.
  bool leads() const { return rank() == 0; }

  /// Replaces each value with its sum over the ranks.
  void sum(std::span<std::int64_t> values) const;
  std::int64_t sum(std::int64_t value) const;
  /// Gives every rank every value, where each is zero in all ranks but one.
  void merge(std::span<double> values) const;

  void finish() const;
  /// Ends all ranks with this exit status, wherever they are. It returns only in a team of one.
  void abort(int status) const;

 private:
  std::optional<Module> mpi_;
  DiffdvrRanks ranks_{0, 1, 0, 1};
};

}  // namespace diffdvr
